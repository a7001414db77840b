// Returns moving soil to the ground: where it has come to rest, and in the gap under a rising edge.
#pragma once

#include "device/particles/particle_lanes.hpp"
#include "device/particles/particle_mass.hpp"
#include "device/voxels/cut.hpp"
#include "device/voxels/held_ground.hpp"

namespace berm {

/// Beside a body that stands on the ground, soil stays particles.
BERM_FN bool is_open_ground(const World& w, const Float3& point) {
  const int x = column_under(w.surface.site, point.x);
  const int y = column_under(w.surface.site, point.y);
  return !bears_a_body(w, x, y, height_of(w.surface, x, y));
}

/// A bit for each particle that has left the map, or has rested on the ground outside every zone.
template <class L>
BERM_INLINE unsigned lanes_leaving(const World& w, int first) {
  ParticleStates<L> states = load_states<L>(w.particles, first);
  return lane_bits(has_touch(states.touches, is_off_map) ||
                   (states.membership == 0 && states.rest_time >= rules_of(w).mass.rest_time &&
                    has_touch(states.touches, touches_ground)));
}

/// Of one that is leaving.
BERM_INLINE bool particle_settles(const World& w, int i) {
  const Particle& particle = w.particles[i];
  return particle.mass.total > 0 && (particle.touches & is_off_map) == 0 &&
         is_open_ground(w, w.spheres[i].centre);
}

BERM_INLINE bool parcel_settles(const World& w, int i) {
  const Parcel& parcel = w.parcels[i];
  return parcel.mass.total > 0 && parcel.membership == 0 &&
         (parcel.touches & touches_ground) != 0 && is_open_ground(w, parcel.position);
}

/// The share of a quadratic spline's weight that falls `side` columns from the nearest.
BERM_INLINE float spline_weight(float offset, int side) {
  const float edge = fused(static_cast<float>(side), offset, 0.5F);
  return side == 0 ? 0.75F - offset * offset : 0.5F * edge * edge;
}

/// Spreads mass over the columns round a point, but for those that stand above `top`: soil at the
/// foot of a wall does not climb it.
template <class Team>
BERM_STAGE void spread(Team& team, const World& w, const Float3& point, float top,
                       const Blend& mass) {
  const Surface& surface = w.surface;
  const Site& site = surface.site;
  const ColumnAt own = column_at(surface, column_under(site, point.x), column_under(site, point.y));
  if (column_of(surface, own).height == no_ground) {
    lose(team, w, mass);
    return;
  }
  const float offset_x = (point.x - column_centre(site, own.x)) * site.voxels_per_metre;
  const float offset_y = (point.y - column_centre(site, own.y)) * site.voxels_per_metre;
  Blend remaining = mass;
  for (int i = 0; i < 9; ++i) {
    const ColumnAt at = column_beside(surface, own, i % 3 - 1, i / 3 - 1);
    const int height = column_of(surface, at).height;
    if (i == 4 || height == no_ground || to_metres(site, height) > top) continue;
    if (bears_a_body(w, at.x, at.y, height)) continue;
    const float weight = spline_weight(offset_x, i % 3 - 1) * spline_weight(offset_y, i / 3 - 1);
    deposit(team, w, at, take_from(remaining, mass.total * floor_to_int(weight * 1024) / 1024));
  }
  deposit(team, w, own, remaining);
}

/// The ticks that would bring a column that the edge has just passed up to the edge, but for what
/// the soil bridges. Particles flow by themselves into a gap taller than a voxel.
BERM_FN int gap_under_edge(const World& w, const ActiveZone& zone, const FootprintColumn& column) {
  const int gap = to_ticks(w.surface.site, cut_height(zone, column.plan) - zone.bridged) -
                  height_of(w.surface, column.x, column.y);
  return gap > 0 && gap < ticks_per_voxel ? gap : 0;
}

/// Calls `visit(lane)` for those of the columns in `open` that have such a gap.
template <class L, class Visit>
BERM_INLINE void visit_gaps(const World& w, const ActiveZone& zone,
                            const FootprintColumns<L>& columns, unsigned open, Visit&& visit) {
  visit_lanes<L>(open & lanes_swept(zone, columns.plan), [&](int lane) BERM_LAMBDA {
    if (gap_under_edge(w, zone, lane_value(columns, lane)) > 0) visit(lane);
  });
}

/// The nearest of a zone's wedge particles within a cell of `point`, or `none`.
BERM_FN int nearest_donor(const World& w, int zone, const Float3& point) {
  int nearest = none;
  float least = rules_of(w).cell_size * rules_of(w).cell_size;
  const CellGrid& grid = w.work[0].grid;
  visit_around(grid, w.cell_starts, entry_of(grid, point), [&](int first, int end) {
    for (int i = first; i < end; ++i) {
      if (w.particles[i].mass.total == 0 || w.particles[i].membership != 1 + 2 * zone) continue;
      const Float3 away = point - w.spheres[i].centre;
      if (dot(away, away) >= least) continue;
      least = dot(away, away);
      nearest = i;
    }
  });
  return nearest;
}

/// Fine soil would run into the gap under a rising edge, where particles do not fit. So the nearest
/// ones give up mass to fill it. One thread does this, since gaps compete for the same particles.
template <class Team>
BERM_STAGE void fill_gaps(Team& team, const World& w, int z) {
  const ActiveZone& zone = w.zones[z];
  const Site& site = w.surface.site;
  const int columns = column_count(zone.footprint);
  if (columns == 0) return;
  const int gaps = count_over_footprint(
      team, site, zone, w.marks, [&](int first, const auto& some, unsigned open) {
        visit_gaps(w, zone, some, open, [&](int lane) BERM_LAMBDA { w.marks[first + lane] = 1; });
      });
  if (gaps == 0) return;
  team.for_each(columns, [&](int i) {
    if (w.marks[i + 1] > w.marks[i]) w.order[w.marks[i]] = i;
  });
  team.single([&] {
    for (int gap = 0; gap < gaps; ++gap) {
      const FootprintColumn column = footprint_column(site, zone, w.order[gap]);
      const Float3 above{column_centre(site, column.x), column_centre(site, column.y),
                         fused(0.5F, site.voxel, cut_height(zone, column.plan))};
      for (int lacking = gap_under_edge(w, zone, column); lacking > 0;) {
        const int donor = nearest_donor(w, z, above);
        if (donor == none) break;
        Blend& mass = w.particles[donor].mass;
        const Mass per_tick = loose_mass_per_tick(rules_of(w).packing, makeup_of(mass));
        const Blend given = take_from(mass, smaller(lacking * per_tick, mass.total));
        lacking -= static_cast<int>(given.total / per_tick);
        deposit(team, w, column_at(w.surface, column.x, column.y), given);
      }
    }
  });
}

struct Settling {
  int items = 0;  ///< Particles and parcels that come to rest, or have left the map.
  int gaps = 0;

