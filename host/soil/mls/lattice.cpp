#include "host/soil/mls/lattice.hpp"

#include <Eigen/LU>
#include <cmath>
#include <numeric>

#include "berm/input_error.hpp"

namespace berm {
namespace {

Eigen::Array3i cell_corner(int corner) { return {corner & 1, corner >> 1 & 1, corner >> 2}; }

/// Integrates the cell's trilinear functions and their gradients, which two Gauss points along each
/// edge do exactly. Inside the block the gradients' integrals cancel, and at its faces they leave
/// the areas.
void share_out_cell(const std::array<int, 8>& cell, Lattice& lattice) {
  Eigen::Matrix<double, 3, 8> corners;
  for (int c = 0; c < 8; ++c) {
    corners.col(c) = lattice.positions[cell.at(c)];
  }
  for (int point = 0; point < 8; ++point) {
    const Eigen::Array3d at = 0.5 + (cell_corner(point).cast<double>() - 0.5) / std::sqrt(3.0);
    Eigen::Matrix<double, 8, 1> values;
    Eigen::Matrix<double, 8, 3> slopes;
    for (int c = 0; c < 8; ++c) {
      const Eigen::Array3d sign = 2 * cell_corner(c).cast<double>() - 1;
      const Eigen::Array3d factors = 0.5 + sign * (at - 0.5);
      values[c] = factors.prod();
      slopes.row(c) = sign * values[c] / factors;
    }
    const Eigen::Matrix3d jacobian = corners * slopes;
    const double volume = jacobian.determinant() / 8;
    if (!(volume > 0)) throw InputError("A cell of the solid is flat or inside out.");
    const Eigen::Matrix<double, 8, 3> gradients = slopes * jacobian.inverse();
    for (int c = 0; c < 8; ++c) {
      const int index = cell.at(c);
      lattice.volumes[index] += volume * values[c];
      lattice.areas[index] += volume * gradients.row(c).transpose();
    }
  }
}

}  // namespace

double Lattice::mean_spacing() const {
  return std::cbrt(std::reduce(volumes.begin(), volumes.end()) / static_cast<double>(cells.size()));
}

Lattice make_lattice(const Eigen::Array3i& counts,
                     const std::function<Eigen::Vector3d(const Eigen::Array3i&)>& place,
                     const std::function<bool(const Eigen::Array3i&)>& has_cell) {
  if (counts.minCoeff() < 3) {
    throw InputError("A solid needs three pseudo-particles along each edge. Make them finer.");
  }
  Lattice lattice{counts, {}, {}, {}, {}, {}, std::vector<int>(counts.prod(), Lattice::absent)};
  const Eigen::Array3i strides(1, counts.x(), counts.x() * counts.y());
  const auto node_at = [&](int k) -> Eigen::Array3i {
    return {k % counts.x(), k / counts.x() % counts.y(), k / strides.z()};
  };
  for (int k = 0; k < counts.prod(); ++k) {
    if ((node_at(k) == counts - 1).any() || (has_cell && !has_cell(node_at(k)))) continue;
    std::array<int, 8>& cell = lattice.cells.emplace_back();
    for (int c = 0; c < 8; ++c)
      lattice.indices[cell.at(c) = k + (cell_corner(c) * strides).sum()] = 0;
  }
  for (int k = 0; k < counts.prod(); ++k) {
    if (lattice.indices[k] == Lattice::absent) continue;
    lattice.indices[k] = lattice.size();
    lattice.positions.push_back(place(lattice.nodes.emplace_back(node_at(k))));
  }
  lattice.volumes.assign(lattice.size(), 0);
  lattice.areas.assign(lattice.size(), Eigen::Vector3d::Zero());
  for (std::array<int, 8>& cell : lattice.cells) {
    for (int& corner : cell) corner = lattice.indices[corner];
    share_out_cell(cell, lattice);
  }
  return lattice;
}

Lattice make_block(const Eigen::Array3i& counts, double spacing) {
  return make_lattice(counts, [&](const Eigen::Array3i& node) -> Eigen::Vector3d {
    return spacing * node.cast<double>();
  });
}

}  // namespace berm
