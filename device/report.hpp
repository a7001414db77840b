// Sums up a step for the host: each zone's aggregates, and the columns that changed.
#pragma once

#include "device/zone_sums.hpp"
#include "kernels/contact/ground_contact.hpp"

namespace berm {

/// The upward impulse that particle i's contacts brought into `zone` from the soil outside it.
BERM_INLINE float support_through(const World& w, int zone, int i) {
  const float inside = zone_of(w.particles[i].membership) == zone ? 1.0F : 0.0F;
  float support = 0;
  const int end = w.contact_starts[i + 1];
  for (int c = w.contact_starts[i]; c < end; ++c) {
    const int partner = w.contacts[c].partner;
    if (~partner >= ground_features) break;  // Shapes come last.
    const bool partner_inside = partner >= 0 && zone_of(w.particles[partner].membership) == zone;
    const float crossing = inside - (partner_inside ? 1.0F : 0.0F);
    support = fused(crossing, w.impulses[first_impulse + c].angular.scalar, support);
  }
  return support;
}

template <class Team>
BERM_STAGE void report_zone(Team& team, const World& w, int z) {
  const Counters& counters = w.counters[0];
  const ActiveZone& zone = w.zones[z];
  const float per_kg = rules_of(w).mass.moment_units_per_kg;
  ZoneSums sums = sum_particles(team, w, z);
  sums.merge(sum_parcels(team, w, z));
  if (zone.buried == 0 && zone.kind != ZoneKind::bed) {
    sums.merge(team.reduce(counters.contact_owners, ZoneSums{}, [&](int i, ZoneSums& sum) {
      sum.report.support += to_fixed(support_through(w, z, i) * per_kg);
    }));
  }
  team.single([&] {
    w.zone_reports[z] = sums.report;
    w.zone_reports[z].cut = w.cut_mass[z];
    w.cut_mass[z] = 0;
  });
}

/// Grains that move this much faster than a body, in √(g · diameter), are not heaped on it.
inline constexpr float heaped_speed = 0.5F;

/// Of resolved soil, only `in_cavity`: the mass in a bucket, and what rides on it or on a bed.
template <class Team>
BERM_STAGE void report_payload(Team& team, const World& w, int z) {
  const SoilRules& rules = rules_of(w);
  const ActiveZone& zone = w.zones[z];
  int shape = 0;
  while (shape < w.shapes.size && w.shapes[shape].body != zone.body) ++shape;
  const bool holds = zone.cavity_count > 0 && shape < w.shapes.size;
  const ZoneSums sums =
      team.reduce(holds ? active_particles(w) : 0, ZoneSums{}, [&](int i, ZoneSums& sum) {
        const Float3& centre = w.spheres[i].centre;
        if (w.particles[i].membership == in_lining || part_at(zone, centre) == outside_zone) return;
        const bool inside = zone.kind == ZoneKind::tool && height_above(zone.opening, centre) < 0;
        const Float3 slip = w.motions[i].linear.vector - velocity_at(w.shapes[shape], centre);
        if (inside || length(slip) < heaped_speed * rules.grains.natural_speed) {
          sum.report.in_cavity += moment_mass(rules, w.particles[i].mass);
        }
      });
  team.single([&] { w.zone_reports[z] = sums.report; });
}

struct ParticleTally {
  int count = 0;
  float speed_squared = 0;

  BERM_METHOD void merge(const ParticleTally& other) {
    count += other.count;
    speed_squared = larger(speed_squared, other.speed_squared);
  }
};

/// Of those that are awake.
template <class Team>
BERM_STAGE ParticleTally tally_particles(Team& team, const World& w) {
  using L = ListLane<Team::lanes>;
  constexpr int run = particle_run<L>;
  const int particles = active_particles(w);
  const auto add = [&w, particles](int index, ParticleTally& sum) {
    L fastest{};
    for (int first = index * run; first < smaller((index + 1) * run, particles);
         first += lane_width<L>) {
      Quad<L> motions = load_quads<L>(w.motions, first);
      const auto awake =
          load_masses<L>(w.particles, first, particles) != 0 && motions.scalar != 0.0F;
      fastest = awake ? larger(fastest, dot(motions.vector, motions.vector)) : fastest;
      sum.count += count_bits<L>(lane_bits(awake));
    }
    sum.merge({0, greatest_lane(fastest)});
  };
  return team.reduce((particles + run - 1) / run, ParticleTally{}, add, default_grain / run);
}

template <class Team>
BERM_STAGE bool write_report(Team& team, const World& w) {
  Work& work = w.work[0];
  const bool resolved = rules_of(w).grains.resolved != 0;
  // The host fetches the starting ground whole. Listed, it would swell every later download.
  const int changes = w.command[0].step == 0 ? 0 : work.changes;
  if (!has_room(team, w, Buffer::changes, changes)) return false;
  team.for_each(team.read(work.changes), [&](int i) {
    const ColumnAt at = column_at(w.surface, w.changed[i]);
    Column& column = column_of(w.surface, at);
    column.lists &= ~on_changed_list;
    if (i < changes) w.changes[i] = {at.x, at.y, column};
  });
  for (int zone = 0; zone < w.zones.size; ++zone) {
    if (w.zones[zone].kind == ZoneKind::idle) continue;
    resolved ? report_payload(team, w, zone) : report_zone(team, w, zone);
  }
  const ParticleTally tally = tally_particles(team, w);
  team.single([&] {
    Report& report = w.report[0];
    report.particles = resolved ? w.counters[0].particles : tally.count;
    report.awake = resolved ? tally.count : 0;
    report.touching_contacts = work.touching_contacts;
    report.changes = changes;
    report.max_speed = square_root(tally.speed_squared);
    work.changes = 0;
  });
  return true;
}

}  // namespace berm