  BERM_METHOD void merge(const Settling& other) {
    items += other.items;
    gaps += other.gaps;
  }
};

template <class Team>
BERM_STAGE Settling request_settling(Team& team, const World& w, int particles, int parcels) {
  const auto note = [&](bool rests, std::uint32_t touches, const Float3& point, Settling& sum) {
    if (rests) request_under(team, w, point);
    sum.items += rests || (touches & is_off_map) != 0 ? 1 : 0;
  };
  using L = ListLane<Team::lanes>;
  constexpr int lanes = lane_width<L>;
  const auto note_some = [&](int group, Settling& sum) {
    const int first = group * lanes;
    visit_lanes<L>(lanes_leaving<L>(w, first) & lanes_before<L>(first, particles),
                   [&](int lane) BERM_LAMBDA {
                     const int i = first + lane;
                     note(particle_settles(w, i), w.particles[i].touches, w.spheres[i].centre, sum);
                   });
  };
  Settling settling =
      team.reduce((particles + lanes - 1) / lanes, Settling{}, note_some, default_grain / lanes);
  settling.merge(team.reduce(parcels, Settling{}, [&](int i, Settling& sum) {
    note(parcel_settles(w, i), w.parcels[i].touches, w.parcels[i].position, sum);
  }));
  for (int z = 0; z < w.zones.size; ++z) {
    const ActiveZone& zone = w.zones[z];
    const int columns = column_count(zone.footprint);
    if (columns == 0) continue;
    const auto request_gaps = [&](int group, Settling& sum) {
      const auto some = footprint_column<L>(w.surface.site, zone, group * lanes);
      visit_gaps(w, zone, some, lanes_before<L>(group * lanes, columns), [&](int lane) BERM_LAMBDA {
        request_column(team, w, lane_value(some.x, lane), lane_value(some.y, lane));
        ++sum.gaps;
      });
    };
    settling.merge(team.reduce((columns + lanes - 1) / lanes, Settling{}, request_gaps,
                               default_grain / lanes));
  }
  return settling;
}

template <class Team>
BERM_STAGE bool settle_soil(Team& team, const World& w) {
  if (rules_of(w).mass.exchanges_mass == 0) return true;
  const int particles = w.counters[0].particles;
  const int parcels = w.counters[0].parcels;
  const Settling settling = request_settling(team, w, particles, parcels);
  if (!grant_requests(team, w)) return false;

  const auto settle = [&](bool rests, std::uint32_t touches, const Sphere& at, Blend& mass) {
    if (rests) {
      spread(team, w, at.centre, at.centre.z + at.radius, mass);
    } else if ((touches & is_off_map) != 0) {
      lose(team, w, mass);
    } else {
      return;
    }
    mass = {};
  };
  const auto leaving = [&w](int first) { return lanes_leaving<ListLane<Team::lanes>>(w, first); };
  for_each_particle_where(team, settling.items > 0 ? particles : 0, leaving, [&](int i) {
    Particle& particle = w.particles[i];
    settle(particle_settles(w, i), particle.touches, w.spheres[i], particle.mass);
  });
  team.for_each(settling.items > 0 ? parcels : 0, [&](int i) {
    Parcel& parcel = w.parcels[i];
    settle(parcel_settles(w, i), parcel.touches, {parcel.position, w.surface.site.voxel / 2},
           parcel.mass);
  });
  for (int zone = 0; settling.gaps > 0 && zone < w.zones.size; ++zone) fill_gaps(team, w, zone);
  return true;
}

}  // namespace berm
