#include "host/io/scene/sensor_targets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/io/raster/height_map.hpp"
#include "host/io/scene/memo.hpp"
#include "host/io/scene/site.hpp"
#include "host/io/scene/values.hpp"
#include "host/model/queries.hpp"

namespace berm {
namespace {

/// More could overflow the device's sums.
constexpr double most_target_columns = 1 << 22;

std::string corners_text(const Eigen::AlignedBox2d& area) {
  return fmt::format("[[{:.3f}, {:.3f}], [{:.3f}, {:.3f}]]", area.min().x(), area.min().y(),
                     area.max().x(), area.max().y());
}

/// In the scene's coordinates.
Eigen::AlignedBox2d simulated_area(const Model& model) {
  const ColumnRange& map = model.terrain.extent;
  const double voxel = model.terrain.resolution;
  return {model.origin.head<2>() + voxel * Eigen::Vector2d(map.x0, map.y0),
          model.origin.head<2>() + voxel * Eigen::Vector2d(map.x1, map.y1)};
}

bool covers_within(const Eigen::AlignedBox2d& area, const Eigen::AlignedBox2d& part, double slack) {
  return (area.min() - part.min()).maxCoeff() <= slack &&
         (part.max() - area.max()).maxCoeff() <= slack;
}

/// In the scene's coordinates. Without a `region`, it is the whole map.
Eigen::AlignedBox2d read_target_region(const Entry& table, const Model& model) {
  const Eigen::AlignedBox2d map = simulated_area(model);
  const double voxel = model.terrain.resolution;
  const Entry* entry = table.find("region");
  const Entry& blamed = entry != nullptr ? *entry : table;
  Eigen::AlignedBox2d region = map;
  if (entry != nullptr) {
    region.setEmpty();
    for (const Entry& corner : entry->items(2, "[[x0, y0], [x1, y1]]")) {
      const std::vector<Entry>& at = corner.items(2, "[x, y]");
      region.extend(Eigen::Vector2d{at[0].number(any_coordinate), at[1].number(any_coordinate)});
    }
  }
  // The map is whole columns, so it may end up to one short of the size that the scene gives it.
  if (!covers_within(map, region, voxel)) {
    blamed.refuse(fmt::format("it reaches outside the map. Keep it within {}.", corners_text(map)));
  }
  region.clamp(map);
  if (region.sizes().minCoeff() < any_length.low) {
    blamed.refuse("it has no area on the map. Give two opposite corners, as [[x0, y0], [x1, y1]].");
  }
  const double columns = (region.sizes().array() / voxel + 1).prod();
  if (columns > most_target_columns) {
    blamed.refuse(
        fmt::format("it covers {:.0f} columns, and the limit is {:.0f}. Give a smaller region.",
                    columns, most_target_columns));
  }
  return region;
}

TargetRaster load_target_raster(const Entry& entry, const std::filesystem::path& file,
                                const ImageScale& scale, const Eigen::AlignedBox2d& area) {
  const auto map = naming_the_file(entry, [&] { return open_height_map(file, scale); });
  const RasterGrid& grid = map->grid();
  const ColumnRange cells = cells_under(area, grid);
  if (column_count(cells) == 0) {
    entry.refuse(
        fmt::format("it lies off the map, which is {}. Give a file in the same coordinates.",
                    corners_text(area)));
  }
  if (static_cast<double>(column_count(cells)) > most_survey_cells) {
    entry.refuse(
        fmt::format("{} by {} cells are more than the {:.0f} allowed. Give a coarser file.",
                    width_of(cells), height_of(cells), most_survey_cells));
  }
  TargetRaster raster{{.columns = width_of(cells),
                       .rows = height_of(cells),
                       .cell_x = grid.cell_x,
                       .cell_y = grid.cell_y,
                       .west = grid.west + cells.x0 * grid.cell_x,
                       .south = grid.south + cells.y0 * grid.cell_y,
                       .heights = naming_the_file(entry, [&] { return map->read(cells); })}};
  Heights& heights = raster.survey.heights;
  const float* known = std::ranges::find_if(heights, [](float z) { return std::isfinite(z); });
  if (known == heights.end()) {
    entry.refuse("every cell on the map is no-data. Give a file that has heights there.");
  }
  raster.datum = std::round(*known);
  heights.lower_by(raster.datum);
  for (const float height : heights) {
    raster.low = std::min(raster.low, raster.datum + height);
    raster.high = std::max(raster.high, raster.datum + height);
  }
  return raster;
}

/// Every episode reads its scene again, and all share what the first has loaded.
std::shared_ptr<const TargetRaster> shared_target_raster(const Entry& table, const Entry& entry,
                                                         const std::filesystem::path& file,
                                                         const Eigen::AlignedBox2d& area) {
  const ImageScale scale = read_image_scale(table);
  Digest key = memo_key("target").text(file.native()).text(corners_text(area));
  for (const auto& pair : {scale.cell_size, scale.height_range}) {
    key.number(pair ? pair->first : 0).number(pair ? pair->second : 0);
  }
  return reused(key, [&] {
    return std::make_shared<const TargetRaster>(load_target_raster(entry, file, scale, area));
  });
}

void check_target_raster(const Entry& entry, const TargetRaster& raster,
                         const Eigen::AlignedBox2d& region, const Model& model) {
  const Survey& grid = raster.survey;
  const Eigen::Vector2d corner(grid.west, grid.south);
  const Eigen::AlignedBox2d covered(
      corner, corner + Eigen::Vector2d(grid.columns * grid.cell_x, grid.rows * grid.cell_y));
  if (!covers_within(covered, region, model.terrain.resolution / 2)) {
    entry.refuse(fmt::format("on the map it covers only {}. Give the sensor a region within that.",
                             corners_text(covered.intersection(simulated_area(model)))));
  }
  const double level = model.origin.z();
  if (std::max(raster.high - level, level - raster.low) >
      most_layers * model.terrain.resolution / 2) {
    entry.refuse(fmt::format(
        "its heights run from {:g} to {:g} m, and the ground is near {:g} m. Declare its no-data "
        "value, or give it the terrain's datum.",
        raster.low, raster.high, level));
  }
}

/// The one of `height`, `depth` and `height_map` that the table has.
const Entry& find_target(const Entry& table) {
  const Entry* found = nullptr;
  for (const char* key : {"height", "depth", "height_map"}) {
    const Entry* entry = table.find(key);
    if (entry == nullptr) continue;
    if (found != nullptr) {
      entry->refuse(fmt::format("{} gives the target already. Remove one of them.", found->key));
    }
    found = entry;
  }
  if (found == nullptr) {
    table.refuse("it has no target. Add height = 0.0, depth = 0.5 or height_map = \"design.tif\".");
  }
  const auto only_with = [&](const char* key, const char* owner) {
    if (table.find(key) == nullptr || found->key == owner) return;
    table.find(key)->refuse(
        fmt::format("it goes with {}, and not {}. Remove it.", owner, found->key));
  };
  only_with("slope_deg", "height");
  only_with("cell_size", "height_map");
  only_with("height_range", "height_map");
  return *found;
}

}  // namespace

CutFillSensor read_target(const Entry& table, const std::filesystem::path& folder,
                          const Model& model) {
  const Entry& entry = find_target(table);
  const Eigen::AlignedBox2d region = read_target_region(table, model);
  CutFillSensor target{region.translated(-model.origin.head<2>())};
  const double reach = most_layers * model.terrain.resolution;
  const double level = model.origin.z();
  if (entry.key == "height") {
    target.height = entry.number({level - reach, level + reach, "m"}) - level;
  } else if (entry.key == "depth") {
    target.follows_survey = true;
    target.height = -entry.number({-reach, reach, "m"});
  } else {
    target.raster =
        shared_target_raster(table, entry, local_file(entry, folder), simulated_area(model));
    check_target_raster(entry, *target.raster, region, model);
    target.height = target.raster->datum - level;
  }
  if (const Entry* slope = table.find("slope_deg")) {
    constexpr Allowed any_slope{-80, 80, "degrees"};
    const std::vector<Entry>& angles = slope->items(2, "[x, y]");
    target.gradient_x = std::tan(angles[0].number(any_slope) * one_degree);
    target.gradient_y = std::tan(angles[1].number(any_slope) * one_degree);
  }
  return target;
}

}  // namespace berm
