// Reads heights with the kernels' own functions, so that host and device agree on the ground.
#include "host/soil/surface_mirror.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "host/model/archive.hpp"
#include "host/model/queries.hpp"
#include "host/soil/earth_pressure.hpp"
#include "host/soil/site.hpp"

namespace berm {
namespace {

GroundSample sample_of(const GroundPoint& ground, double lowered) {
  return {ground.exists, ground.height - lowered,
          Vector3(-ground.slope_x, -ground.slope_y, 1).normalized()};
}

/// A point (u, v) beyond the centre of column (west, south).
struct GridPoint {
  int west;
  int south;
  float u;
  float v;
};

/// As `floor_to_int`, which without SSE 4.1 is slow.
inline int rounded_down(float a) {
  const float held = clamped(a, -1e9F, 1e9F);
  const auto whole = static_cast<int>(held);
  return whole - (static_cast<float>(whole) > held ? 1 : 0);
}

inline GridPoint grid_point(const Site& site, double x, double y) {
  const float grid_x = static_cast<float>(x * site.voxels_per_metre - 0.5);
  const float grid_y = static_cast<float>(y * site.voxels_per_metre - 0.5);
  const int west = rounded_down(grid_x);
  const int south = rounded_down(grid_y);
  return {west, south, grid_x - static_cast<float>(west), grid_y - static_cast<float>(south)};
}

/// As `between`, without its fused products, which are calls to the library here.
inline GroundPoint blend(const Site& site, const GridPoint& at, const float* h) {
  const float south_side = h[0] + (h[1] - h[0]) * at.u;
  const float rise_y = h[2] + (h[3] - h[2]) * at.u - south_side;
  const float rise_x = (h[1] - h[0]) + ((h[3] - h[2]) - (h[1] - h[0])) * at.v;
  return {true, south_side + rise_y * at.v, rise_x * site.voxels_per_metre,
          rise_y * site.voxels_per_metre};
}

template <int Column::*Field>
[[gnu::always_inline]] inline GroundPoint ground_under(const Surface& surface, double x, double y) {
  const GridPoint at = grid_point(surface.site, x, y);
  float heights[4];
  if (!corner_heights<Field>(surface, at.west, at.south, at.u, at.v, heights)) return {};
  return blend(surface.site, at, heights);
}

double height_or_void(const GroundPoint& ground) {
  return ground.exists ? ground.height : -std::numeric_limits<double>::infinity();
}

SoilState state_of(const Column& column, double packed) {
  SoilState state{.firmness = packed * column.firmness};
  const Makeup loose = top_makeup(column);
  for (int i = 1; i < max_soils; ++i) {
    state.shares[i] = (packed * column.packed.others[i - 1] + (1 - packed) * loose.others[i - 1]) /
                      bank_mass_per_tick;
    state.shares[0] -= state.shares[i];
  }
  return state;
}

/// The highest survey cell that bears on the columns of `rect`, its far sides included.
double survey_ceiling(const Site& site, const ColumnRect& rect) {
  constexpr int most_cells = 4096;  // Past this, looking takes longer than it could save.
  const int west = survey_span(rect.x0 * site.cells_x + site.first_x, site.columns).low;
  const int east = survey_span(rect.x1 * site.cells_x + site.first_x, site.columns).high;
  const int south = survey_span(rect.y0 * site.cells_y + site.first_y, site.rows).low;
  const int north = survey_span(rect.y1 * site.cells_y + site.first_y, site.rows).high;
  if ((east - west + 1.0) * (north - south + 1.0) > most_cells) return unlimited;
  float highest = -std::numeric_limits<float>::infinity();
  for (int row = south; row <= north; ++row) {
    for (int column = west; column <= east; ++column) {
      highest = std::max(highest, site.heights[row * site.columns + column]);  // NaN loses.
    }
  }
  return highest;
}

}  // namespace

SurfaceMirror::SurfaceMirror(const Model& model)
    : model_(&model),
      table_(std::make_unique<TileTable>()),
      view_{make_site(model.terrain, soil_count(model)), {table_.get(), 1}, {}, {}} {}

void SurfaceMirror::make_room(int tiles) {
  if (tiles <= view_.tiles.size) return;
  tiles_.resize(tiles);
  tops_.resize(tiles, no_ground);
  buckets_.resize(bucket_count(tiles));
  view_.tiles = {tiles_.data(), tiles};
  view_.buckets = {buckets_.data(), bucket_count(tiles)};
}

void SurfaceMirror::apply(std::span<const ColumnChange> changes, int tile_capacity) {
  make_room(tile_capacity);
  const Surface& surface = view_;
  for (const ColumnChange& change : changes) {
    if (table_->count == 0) disturbed_ = {change.x, change.y, change.x, change.y};
    if (find_tile(surface, change.x, change.y) == none) {
      if (table_->count == surface.tiles.size) make_room(2 * table_->count + 1);
      const int tile = add_tile(surface, change.x, change.y);
      for (int place = 0; place < columns_per_tile; ++place) {
        const ColumnAt fresh = column_at(surface, tile * columns_per_tile + place);
        column_of(surface, fresh) = undisturbed_column(view_.site, fresh.x, fresh.y);
      }
    }
    const ColumnAt at = column_at(surface, change.x, change.y);
    column_of(surface, at) = change.column;
    int& top = tops_[at.index / columns_per_tile];
    top = std::max(top, change.column.height);
    disturbed_ = {std::min(disturbed_.x0, change.x), std::min(disturbed_.y0, change.y),
                  std::max(disturbed_.x1, change.x + 1), std::max(disturbed_.y1, change.y + 1)};
  }
}

GroundSample SurfaceMirror::surface(double x, double y) const {
  return sample_of(ground_under<&Column::height>(view_, x, y), 0);
}

GroundSample SurfaceMirror::bedrock(double x, double y) const {
  return sample_of(ground_under<&Column::start>(view_, x, y),
                   to_metres(view_.site, view_.site.depth));
}

double SurfaceMirror::ceiling(double x0, double y0, double x1, double y1, bool bedrock) const {
  const Site& site = view_.site;
  const auto column = [&](double coordinate, int more) {
    return berm::column_under(site, static_cast<float>(coordinate)) + more;
  };
  // The surface leans on the next column.
  const ColumnRect rect{column(x0, -1), column(y0, -1), column(x1, 1), column(y1, 1)};
  const double surveyed = survey_ceiling(site, rect) + site.voxel / 1000;
  if (bedrock) return surveyed - to_metres(site, site.depth);
  int top = no_ground;
  const int last_x = std::min(rect.x1, disturbed_.x1 - 1) >> tile_bits;
  const int last_y = std::min(rect.y1, disturbed_.y1 - 1) >> tile_bits;
  for (int y = std::max(rect.y0, disturbed_.y0) >> tile_bits; y <= last_y; ++y) {
    for (int x = std::max(rect.x0, disturbed_.x0) >> tile_bits; x <= last_x; ++x) {
      const int tile = find_tile(view_, x * tile_edge, y * tile_edge);
      if (tile != none) top = std::max(top, tops_[tile]);
    }
  }
  return std::max<double>(surveyed, to_metres(site, top + 1));
}

double SurfaceMirror::strength(const Vector3& point, const Vector3& normal, double size) const {
  const Bulk soil = bulk_of(*model_, soil_within(point, size / 2));
  return size * size * yield_pressure(soil, {size / 2, size, normal.z()});
}

GroundPoint SurfaceMirror::point_under(const Vector3& point) const {
  return ground_under<&Column::height>(view_, point.x(), point.y());
}

Column SurfaceMirror::column_under(const Vector3& point) const {
  return read_column(view_, berm::column_under(view_.site, static_cast<float>(point.x())),
                     berm::column_under(view_.site, static_cast<float>(point.y())));
}

SoilState SurfaceMirror::soil_at(const Vector3& point, double packed) const {
  return state_of(column_under(point), packed);
}

SoilState SurfaceMirror::soil_within(const Vector3& point, double depth) const {
  const Column column = column_under(point);
  const double loose = to_metres(view_.site, column.height - column.intact);
  return state_of(column, loose < depth ? 1 - loose / depth : 0);
}

double SurfaceMirror::height(const Vector3& point) const {
  return height_or_void(ground_under<&Column::height>(view_, point.x(), point.y()));
}

double SurfaceMirror::intact_height(const Vector3& point) const {
  return height_or_void(ground_under<&Column::intact>(view_, point.x(), point.y()));
}

GroundHeights SurfaceMirror::heights(const Vector3& point) const {
  const GridPoint at = grid_point(view_.site, point.x(), point.y());
  const auto height_from = [&](const std::array<int, 4>& ticks) {
    std::array<float, 4> metres;
    for (int i = 0; i < 4; ++i) metres[i] = to_metres(view_.site, ticks[i]);
    return blend(view_.site, at, metres.data()).height;
  };
  // The four columns lie in one tile or in up to four, and each is searched for once.
  const bool two_across = (at.west + 1) % tile_edge == 0;
  const bool two_up = (at.south + 1) % tile_edge == 0;
  std::array<int, 4> tiles;
  tiles[0] = find_tile(view_, at.west, at.south);
  tiles[1] = two_across ? find_tile(view_, at.west + 1, at.south) : tiles[0];
  tiles[2] = two_up ? find_tile(view_, at.west, at.south + 1) : tiles[0];
  tiles[3] =
      two_across && two_up ? find_tile(view_, at.west + 1, at.south + 1) : tiles[two_up ? 2 : 1];
  std::array<int, 4> top;
  std::array<int, 4> intact;
  BERM_UNROLL
  for (int i = 0; i < 4; ++i) {
    const int x = at.west + i % 2;
    const int y = at.south + i / 2;
    top[i] = height_in<&Column::height>(view_, tiles[i], x, y);
    intact[i] = tiles[i] == none ? top[i] : height_in<&Column::intact>(view_, tiles[i], x, y);
  }
  if (std::ranges::min(top) == no_ground) return {height(point), intact_height(point)};
  return {height_from(top), height_from(intact)};
}

SurfacePatch SurfaceMirror::patch(const ColumnRange& columns) const {
  const auto metres = [&](int ticks) {
    return ticks == no_ground ? std::numeric_limits<float>::quiet_NaN()
                              : to_metres(view_.site, ticks);
  };
  SurfacePatch patch{columns, {}, {}};
  for (int y = columns.y0; y < columns.y1; ++y) {
    for (int x = columns.x0; x < columns.x1; ++x) {
      patch.start.push_back(metres(height_of<&Column::start>(view_, x, y)));
      patch.now.push_back(metres(column_height(x, y)));
    }
  }
  return patch;
}

void SurfaceMirror::transfer(Archive& archive) {
  const auto count = static_cast<int>(archive.length(table_->count, sizeof(Tile::columns)));
  make_room(count);
  for (int index = 0; index < count; ++index) {
    Tile& tile = tiles_[index];
    archive(tile.x, tile.y, tops_[index]);
    archive.bytes(tile.columns, sizeof(tile.columns));
    if (!archive.reading()) continue;
    constexpr int farthest = 1 << 24;  // Far past any map, and short of overflow.
    if (std::min(tile.x, tile.y) < -farthest || std::max(tile.x, tile.y) > farthest)
      Archive::refuse();
    add_tile(view_, tile.x * tile_edge, tile.y * tile_edge);
  }
  archive(disturbed_.x0, disturbed_.y0, disturbed_.x1, disturbed_.y1);
}

ColumnRect columns_under(const Terrain& terrain, const Eigen::AlignedBox3d& box, double margin) {
  const ColumnRange& extent = terrain.extent;
  const double voxel = terrain.resolution;
  const auto column = [&](double coordinate, int low, int high) {
    return static_cast<int>(std::clamp<double>(std::floor(coordinate / voxel), low, high));
  };
  return {column(box.min().x() - margin, extent.x0, extent.x1),
          column(box.min().y() - margin, extent.y0, extent.y1),
          column(box.max().x() + margin + voxel, extent.x0, extent.x1),
          column(box.max().y() + margin + voxel, extent.y0, extent.y1)};
}

}  // namespace berm
