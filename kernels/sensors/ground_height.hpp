// The ground's height at a point, for sensors, which ask for thousands of them.
#pragma once

#include "kernels/voxel/surface.hpp"

namespace berm {

/// The undisturbed heights of 2 × 2 columns from (x, y), within a tick of `surveyed_height`'s. They
/// share their places on the survey. False near the map's border or a cell with no data, and on a
/// map with holes.
BERM_INLINE bool read_surveyed_square(const Site& site, int x, int y, int (&ticks)[4]) {
  const ColumnRect& map = site.extent;
  if (site.hole_count > 0) return false;
  if (x < map.x0 || x + 1 >= map.x1 || y < map.y0 || y + 1 >= map.y1) return false;
  if (site.heights.size == 1) {
    ticks[0] = ticks[1] = ticks[2] = ticks[3] = to_ticks(site, site.heights[0]);
    return true;
  }
  const SurveySpan across[2]{survey_span(x * site.cells_x + site.first_x, site.columns),
                             survey_span((x + 1) * site.cells_x + site.first_x, site.columns)};
  const SurveySpan up[2]{survey_span(y * site.cells_y + site.first_y, site.rows),
                         survey_span((y + 1) * site.cells_y + site.first_y, site.rows)};
  float sum = 0;
  for (int i = 0; i < 4; ++i) {
    const SurveySpan& u = across[i % 2];
    const SurveySpan& v = up[i / 2];
    const int south = v.low * site.columns;
    const int north = v.high * site.columns;
    const float height =
        between(site.heights[south + u.low], site.heights[south + u.high],
                site.heights[north + u.low], site.heights[north + u.high], u.share, v.share, 1)
            .height;
    ticks[i] = to_ticks(site, height);
    sum += height;
  }
  return sum == sum;
}

/// The same where the four lie in one tile or in none. False otherwise.
template <int Column::*Field>
BERM_INLINE bool read_plain_square(const Surface& surface, int x, int y, int (&ticks)[4]) {
  const int tile = find_tile(surface, x, y);
  const bool two_across = (x ^ (x + 1)) >> tile_bits != 0;
  const bool two_up = (y ^ (y + 1)) >> tile_bits != 0;
  if (tile == none) {
    if (two_across && find_tile(surface, x + 1, y) != none) return false;
    if (two_up && find_tile(surface, x, y + 1) != none) return false;
    if (two_across && two_up && find_tile(surface, x + 1, y + 1) != none) return false;
    return read_surveyed_square(surface.site, x, y, ticks);
  }
  if (two_across || two_up) return false;
  const Column* first = &surface.tiles[tile].columns[place_in_tile(x, y)];
  for (int i = 0; i < 4; ++i) ticks[i] = first[i % 2 + i / 2 * tile_edge].*Field;
  return smaller(smaller(ticks[0], ticks[1]), smaller(ticks[2], ticks[3])) != no_ground;
}

/// The undisturbed ground, as if the map had no holes.
BERM_FN GroundPoint surveyed_ground(Site site, float x, float y) {
  site.hole_count = 0;
  TileTable empty{};
  return ground_at({site, {&empty, 1}, {}, {}}, x, y);
}

/// As `ground_at`, to within a tick, and a third faster.
template <int Column::*Field = &Column::height>
BERM_INLINE GroundPoint sensed_ground(const Surface& surface, float x, float y) {
  const Site& site = surface.site;
  const float grid_x = fused(x, site.voxels_per_metre, -0.5F);
  const float grid_y = fused(y, site.voxels_per_metre, -0.5F);
  const int west = floor_to_int(grid_x);
  const int south = floor_to_int(grid_y);
  int ticks[4];
  if (!read_plain_square<Field>(surface, west, south, ticks))
    return ground_at<Field>(surface, x, y);
  return between(to_metres(site, ticks[0]), to_metres(site, ticks[1]), to_metres(site, ticks[2]),
                 to_metres(site, ticks[3]), grid_x - static_cast<float>(west),
                 grid_y - static_cast<float>(south), site.voxels_per_metre);
}

}  // namespace berm
