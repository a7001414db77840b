#include "bench/cases/relief.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "host/model/queries.hpp"

namespace berm::bench {
namespace {

double volume_beyond_start(const Survey& rise, float direction) {
  double sum = 0;
  for (const float height : rise.heights) sum += std::max(0.0F, direction * height);
  return sum * rise.cell_x * rise.cell_y;
}

}  // namespace

double Relief::at(double x, double y) const { return survey_height(rise, x, y); }
double Relief::cut_volume() const { return volume_beyond_start(rise, -1); }
double Relief::fill_volume() const { return volume_beyond_start(rise, 1); }
double Relief::peak() const { return std::ranges::max(rise.heights); }

double Relief::flank_angle(double bearing) const {
  const double top = peak();
  const double spacing = rise.cell_x / 4;
  double count = 0;
  double sum_r = 0;
  double sum_z = 0;
  double sum_rr = 0;
  double sum_rz = 0;
  for (int sample = 0; sample < 2 * std::min(rise.columns, rise.rows); ++sample) {
    const double r = sample * spacing;
    const double z = at(r * std::cos(bearing), r * std::sin(bearing));
    if (z <= 0.2 * top) break;
    if (z > 0.8 * top) continue;
    count += 1;
    sum_r += r;
    sum_z += z;
    sum_rr += r * r;
    sum_rz += r * z;
  }
  if (count < 2) return std::numeric_limits<double>::quiet_NaN();
  return std::atan((sum_r * sum_z - count * sum_rz) / (count * sum_rr - sum_r * sum_r));
}

Relief relief_of(const Batch& simulation) {
  const Model& model = simulation.model();
  SurfacePatch patch = simulation.surface(0, model.terrain.extent);
  for (std::size_t i = 0; i < patch.now.size(); ++i) patch.now[i] -= patch.start[i];
  const double size = model.terrain.resolution;
  return {{.columns = width_of(patch.columns),
           .rows = height_of(patch.columns),
           .cell_x = size,
           .cell_y = size,
           .west = model.origin.x() + patch.columns.x0 * size,
           .south = model.origin.y() + patch.columns.y0 * size,
           .heights = std::move(patch.now)}};
}

}  // namespace berm::bench
