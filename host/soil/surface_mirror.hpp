// The host's copy of one world's resting surface, kept up from the columns that the device reports.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "device/exchange.hpp"
#include "host/model/readings.hpp"
#include "host/multibody/ground.hpp"
#include "host/soil/bulk.hpp"

namespace berm {

class Archive;

struct GroundHeights {
  double surface;
  double intact;
};

class SurfaceMirror final : public Ground {
 public:
  /// Undisturbed. The model must outlive this.
  explicit SurfaceMirror(const Model& model);

  /// Allocates only to reach `tile_capacity`, which is the device's, or where that is too few.
  void apply(std::span<const ColumnChange> changes, int tile_capacity = 0);

  [[nodiscard]] GroundSample surface(double x, double y) const override;
  [[nodiscard]] GroundSample bedrock(double x, double y) const override;
  [[nodiscard]] double spacing() const override { return view_.site.voxel; }
  [[nodiscard]] double ceiling(double x0, double y0, double x1, double y1,
                               bool bedrock) const override;
  [[nodiscard]] double strength(const Vector3& point, const Vector3& normal,
                                double size) const override;

  [[nodiscard]] GroundPoint point_under(const Vector3& point) const;
  /// Of the surface, or of the top of the packed soil. -infinity off the map.
  [[nodiscard]] double height(const Vector3& point) const;
  [[nodiscard]] double intact_height(const Vector3& point) const;
  /// Both, for little more than the cost of one.
  [[nodiscard]] GroundHeights heights(const Vector3& point) const;
  [[nodiscard]] int column_height(int x, int y) const { return height_of(view_, x, y); }

  /// The soil under a point: `packed` of it the packed soil and the rest the loose.
  [[nodiscard]] SoilState soil_at(const Vector3& point, double packed) const;
  /// The soil under a point, down to `depth`.
  [[nodiscard]] SoilState soil_within(const Vector3& point, double depth) const;

  [[nodiscard]] ColumnRange disturbed() const { return disturbed_; }
  [[nodiscard]] SurfacePatch patch(const ColumnRange& columns) const;

  /// Reads into an undisturbed mirror.
  void transfer(Archive& archive);

 private:
  void make_room(int tiles);
  [[nodiscard]] Column column_under(const Vector3& point) const;

  const Model* model_;
  // On the heap, so that `view_` holds when this is moved.
  std::unique_ptr<TileTable> table_;
  std::vector<Tile> tiles_;
  std::vector<int> buckets_;
  std::vector<int> tops_;  ///< For each tile, a height that none of its changed columns is above.
  Surface view_;
  ColumnRange disturbed_;
};

/// The columns on the map that lie under a box, with `margin` round it.
ColumnRect columns_under(const Terrain& terrain, const Eigen::AlignedBox3d& box, double margin);

}  // namespace berm
