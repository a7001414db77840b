// Reads the ground of a scene, and picks the origin of the local coordinates.
#pragma once

#include <filesystem>
#include <optional>

#include "berm/input_error.hpp"
#include "host/io/raster/height_map.hpp"
#include "host/io/scene/entry.hpp"
#include "host/model/model.hpp"

namespace berm {

inline constexpr Allowed any_resolution{1e-3, 10, "m"};
// The device holds column indices and heights in fixed point.
inline constexpr double most_columns = 1 << 22;
inline constexpr double most_layers = 100'000;
inline constexpr double most_survey_cells = 1 << 28;  // A gibibyte of heights.

/// Runs a reader whose errors follow the name of the file that `entry` gives.
template <class Action>
auto naming_the_file(const Entry& entry, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    entry.refuse(entry.text() + " " + error.what());
  }
}

/// From a table's `cell_size` and `height_range`.
ImageScale read_image_scale(const Entry& table);
/// The cells under `area`, and one more on each side for interpolation.
ColumnRange cells_under(const Eigen::AlignedBox2d& area, const RasterGrid& grid);

/// The origin is the corner of a column, as near to `focus` as the map allows, or else to the
/// map's centre. The path of a height map or a volume starts from `folder`. A volume also gives
/// the model its soils and strata.
void read_site(const Entry& scene, const std::filesystem::path& folder,
               const std::optional<Vector3>& focus, Model& model);

}  // namespace berm
