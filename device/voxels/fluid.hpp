// Trades mass between fluidized soil and particles, and carries the fluidized soil along.
#pragma once

#include "device/particles/cell_sort.hpp"
#include "device/voxels/parcel_motion.hpp"

namespace berm {

/// A particle that has shrunk too far, or is being crushed, becomes fluidized mass. Leaves each
/// one's rank in `marks`, and returns how many there are.
template <class Team>
BERM_STAGE int count_dissolving(Team& team, const World& w, int particles) {
  using L = ListLane<Team::lanes>;
  constexpr int lanes = lane_width<L>;
  // It is less than a voxel's mass, and so fits a lane.
  const auto least = static_cast<int>(rules_of(w).mass.least_particle);
  const auto mark = [=, all = w.particles, marks = w.marks](int group) {
    const int first = group * lanes;
    const auto dissolves = load_masses<L>(all, first, particles) < least ||
                           has_touch(load_states<L>(all, first).touches, is_crushed);
    store_ints(&marks[first], dissolves ? IntsOf<L>{} + 1 : 0);
  };
  team.for_each((particles + lanes - 1) / lanes, mark, default_grain / lanes);
  team.single([&] { w.marks[particles] = 0; });
  return team.exclusive_scan(w.marks, particles + 1);
}

template <class Team>
BERM_STAGE void dissolve_particles(Team& team, const World& w, int particles, int parcels) {
  team.for_each(particles, [&](int i) {
    if (w.marks[i + 1] == w.marks[i]) return;
    Particle& particle = w.particles[i];
    w.parcels[parcels + w.marks[i]] = {
        particle.mass, w.spheres[i].centre, w.motions[i].linear.vector, 0, particle.membership, 0,
        none};
    particle.mass = {};
  });
}

BERM_INLINE bool share_voxel(const Parcel& a, const Parcel& b, float voxels_per_metre) {
  const Cell one = cell_at(a.position, voxels_per_metre);
  const Cell other = cell_at(b.position, voxels_per_metre);
  return one.x == other.x && one.y == other.y && one.z == other.z &&
         zone_of(a.membership) == zone_of(b.membership);
}

/// Leaves one parcel a voxel, with the mass, centre and momentum of all that were in it; the others
/// are left empty. Returns the new count.
template <class Team>
BERM_STAGE int merge_parcels(Team& team, const World& w, int parcels) {
  const float voxels_per_metre = w.surface.site.voxels_per_metre;
  const Sorted sorted = sort_into_cells<float>(
      team, w, parcels, voxels_per_metre, w.parcel_starts,
      [all = w.parcels](int i) {
        return ItemLanes<float>{all[i].position, all[i].mass.total > 0 ? 1 : 0};
      },
      [all = w.parcels, spare = w.spare_parcels](int from, int to) {
        copy_record(spare[to], all[from]);
      });
  team.for_each(sorted.spread.count, [&](int i) {
    const Parcel& own = w.spare_parcels[i];
    Parcel merged = own;
    const int entry = entry_of(sorted.grid, own.position);
    for (int j = w.parcel_starts[entry]; j < w.parcel_starts[entry + 1]; ++j) {
      const Parcel& other = w.spare_parcels[j];
      if (j == i || !share_voxel(own, other, voxels_per_metre)) continue;
      if (j < i) {
        merged.mass = {};
        break;
      }
      add_to(merged.mass, other.mass);
      const float share =
          static_cast<float>(other.mass.total) / static_cast<float>(merged.mass.total);
      merged.position = fused(other.position - merged.position, share, merged.position);
      merged.velocity = fused(other.velocity - merged.velocity, share, merged.velocity);
      merged.flight_time = smaller(merged.flight_time, other.flight_time);
    }
    w.parcels[i] = merged;
  });
  return sorted.spread.count;
}

/// Gives a parcel's mass to the particle that it chose, as far as that one has room.
BERM_FN void feed_particle(const World& w, Parcel& parcel) {
  Particle& particle = w.particles[parcel.recipient];
  const Mass room = full_mass(rules_of(w), particle.id) - particle.mass.total;
  add_to(particle.mass, take_from(parcel.mass, smaller(parcel.mass.total, room)));
  set_inertia(w, parcel.recipient);
}

/// The radius that a new particle can have where a parcel is, touching nothing.
BERM_FN float free_radius(const World& w, const Parcel& parcel, float pore) {
  const Float3& point = parcel.position;
  const GroundPoint ground = ground_at(w.surface, point.x, point.y);
  float radius = smaller(pore, (point.z - ground.height) * normal_of(ground).z);
  visit_shapes_near(w, point, w.surface.site.voxel, [&](int s) {
    radius = smaller(radius, distance_to(w.shapes[s], point).distance);
  });
  return radius;
}

/// A parcel with the mass for it becomes a particle once it finds a pore, or regardless once it
/// holds a whole one. Falling outside the zones, it is left to land.
BERM_INLINE bool spawns(const MassRules& rules, const Parcel& parcel, float pore) {
  const bool held = parcel.membership != 0 || (parcel.touches & touches_anything) != 0;
  return held && (parcel.touches & is_off_map) == 0 && parcel.mass.total >= rules.least_particle &&
         (pore >= rules.seed_radius || parcel.mass.total >= rules.greatest_particle);
}

/// A new particle starts small enough for its pore, and grows.
BERM_FN void spawn_particle(const World& w, Parcel& parcel, float pore, int slot,
                            std::uint32_t id) {
  const SoilRules& rules = rules_of(w);
  const Blend mass = take_from(parcel.mass, smaller(parcel.mass.total, full_mass(rules, id)));
  const float room = smaller(free_radius(w, parcel, pore), 0.4F * w.surface.site.voxel);
  const float radius = clamped(room, rules.mass.seed_radius, full_radius(rules.mass, mass));
  // Stepped back, since the parcel has moved already and the particles are about to.
  const Float3 centre = fused(parcel.velocity, -rules.contact.step, parcel.position);
  place_particle(w, slot, id, {{centre, radius}, parcel.velocity, mass}, parcel.membership);
}

template <class Team>
BERM_STAGE bool exchange_fluid(Team& team, const World& w) {
  const SoilRules& rules = rules_of(w);
  if (rules.mass.exchanges_mass == 0) return true;
  Counters& counters = w.counters[0];
  const int particles = counters.particles;
  const std::uint32_t next_id = counters.next_id;
  int parcels = counters.parcels;
  const int dissolving = count_dissolving(team, w, particles);
  if (parcels + dissolving == 0) return true;
  if (!has_room(team, w, Buffer::parcels, parcels + dissolving) ||
      !has_room(team, w, Buffer::particles, particles + parcels + dissolving)) {
    return false;
  }
  if (dissolving > 0) dissolve_particles(team, w, particles, parcels);
  parcels = merge_parcels(team, w, parcels + dissolving);

  place_centres<ListLane<Team::lanes>>(team, w, particles);
  // A particle takes from one parcel a step: the last of those that chose it.
  const Span<int> donors = w.order;
  team.for_each(particles, [&](int i) { donors[i] = none; });
  team.for_each(
      parcels,
      [&](int i) {
        Parcel& parcel = w.parcels[i];
        if (parcel.mass.total == 0) return;
        const Surroundings around = survey_particles<ListLane<Team::lanes>>(w, parcel);
        parcel.recipient = around.hungriest;
        if (parcel.recipient != none) team.fetch_max(donors[parcel.recipient], i);
        w.pores[i] = around.pore;
        advect(w, parcel, around);
      },
      64);
  const int born = count_and_scan(team, w.marks, parcels, [&](int i) {
    Parcel& parcel = w.parcels[i];
    if (parcel.mass.total == 0) return 0;
    if (parcel.recipient != none && donors[parcel.recipient] == i) feed_particle(w, parcel);
    return spawns(rules.mass, parcel, w.pores[i]) ? 1 : 0;
  });
  team.for_each(parcels, [&](int i) {
    const int rank = w.marks[i];
    if (w.marks[i + 1] == rank) return;
    spawn_particle(w, w.parcels[i], w.pores[i], particles + rank, next_id + rank);
  });
  team.single([&] {
    counters.parcels = parcels;
    counters.particles = particles + born;
    counters.next_id = next_id + born;
  });
  return true;
}

}  // namespace berm
