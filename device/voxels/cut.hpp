// Turns the solid inside each tool's active zone into fluidized mass.
#pragma once

#include "device/voxels/footprint.hpp"
#include "device/voxels/reserve.hpp"

namespace berm {

/// Where a zone leaves a column that stands at `height`: no lower than bedrock.
BERM_INLINE int height_after_cut(const Surface& surface, const FootprintColumn& column, float cut,
                                 int height) {
  const int target = to_ticks(surface.site, cut);
  if (target >= height) return height;
  return larger(target,
                height_of<&Column::start>(surface, column.x, column.y) - surface.site.depth);
}

/// The failure plane comes down on a column by a sliver in each step. Clear of the edge, those are
/// cut a few at a time, which spares most of the parcels and of the columns to test for sliding.
BERM_INLINE bool waits_its_turn(const World& w, const FootprintColumn& column, int ticks) {
  constexpr int thickest_sliver = ticks_per_voxel / 8;
  constexpr float clear_voxels = 3;  // Any nearer, and the slivers of a shallow cut would count.
  return ticks < thickest_sliver && column.plan.ahead > clear_voxels * w.surface.site.voxel &&
         !is_turn_of(w, column.x, column.y, rules_of(w).press.turn_steps);
}

/// Draws whether soil cut at `plan` is pushed out past the tool's nearer end, and where it comes
/// up: as far to the side as the wedge reaches ahead. Soil cannot climb out of a deeper trench.
BERM_FN bool is_pushed_aside(const Surface& surface, const ActiveZone& zone, const PlanPoint& plan,
                             std::uint64_t noise, Float3& point) {
  const Site& site = surface.site;
  const bool far_end = 2 * plan.across > zone.plan_width;
  const float inside = far_end ? zone.plan_width - plan.across : plan.across;
  const float band = smaller(zone.plan_width / 2, larger(2 * zone.aside, 4 * site.voxel));
  if (inside >= band || uniform(noise, 0) * band >= zone.aside) return false;
  const WedgesAt<float> wedge(zone, plan);
  // A wedge thins with distance. The least way is clear of the columns that this zone is lowering.
  const float share = smaller(uniform(noise, 1), uniform(noise, 2));
  const float way = fused(share, zone.aside_reach, inside + 0.75F * site.voxel);
  const Float3 there = fused(zone.across, far_end ? way : -way, point);
  const int ground = height_of(surface, column_under(site, there.x), column_under(site, there.y));
  const float exit =
      fused(wedge[&Wedge::length], wedge[&Wedge::slope], edge_height(zone, plan, wedge));
  if (ground == no_ground || to_metres(site, ground) > exit + site.voxel) return false;
  point = {there.x, there.y, larger(point.z, to_metres(site, ground))};
  return true;
}

/// The parcel for the `layer`-th voxel's worth of soil above `floor`, in a column.
BERM_FN Parcel cut_parcel(const World& w, int zone, const ColumnAt& at, int floor, int layer,
                          const Blend& mass) {
  const Site& site = w.surface.site;
  const std::uint64_t noise =
      hashed(hashed(hashed(rules_of(w).seed + w.command[0].step, at.x), at.y), layer);
  const float z = fused(static_cast<float>(layer) + 0.5F, site.voxel, to_metres(site, floor));
  Float3 point{column_centre(site, at.x), column_centre(site, at.y), z};
  const PlanPoint plan = in_plan(w.zones[zone], point.x, point.y);
  if (is_pushed_aside(w.surface, w.zones[zone], plan, hashed(noise, 0), point)) {
    return {mass, point, {}, 0, 0, 0, none};
  }
  point = jittered(point, site.voxel, noise);
  return {mass, place_in_zone(w.zones[zone], point, site.voxel), {}, 0, 1 + 2 * zone, 0, none};
}

/// Cutting again what is already cut changes nothing, so a replay may repeat the earlier zones.
template <class Team>
BERM_STAGE bool cut_zone(Team& team, const World& w, int z) {
  const ActiveZone& zone = w.zones[z];
  const Surface& surface = w.surface;
  const int columns = column_count(zone.footprint);
  if (columns == 0) return true;
  if (!has_room(team, w, Buffer::footprint, columns)) return false;
  const Span<int> targets = w.entries;
  using L = ListLane<Team::lanes>;
  const auto count_layers = [&](int first, const FootprintColumns<L>& some, unsigned open) {
    const L cuts = cut_height(zone, some.plan);
    visit_lanes<L>(open & lane_bits(cuts != uncut), [&](int lane) BERM_LAMBDA {
      const FootprintColumn column = lane_value(some, lane);
      const int height = height_of(surface, column.x, column.y);
      const int target = height_after_cut(surface, column, lane_value(cuts, lane), height);
      if (target >= height || waits_its_turn(w, column, height - target)) return;
      request_column(team, w, column.x, column.y, target, height);
      targets[first + lane] = target;
      w.marks[first + lane] = (height - target + ticks_per_voxel - 1) / ticks_per_voxel;
    });
  };
  const int made = count_over_footprint(team, surface.site, zone, w.marks, count_layers);
  if (made == 0) return true;
  const int parcels = team.read(w.counters[0].parcels);
  if (!grant_requests(team, w) || !has_room(team, w, Buffer::parcels, parcels + made)) return false;

  team.for_each(columns, [&](int i) {
    const int layers = w.marks[i + 1] - w.marks[i];
    if (layers == 0) return;
    const FootprintColumn column = footprint_column(surface.site, zone, i);
    const ColumnAt at = column_at(surface, column.x, column.y);
    Blend freed{};
    for (int layer = layers - 1; layer >= 0; --layer) {
      const Blend mass = lower(w, at, targets[i] + layer * ticks_per_voxel);
      w.parcels[parcels + w.marks[i] + layer] = cut_parcel(w, z, at, targets[i], layer, mass);
      add_to(freed, mass);
    }
    team.fetch_add(w.cut_mass[z], moment_mass(rules_of(w), freed));
    note_change(team, w, at);
  });
  team.single([&] { w.counters[0].parcels = parcels + made; });
  return true;
}

template <class Team>
BERM_STAGE bool cut_ground(Team& team, const World& w) {
  for (int zone = 0; zone < w.zones.size; ++zone) {
    if (!cut_zone(team, w, zone)) return false;
  }
  return true;
}

}  // namespace berm
