// The undisturbed ground, and the integer units in which its heights are counted.
#pragma once

#include <cstdint>

#include "kernels/math/int_lanes.hpp"
#include "kernels/math/vec3.hpp"
#include "kernels/voxel/blend.hpp"

namespace berm {

/// Heights are whole ticks, 4096 to a voxel.
inline constexpr int tick_bits = 12;
inline constexpr int ticks_per_voxel = 1 << tick_bits;
inline constexpr Mass bank_mass_per_voxel = Mass{bank_mass_per_tick} * ticks_per_voxel;
/// The height of a column that is off the map, far below any real one.
inline constexpr int no_ground = -(1 << 30);

/// Columns [x0, x1) by [y0, y1).
struct ColumnRect {
  int x0;
  int y0;
  int x1;
  int y1;
};

BERM_INLINE int column_count(const ColumnRect& rect) {
  return (rect.x1 - rect.x0) * (rect.y1 - rect.y0);
}

BERM_INLINE bool has_column(const ColumnRect& rect, int x, int y) {
  return x >= rect.x0 && x < rect.x1 && y >= rect.y0 && y < rect.y1;
}

inline constexpr int max_strata = 8;
inline constexpr int max_holes = 8;

struct Layer {
  int bottom;  ///< Below the starting surface, ticks.
  Makeup makeup;
};

struct Site {
  float voxel;  ///< The edge, m.
  float voxels_per_metre;
  int depth;  ///< Of soil above bedrock, ticks.
  ColumnRect extent;
  /// The survey, shared by all worlds: m, rows from the south, NaN for no data.
  Span<const float> heights;
  int columns;
  int rows;
  /// Column x lies at x·cells_x + first_x on the survey, counted from its first cell's centre.
  double cells_x;
  double cells_y;
  double first_x;
  double first_y;
  int other_soils;
  int stratum_count;
  Layer strata[max_strata];  ///< From the top down. Soil 0 lies beneath them.
  int hole_count = 0;
  ColumnRect holes[max_holes]{};  ///< They are off the map.
};

BERM_INLINE float to_metres(const Site& site, int ticks) {
  return static_cast<float>(ticks) * (site.voxel * (1.0F / ticks_per_voxel));
}

#ifdef BERM_HAS_LANES_8
BERM_INLINE Floats8 to_metres(const Site& site, Ints8 ticks) {
  return to_float(ticks) * to_metres(site, 1);
}
#endif

BERM_INLINE int to_ticks(const Site& site, float metres) {
  return floor_to_int(fused(metres, site.voxels_per_metre * ticks_per_voxel, 0.5F));
}

BERM_INLINE float column_centre(const Site& site, int index) {
  return (static_cast<float>(index) + 0.5F) * site.voxel;
}

BERM_INLINE Float3 column_top(const Site& site, int x, int y, int height) {
  return {column_centre(site, x), column_centre(site, y), to_metres(site, height)};
}

BERM_INLINE int column_under(const Site& site, float coordinate) {
  return floor_to_int(coordinate * site.voxels_per_metre);
}

/// The two survey cells that a column lies between along one axis.
struct SurveySpan {
  int low;
  int high;
  float share;  ///< Of `high`.
};

BERM_INLINE SurveySpan survey_span(double position, int cells) {
  const double inside = clamped(position, 0.0, static_cast<double>(cells - 1));
  const int low = static_cast<int>(inside);
  return {low, smaller(low + 1, cells - 1), static_cast<float>(inside - low)};
}

/// A column's height before anything touched it. It is off the map where its own survey cell has
/// no data; beside such a cell, the others share the weight.
BERM_FN int surveyed_height(const Site& site, int x, int y) {
  if (!has_column(site.extent, x, y)) return no_ground;
  for (int hole = 0; hole < site.hole_count; ++hole) {
    if (has_column(site.holes[hole], x, y)) return no_ground;
  }
  if (site.heights.size == 1) return to_ticks(site, site.heights[0]);
  const SurveySpan u = survey_span(x * site.cells_x + site.first_x, site.columns);
  const SurveySpan v = survey_span(y * site.cells_y + site.first_y, site.rows);
  const float own = site.heights[(v.share < 0.5F ? v.low : v.high) * site.columns +
                                 (u.share < 0.5F ? u.low : u.high)];
  if (own != own) return no_ground;
  float rise = 0;
  float weights = 0;
  for (int corner = 0; corner < 4; ++corner) {
    const bool east = (corner & 1) != 0;
    const bool north = (corner & 2) != 0;
    const float height =
        site.heights[(north ? v.high : v.low) * site.columns + (east ? u.high : u.low)];
    if (height != height) continue;
    const float weight = (east ? u.share : 1 - u.share) * (north ? v.share : 1 - v.share);
    rise = fused(weight, height - own, rise);
    weights += weight;
  }
  return to_ticks(site, own + rise / weights);
}

}  // namespace berm
