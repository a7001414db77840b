// A dense copy of the ground's heights under the particles. Each reads nine, and finding those in
// the tiles or the survey would cost more than all its other contacts.
#pragma once

#include "device/particles/cell_sort.hpp"
#include "kernels/math/lane_lists.hpp"

namespace berm {

struct HeightWindow {
  Span<int> heights;
  Span<int> tops;  ///< The highest of each column and the eight round it.
  int x;           ///< Of the first column, as is the next.
  int y;
  int width;
  int length;  ///< Zero where the particles lie too far apart for a copy to pay.
};

/// It takes `World::order` and `World::entries`.
template <class Team>
BERM_STAGE HeightWindow copy_heights(Team& team, const World& w, int particles) {
  const Site& site = w.surface.site;
  if (particles == 0) return {};
  const Cell low = cell_at(w.work[0].box.low, site.voxels_per_metre);
  const Cell high = cell_at(w.work[0].box.high, site.voxels_per_metre);
  const std::int64_t width = std::int64_t{high.x} - low.x + 3;
  const std::int64_t length = std::int64_t{high.y} - low.y + 3;
  if (width * length > smaller(w.order.size, 4 * particles)) return {};
  const HeightWindow window{
      w.order, w.entries, low.x - 1, low.y - 1, static_cast<int>(width), static_cast<int>(length)};
  // A CPU takes a row, and searches for each tile once.
  const int run = Team::lanes > 1 ? window.width : 1;
  team.for_each(window.width * window.length / run, [&](int i) {
    const int first = window.x + i * run % window.width;
    const int y = window.y + i * run / window.width;
    for (int x = first, tile = none; x < first + run; ++x) {
      if (x == first || x % tile_edge == 0) tile = find_tile(w.surface, x, y);
      window.heights[i * run + x - first] = height_in<&Column::height>(w.surface, tile, x, y);
    }
  });
  // Those on the rim are wrong, and no particle is over them.
  const int row = window.width;
  team.for_each(row * (window.length - 2) - 2, [window, row](int first) {
    int top = window.heights[first];
    BERM_UNROLL
    for (int i = 1; i < 9; ++i) top = larger(top, window.heights[first + i / 3 * row + i % 3]);
    window.tops[first + row + 1] = window.heights[first + row + 1] == no_ground ? 1 << 30 : top;
  });
  return window;
}

/// The columns under the points, as places in the window.
template <class L>
BERM_INLINE IntsOf<L> places_under(const Site& site, const HeightWindow& window,
                                   const Vec3<L>& points) {
  const auto along = [&](L coordinates, int first, int count) BERM_LAMBDA {
    // A lane past the last particle may hold anything.
    const IntsOf<L> columns = floor_to_int(coordinates * site.voxels_per_metre);
    return clamped(columns, IntsOf<L>{} + (first + 1), IntsOf<L>{} + (first + count - 2)) - first;
  };
  return along(points.y, window.y, window.length) * window.width +
         along(points.x, window.x, window.width);
}

/// A bit for each particle that may be off the map, or within its range of the ground.
template <class L>
BERM_INLINE unsigned lanes_near_ground(const Site& site, const HeightWindow& window,
                                       const Vec3<L>& centres, L ranges) {
  if (window.length == 0) return ~0U;
  const L tops = to_metres(site, ints_at(window.tops, places_under(site, window, centres)));
  return ~lane_bits(centres.z - ranges > tops);
}

/// Of the column under each particle, and the eight round it.
template <class L>
BERM_INLINE void heights_under(const World& w, const HeightWindow& window, const Vec3<L>& centres,
                               IntsOf<L> (&ticks)[9]) {
  const Site& site = w.surface.site;
  if (window.length > 0) {
    const IntsOf<L> first = places_under(site, window, centres) - (window.width + 1);
    BERM_UNROLL
    for (int i = 0; i < 9; ++i)
      ticks[i] = ints_at(window.heights, first + (i / 3 * window.width + i % 3));
    return;
  }
  for (int lane = 0; lane < lane_width<L>; ++lane) {
    int own[9];
    read_heights<3>(w.surface, column_under(site, lane_value(centres.x, lane)) - 1,
                    column_under(site, lane_value(centres.y, lane)) - 1, own);
    BERM_UNROLL
    for (int i = 0; i < 9; ++i) set_lane(ticks[i], lane, own[i]);
  }
}

}  // namespace berm
