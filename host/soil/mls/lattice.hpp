// The pseudo-particles of a meshfree solid, at the corners of a block of cells.
#pragma once

#include <Eigen/Core>
#include <array>
#include <functional>
#include <vector>

namespace berm {

/// Particles lie on the faces too, with their share of the volume, so loads meet the true surface.
/// They are numbered along x, then y, then z.
struct Lattice {
  static constexpr int absent = -1;

  Eigen::Array3i counts;  ///< Of nodes along each edge; at least 3.
  std::vector<Eigen::Array3i> nodes;
  std::vector<Eigen::Vector3d> positions;
  std::vector<double> volumes;
  std::vector<Eigen::Vector3d> areas;     ///< Shares of the surface, times the outward normal.
  std::vector<std::array<int, 8>> cells;  ///< Their corners, in the same order.
  std::vector<int> indices;               ///< Of every node's particle.

  [[nodiscard]] int size() const { return static_cast<int>(nodes.size()); }
  /// `absent` outside the block, and where no cell is.
  [[nodiscard]] int index_of(const Eigen::Array3i& node) const {
    if ((node < 0).any() || (node >= counts).any()) return absent;
    return indices[(node.z() * counts.y() + node.y()) * counts.x() + node.x()];
  }
  [[nodiscard]] const Eigen::Array3i& node_of(int index) const { return nodes[index]; }
  [[nodiscard]] double mean_spacing() const;
};

/// `place` says where each node is, and may bend the block. `has_cell` may leave out cells, by
/// their first corners. Throws InputError.
Lattice make_lattice(const Eigen::Array3i& counts,
                     const std::function<Eigen::Vector3d(const Eigen::Array3i&)>& place,
                     const std::function<bool(const Eigen::Array3i&)>& has_cell = {});

/// From the origin, with the particles `spacing` apart.
Lattice make_block(const Eigen::Array3i& counts, double spacing);

}  // namespace berm
