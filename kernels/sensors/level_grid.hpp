// A level grid of points, turned about the vertical.
#pragma once

#include "kernels/sensors/fan.hpp"

namespace berm {

/// Columns follow each other along the heading, and rows to the left of it.
struct LevelGrid {
  float centre_x;
  float centre_y;
  Angle heading;
  float cell_x;
  float cell_y;
  int columns;
  int rows;
};

/// How far the middle of `count` cells is from the first, in cells.
BERM_INLINE float middle_of(int count) { return 0.5F * static_cast<float>(count - 1); }

/// The centre of a cell, at z = 0.
BERM_INLINE Float3 cell_centre(const LevelGrid& grid, int column, int row) {
  const float ahead = (static_cast<float>(column) - middle_of(grid.columns)) * grid.cell_x;
  const float left = (static_cast<float>(row) - middle_of(grid.rows)) * grid.cell_y;
  const Angle& heading = grid.heading;
  return {fused(ahead, heading.cosine, fused(-left, heading.sine, grid.centre_x)),
          fused(ahead, heading.sine, fused(left, heading.cosine, grid.centre_y)), 0};
}

/// Calls `visit(cell, height)` with the top of the sphere over each cell's centre that it covers.
template <class Visit>
BERM_INLINE void visit_cells_under(const LevelGrid& grid, const Sphere& sphere, Visit&& visit) {
  const float east = sphere.centre.x - grid.centre_x;
  const float north = sphere.centre.y - grid.centre_y;
  const Angle& heading = grid.heading;
  const float per_x = 1 / grid.cell_x;
  const float per_y = 1 / grid.cell_y;
  const float u =
      fused(east * heading.cosine + north * heading.sine, per_x, middle_of(grid.columns));
  const float v = fused(north * heading.cosine - east * heading.sine, per_y, middle_of(grid.rows));
  const float radius = sphere.radius;
  const Interval columns = indices_within(u - radius * per_x, u + radius * per_x, grid.columns);
  const Interval rows = indices_within(v - radius * per_y, v + radius * per_y, grid.rows);
  for (int row = rows.first; row < rows.end; ++row) {
    const float left = (static_cast<float>(row) - v) * grid.cell_y;
    for (int column = columns.first; column < columns.end; ++column) {
      const float ahead = (static_cast<float>(column) - u) * grid.cell_x;
      const float square = radius * radius - fused(ahead, ahead, left * left);
      if (square > 0) visit(row * grid.columns + column, sphere.centre.z + square_root(square));
    }
  }
}

}  // namespace berm
