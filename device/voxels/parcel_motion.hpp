// How a parcel of fluidized mass moves: with the particles round it, and never through steel.
//
// Passing mass between voxel faces would smear it through any plate thinner than a voxel. Carrying
// the centre of each voxel's mass along does not.
#pragma once

#include "device/nearby_shapes.hpp"
#include "device/particles/motion.hpp"
#include "kernels/neighbours/near_balls.hpp"
#include "kernels/shapes/faces_near.hpp"

namespace berm {

/// A parcel keeps this many voxels from shapes and from the ground.
inline constexpr float parcel_skin = 0.3F;

/// What a parcel learns from the particles within a cell of it.
struct Surroundings {
  float weight = 0;
  Float3 velocity{};   ///< Weighted.
  Float3 way_out{};    ///< Towards a pore.
  float pore = 1e30F;  ///< The distance to the nearest particle's surface.
  int hungriest = none;
  Mass hunger = 0;
};

/// Readies `World::balls` for `survey_particles`.
template <class L, class Team>
BERM_STAGE void place_centres(Team& team, const World& w, int particles) {
  constexpr int lanes = lane_width<L>;
  team.for_each((particles + lanes - 1) / lanes, [&](int group) {
    Balls(w.balls).put(group * lanes, load_quads<L>(w.spheres, group * lanes).vector, L{});
  });
}

/// Only particles of the parcel's own zone count: the others may be behind a plate.
template <class L>
BERM_FN Surroundings survey_particles(const World& w, const Parcel& parcel) {
  const SoilRules& rules = rules_of(w);
  const float range_squared = rules.cell_size * rules.cell_size;
  const int zone = zone_of(parcel.membership);
  const bool seeks_pore = parcel.mass.total >= rules.mass.least_particle;
  Surroundings found;
  // The near ones are listed first, since no branch on each could be predicted.
  constexpr int room = lane_width < L >> 1 ? 32 : 1;
  int near[room + lane_width<L>];
  int count = 0;
  const auto add = [&](int i) BERM_LAMBDA {
    const Float3 away = parcel.position - w.spheres[i].centre;
    const float weight = range_squared - dot(away, away);
    const Particle& particle = w.particles[i];
    if (particle.mass.total == 0 || zone_of(particle.membership) != zone) return;
    found.weight += weight;
    found.velocity = fused(w.motions[i].linear.vector, weight, found.velocity);
    if (seeks_pore) {
      const float distance = length(away);
      const float gap = distance - w.spheres[i].radius;
      found.pore = smaller(found.pore, gap);
      const float lacking = larger(2 * rules.mass.seed_radius - gap, 0.0F);
      found.way_out = fused(away, lacking / (distance + 1e-9F), found.way_out);
    }
    const Mass hunger = full_mass(rules, particle.id) - particle.mass.total;
    found.hungriest = hunger > found.hunger ? i : found.hungriest;
    found.hunger = larger(hunger, found.hunger);
  };
  const auto add_listed = [&] {
    for (int k = 0; k < count; ++k) add(near[k]);
    count = 0;
  };
  const CellGrid grid = w.work[0].grid;
  const Balls balls(w.balls);
  const Vec3<L> centre = splat<L>(parcel.position);
  const auto within_a_cell = [&](int first) BERM_LAMBDA {
    return lane_bits(balls.squared_distances(centre, first) < range_squared);
  };
  const auto list = [&](int first, unsigned hits) BERM_LAMBDA {
    count += write_set_lanes<L>(hits, first, near + count);
    if (count >= room) add_listed();
  };
  CellSearch<L, false> search;
  search.find_runs(grid, w.cell_starts, none, entry_of(grid, parcel.position));
  search.test_runs(within_a_cell);
  search.take_hits(grid, w.cell_starts, within_a_cell, list);
  add_listed();
  return found;
}

/// Stops `travel`, the parcel's motion in this step, short of every shape. On a face that friction
/// can hold it on, a parcel with no particles to follow rides along.
BERM_FN Float3 keep_off_shapes(const World& w, Parcel& parcel, Float3 travel, bool alone) {
  const float step = rules_of(w).contact.step;
  const float skin = parcel_skin * w.surface.site.voxel;
  const int zone = zone_of(parcel.membership);
  // Twice the travel, since one shape may turn it towards another.
  visit_shapes_near(w, parcel.position, 2 * (skin + length(travel)), [&](int s) {
    const MovingShape& shape = w.shapes[s];
    const float range = fused(shape.top_speed, step, skin + length(travel));
    if (!may_be_within(shape, parcel.position, range)) return;
    visit_faces_near(shape, parcel.position, range, [&](int /*face*/, const Distance& to) {
      const Float3 carried = velocity_at(shape, parcel.position);
      const float clearance = to.distance + dot(fused(carried, -step, travel), to.normal);
      if (clearance >= skin) return;
      const float level = square_root(fused(to.normal.x, to.normal.x, to.normal.y * to.normal.y));
      if (alone && level <= shape.friction * to.normal.z) {
        parcel.velocity = carried;
        travel = fused(to.normal, larger(skin - to.distance, 0.0F), carried * step);
      } else {
        const float closing = larger(dot(carried - parcel.velocity, to.normal), 0.0F);
        parcel.velocity = fused(to.normal, closing, parcel.velocity);
        travel = fused(to.normal, skin - clearance, travel);
      }
      parcel.touches |= touches_anything;
      if (zone != none && shape.body == w.zones[zone].body) parcel.touches |= touches_own_tool;
    });
  });
  return travel;
}

BERM_FN void keep_off_ground(const World& w, Parcel& parcel, bool alone) {
  const GroundPoint ground = ground_at(w.surface, parcel.position.x, parcel.position.y);
  if (!ground.exists) {
    parcel.touches |= is_off_map;
    return;
  }
  const float lowest = fused(parcel_skin, w.surface.site.voxel, ground.height);
  if (parcel.position.z > lowest) return;
  parcel.position.z = lowest;
  parcel.touches |= touches_anything | touches_ground;
  if (alone) parcel.velocity = {};
}

/// Outside the zones, and where there are no particles, a parcel falls.
BERM_FN void advect(const World& w, Parcel& parcel, const Surroundings& around) {
  const SoilRules& rules = rules_of(w);
  const float step = rules.contact.step;
  const bool alone = around.weight == 0 || parcel.membership == 0;
  parcel.touches = alone ? 0U : touches_anything;
  parcel.velocity =
      alone ? fused(rules.gravity, step, parcel.velocity) : around.velocity * (1 / around.weight);
  Float3 travel = parcel.velocity * step;
  if (!alone && parcel.mass.total >= rules.mass.least_particle) {
    // Enough for a particle: look for a pore to start it in.
    travel = travel + limited(around.way_out, 4 * rules.mass.growth_speed * step);
  }
  parcel.position = parcel.position + keep_off_shapes(w, parcel, travel, alone);
  keep_off_ground(w, parcel, alone);
  parcel.flight_time = (parcel.touches & touches_anything) != 0 ? 0 : parcel.flight_time + step;
  parcel.membership = membership_at(w, parcel.position);
}

}  // namespace berm
