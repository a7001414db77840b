// Each particle's list of what lies near it, and the runs of particles that are listed together.
#pragma once

#include "device/stage.hpp"
#include "kernels/neighbours/near_balls.hpp"

namespace berm {

/// A boundary this many radii away is a contact, whatever the velocities: the solve may yet throw
/// the particle at it.
inline constexpr float boundary_margin = 0.4F;
/// No packing of spheres gives one this many neighbours; particles have been forced into each
/// other.
inline constexpr int most_neighbours = 192;

/// One particle's row of `World::neighbours`. It goes on counting when full, to learn the need.
struct NeighbourList {
  Span<int> entries;
  int first;
  int room;
  int count;

  /// Writing always and counting only a hit spares a branch that cannot be predicted.
  BERM_METHOD void offer(int entry, bool hit) {
    entries[first + smaller(count, room)] = entry;
    count += hit ? 1 : 0;
  }

  template <class L>
  BERM_METHOD void offer_lanes(unsigned hits, int first_entry) {
    count += write_set_lanes<L>(hits, first_entry, &entries[first + smaller(count, room)]);
  }
};

BERM_INLINE NeighbourList neighbour_list(const World& w, int particle) {
  const int room = capacity_of(w, Buffer::neighbours);
  return {w.neighbours, particle * (room + neighbour_slack), room, 0};
}

struct LongestList {
  int count = 0;
  BERM_METHOD void merge(const LongestList& other) { count = larger(count, other.count); }
};

/// A CPU takes each step of the search for so many particles, and so can gather the few that are
/// near a boundary into full vectors.
template <class L>
inline constexpr int search_run = lane_width<L> == 1 ? 1 : 64;

/// Up to `search_run` particles that follow each other.
template <class L>
struct ParticleRun {
  int first;
  int end;
  std::uint64_t free;  ///< A bit for each that is not frozen.
  /// How near a boundary must be to each for the step to bring them together.
  float ranges[search_run<L>];

  BERM_METHOD ParticleRun(const World& w, int from, int to) : first(from), end(to), free(0) {
    const L step = splat<L>(rules_of(w).contact.step);
    for (int k = 0; k < search_run<L> && first + k < end; k += lane_width<L>) {
      const int i = first + k;
      const Quad<L> motions = load_quads<L>(w.motions, i);
      const L radii = load_quads<L>(w.spheres, i).scalar;
      store_unaligned(ranges + k,
                      fused(length(motions.vector), step, radii * (1 + boundary_margin)));
      const unsigned bits = lane_bits(motions.scalar != 0.0F) & lanes_before<L>(i, end);
      free |= std::uint64_t{bits} << k;
    }
  }

  [[nodiscard]] BERM_METHOD float range_of(int i) const {
    return ranges[search_run<L> == 1 ? 0 : i - first];
  }
};

/// Some of a run's particles.
template <class L>
struct Shortlist {
  int particles[search_run<L> + lane_width<L> - 1];
  int count = 0;

  /// Those that are free, and have their bit in `test(centres, ranges)`.
  template <class Test>
  BERM_METHOD Shortlist(const World& w, const ParticleRun<L>& run, Test&& test) {
    const Balls balls(w.balls);
    int listed = 0;
    for (int k = 0; k < search_run<L> && run.first + k < run.end; k += lane_width<L>) {
      const unsigned near =
          test(balls.at<L>(run.first + k).vector, load_unaligned<L>(run.ranges + k));
      listed += write_set_lanes<L>(near & lanes_before<L>(0, lane_width<L>) & run.free >> k,
                                   run.first + k, particles + (search_run<L> == 1 ? 0 : listed));
    }
    count = listed;
    // The last vector is filled up with a particle that exists.
    for (int lane = 0; lane < lane_width<L> - 1; ++lane) particles[listed + lane] = run.first;
  }
};

BERM_INLINE Makeup particle_makeup(const World& w, int i) {
  return mixes_soils(w) ? makeup_of(w.particles[i].mass) : Makeup{};
}

/// Adds to the list of particle i, whose count is in `marks`.
template <class Team>
BERM_STAGE void list_boundary(Team& team, const World& w, int i, int feature,
                              const BoundaryPoint& point) {
  const int slot = team.fetch_add(w.work[0].boundary_points, 1);
  NeighbourList list = neighbour_list(w, i);
  list.count = w.marks[i]++;
  list.offer(~slot, true);
  if (slot >= w.boundary_points.size) return;
  copy_lanes<float>(w.boundary_points[slot], point);
  w.boundary_features[slot] = feature;
}

}  // namespace berm
