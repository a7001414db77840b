// The columns that a tool can change in a step, numbered row by row.
#pragma once

#include "device/runtime/kernel.hpp"
#include "kernels/math/lane_lists.hpp"
#include "kernels/voxel/active_zone.hpp"

namespace berm {

template <class L>
struct FootprintColumns {
  IntsOf<L> x;
  IntsOf<L> y;
  PlanPointOf<L> plan;
};
using FootprintColumn = FootprintColumns<float>;

/// From column `first` on.
template <class L = float>
BERM_INLINE FootprintColumns<L> footprint_column(const Site& site, const ActiveZone& zone,
                                                 int first) {
  const int width = zone.footprint.x1 - zone.footprint.x0;
  // What is left for the lanes to divide is small, so that floats do it exactly.
  const L along = static_cast<float>(first % width) + lane_numbers<L>();
  const IntsOf<L> rows =
      lane_width<L> == 1 ? IntsOf<L>{} : floor_to_int(along / static_cast<float>(width));
  const IntsOf<L> x = zone.footprint.x0 + floor_to_int(along) - rows * width;
  const IntsOf<L> y = zone.footprint.y0 + first / width + rows;
  return {x, y,
          in_plan(zone, (to_float(x) + 0.5F) * site.voxel, (to_float(y) + 0.5F) * site.voxel)};
}

template <class L>
BERM_INLINE FootprintColumn lane_value(const FootprintColumns<L>& columns, int lane) {
  return {lane_value(columns.x, lane),
          lane_value(columns.y, lane),
          {lane_value(columns.plan.across, lane), lane_value(columns.plan.ahead, lane)}};
}

/// As `count_and_scan` over a zone's footprint. `count(first, columns, open)` sets `counts`, which
/// start at zero, for those of a vector of columns that have their bit in `open`.
template <class Team, class Count>
BERM_STAGE int count_over_footprint(Team& team, const Site& site, const ActiveZone& zone,
                                    Span<int> counts, Count count) {
  using L = ListLane<Team::lanes>;
  constexpr int lanes = lane_width<L>;
  const int columns = column_count(zone.footprint);
  team.for_each(columns + 1, [counts](int i) { counts[i] = 0; });
  const auto count_some = [&site, &zone, columns, count](int group) {
    const int first = group * lanes;
    count(first, footprint_column<L>(site, zone, first), lanes_before<L>(first, columns));
  };
  team.for_each((columns + lanes - 1) / lanes, count_some, default_grain / lanes);
  return team.exclusive_scan(counts, columns + 1);
}

}  // namespace berm
