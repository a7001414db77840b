#include "host/multibody/partition.hpp"

#include <algorithm>
#include <cmath>

namespace berm::multibody {

Partition Partition::of(Eigen::MatrixXd scaled, const Eigen::VectorXd& eagerness) {
  Partition found;
  while (scaled.size() > 0) {
    int row = 0;
    int column = 0;
    const auto sizes = scaled.array().abs();
    const double best =
        ((sizes > least_pivot).select(sizes, 0).rowwise() * eagerness.transpose().array())
            .maxCoeff(&row, &column);
    if (!(best > 0)) break;
    found.rows.push_back(row);
    found.dependent.push_back(column);
    const Eigen::VectorXd multiples = scaled.col(column) / scaled(row, column);
    const Eigen::RowVectorXd pivots = scaled.row(row);
    scaled.noalias() -= multiples * pivots;
    scaled.col(column).setZero();
  }
  for (int column = 0; column < scaled.cols(); ++column) {
    if (std::ranges::count(found.dependent, column) == 0) found.independent.push_back(column);
  }
  return found;
}

}  // namespace berm::multibody
