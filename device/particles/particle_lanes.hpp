// Reads and writes the `Particle` records that follow each other, field by field.
#pragma once

#include "device/runtime/kernel.hpp"
#include "device/stage.hpp"
#include "kernels/math/lane_lists.hpp"

namespace berm {

/// A sum over particles takes so many at once, since folding a vector's lanes into one is slow.
template <class L>
inline constexpr int particle_run = lane_width<L> == 1 ? 1 : 256;

/// The last third of a record is a quad.
template <class L>
struct ParticleStates {
  L rest_time;
  L flight_time;
  IntsOf<L> membership;
  IntsOf<L> touches;
};
static_assert(sizeof(Particle) == 48 && offsetof(Particle, rest_time) == 32);

template <class L>
BERM_INLINE ParticleStates<L> load_states(Span<Particle> particles, int first) {
  if constexpr (lane_width<L> == 1) {
    const Particle& own = particles[first];
    return {own.rest_time, own.flight_time, own.membership, static_cast<int>(own.touches)};
  } else {
    Quad<L> bits = load_quads<L>(particles, first, 2);
    return {bits.vector.x, bits.vector.y, as_ints(bits.vector.z), as_ints(bits.scalar)};
  }
}

template <class L>
BERM_INLINE void store_states(const ParticleStates<L>& states, Span<Particle> particles,
                              int first) {
  if constexpr (lane_width<L> == 1) {
    Particle& own = particles[first];
    own.rest_time = states.rest_time;
    own.flight_time = states.flight_time;
    own.membership = states.membership;
    own.touches = states.touches;
  } else {
    store_quads(Quad<L>{{states.rest_time, states.flight_time, as_floats(states.membership)},
                        as_floats(states.touches)},
                particles, first, 2);
  }
}

/// The lanes that have any of the `Touch` bits.
template <class Ints>
BERM_INLINE auto has_touch(Ints touches, std::uint32_t bits) {
  return (touches & static_cast<int>(bits)) != 0;
}

/// A mass of this many units or more does not fit a lane, and reads as this.
inline constexpr int most_lane_mass = 0x7FFFFFFF;

/// The total masses. `first` is short of `end`, and from there on they are zero, as for a particle
/// that is gone.
template <class L>
BERM_INLINE IntsOf<L> load_masses(Span<Particle> particles, int first, int end) {
  if constexpr (lane_width<L> == 1) {
    return static_cast<int>(smaller<Mass>(particles[first].mass.total, most_lane_mass));
  } else {
    Quad<L> bits = load_quads<L>(particles, first);
    const auto low = as_ints(bits.vector.x);
    const auto mass =
        (as_ints(bits.vector.y) | low >> 31) == 0 ? low : IntsOf<L>{} + most_lane_mass;
    return lane_numbers<L>() < static_cast<float>(end - first) ? mass : 0;
  }
}

/// Calls `visit(i)` for each of the first `count` particles that has its bit in `test(first)`.
template <class Team, class Test, class Visit>
BERM_STAGE void for_each_particle_where(Team& team, int count, Test test, Visit visit) {
  using L = ListLane<Team::lanes>;
  constexpr int lanes = lane_width<L>;
  const auto visit_some = [=](int group) {
    const int first = group * lanes;
    visit_lanes<L>(test(first) & lanes_before<L>(first, count),
                   [&](int lane) BERM_LAMBDA { visit(first + lane); });
  };
  team.for_each((count + lanes - 1) / lanes, visit_some, default_grain / lanes);
}

}  // namespace berm
