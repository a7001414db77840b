// Moves the particles, lets them grow into their mass, and finds which zone holds each.
#pragma once

#include "device/particles/particle_lanes.hpp"
#include "device/particles/particle_mass.hpp"
#include "device/runtime/kernel.hpp"

namespace berm {

/// A point belongs to one zone, so nothing is counted twice: of several, the one with the nearest
/// edge. A bed yields only to a tool that has the point over it or in it.
template <class L>
BERM_INLINE L memberships_at(const World& w, const Vec3<L>& points) {
  L memberships{};
  L nearest = splat<L>(1e30F);
  for (int z = 0; z < w.zones.size; ++z) {
    const ActiveZone& zone = w.zones[z];
    const L part = part_at(zone, points);
    if (!any_lane(part != outside_zone)) continue;
    L ahead{};
    if (zone.kind != ZoneKind::bed) {
      ahead = dot(points - splat<L>(zone.edge_start), splat<L>(zone.forward));
      const float level = zone.kind == ZoneKind::deformer ? 1e30F : zone.edge_start.z;
      ahead = points.z < level ? magnitude(ahead) : ahead;
      ahead = height_above(zone.opening, points) < 0.0F ? splat<L>(-1e9F) : ahead;
    }
    const auto nearer = part != outside_zone && ahead < nearest;
    nearest = nearer ? ahead : nearest;
    memberships = nearer ? part + static_cast<float>(2 * z) : memberships;
  }
  return memberships;
}

BERM_FN Membership membership_at(const World& w, const Float3& point) {
  return static_cast<Membership>(memberships_at(w, point));
}

template <class L>
BERM_INLINE auto has_full_size(L radius, L cubed) {
  return magnitude(radius * radius * radius - cubed) < 1e-4F * cubed;
}

/// A radius grows at a limited speed, so that new mass eases its neighbours aside. Nothing limits
/// the force of that, so resting soil does not grow beside a rock, which it would jack out of its
/// pit.
BERM_INLINE void follow_mass(const World& w, int i) {
  const SoilRules& rules = rules_of(w);
  float& radius = w.spheres[i].radius;
  const float cubed = sum_over(w.particles[i].mass, rules.mass.cubed_radius_per_unit);
  if (has_full_size(radius, cubed)) return;
  const Particle& particle = w.particles[i];
  const bool grows = (particle.touches & is_hemmed) == 0 || particle.membership != 0;
  radius = smaller(full_radius(rules.mass, particle.mass),
                   fused(grows ? rules.mass.growth_speed : 0, rules.contact.step, radius));
  set_inertia(w, i);
}

struct Wildness {
  int particles = 0;
  BERM_METHOD void merge(const Wildness& other) { particles += other.particles; }
};

template <class Team>
BERM_STAGE bool move_particles(Team& team, const World& w) {
  const SoilRules& rules = rules_of(w);
  const float step = rules.contact.step;
  const float rest_squared = rules.mass.rest_speed * rules.mass.rest_speed;
  using L = ListLane<Team::lanes>;
  constexpr int lanes = lane_width<L>;
  const int particles = active_particles(w);
  const bool exchanges = rules.mass.exchanges_mass != 0;
  const bool rests = exchanges || rules.grains.sleeps != 0;
  const auto move_some = [=, &w](int group, Wildness& sum) {
    const int first = group * lanes;
    const Vec3<L> velocities = load_quads<L>(w.motions, first).vector;
    const L speeds_squared = dot(velocities, velocities);
    const IntsOf<L> masses = load_masses<L>(w.particles, first, particles);
    const auto exists = masses != 0;
    sum.particles += (lane_bits(exists) & ~lane_bits(speeds_squared < 1e30F)) != 0 ? 1 : 0;
    Quad<L> spheres = load_quads<L>(w.spheres, first);
    Vec3<L>& centres = spheres.vector;
    centres = {exists ? fused(velocities.x, splat<L>(step), centres.x) : centres.x,
               exists ? fused(velocities.y, splat<L>(step), centres.y) : centres.y,
               exists ? fused(velocities.z, splat<L>(step), centres.z) : centres.z};
    if constexpr (lanes == 1) {
      w.spheres[first].centre = centres;
    } else {
      store_quads(spheres, w.spheres, first);
    }
    if (!rests) return;
    ParticleStates<L> states = load_states<L>(w.particles, first);
    const L rested = speeds_squared < rest_squared ? states.rest_time + step : L{};
    states.rest_time = exists ? rested : states.rest_time;
    if (exchanges) {
      const L cubed = to_float(masses) * rules_of(w).mass.cubed_radius_per_unit[0];
      const unsigned grown = mixes_soils(w) ? 0
                                            : lane_bits(has_full_size(spheres.scalar, cubed) &&
                                                        masses != most_lane_mass);
      visit_lanes<L>(lane_bits(exists) & ~grown,
                     [&](int lane) BERM_LAMBDA { follow_mass(w, first + lane); });
      const L flown = has_touch(states.touches, touches_anything) ? L{} : states.flight_time + step;
      states.flight_time = exists ? flown : states.flight_time;
      states.membership = exists ? floor_to_int(memberships_at(w, centres)) : states.membership;
    }
    store_states(states, w.particles, first);
  };
  const Wildness wild =
      team.reduce((particles + lanes - 1) / lanes, Wildness{}, move_some, default_grain / lanes);
  return wild.particles == 0 || fail(team, w, Fault::not_finite);
}

}  // namespace berm
