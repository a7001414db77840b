// Splits a machine's coordinates into independent ones, and those that its loops make follow.
#pragma once

#include <Eigen/Core>
#include <vector>

namespace berm::multibody {

struct Partition {
  /// A scaled pivot under this is round-off, and its row repeats others: as three of each planar
  /// loop's five do.
  static constexpr double least_pivot = 1e-8;

  /// By Gauss's elimination, with the greatest pivot each time. That keeps clear of the poses in
  /// which one choice is singular. `scaled` is the constraints' Jacobian without units, and a
  /// column's pivots count `eagerness` times.
  static Partition of(Eigen::MatrixXd scaled, const Eigen::VectorXd& eagerness);

  std::vector<int> rows;  ///< One for each dependent coordinate.
  std::vector<int> dependent;
  std::vector<int> independent;
};

}  // namespace berm::multibody
