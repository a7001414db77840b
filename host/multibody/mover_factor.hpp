// Solves the equations of one active set through the movers' velocities.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "host/multibody/elimination.hpp"
#include "host/multibody/problem.hpp"
#include "host/multibody/six.hpp"
#include "host/multibody/sparse_factor.hpp"

namespace berm::multibody {

/// The inverse of a row's compliance, but at most 10¹¹ over its own mobility. That leaves a mass
/// five digits beside the stiffest row, and one refinement makes up the rest.
inline double stiffness_of(double mobility, double compliance) {
  constexpr double least_share = 1e-11;
  return 1 / std::max(compliance, least_share * (mobility + std::numeric_limits<float>::min()));
}

inline double mobility_of(const Problem& problem, const Block& block, const Row& row) {
  double own = 0;
  problem.visit_reach(block, row, [&](int mover, const Vector6& jacobian) {
    own += problem.movers[mover].mobility(jacobian);
  });
  return own;
}

/// Factors M + Gᵀ Σ⁻¹ G as L Lᵀ, in blocks of six. Its size does not grow with the rows, so it
/// suits a chain, whose links each have many. The equations follow the problem's blocks, and have
/// no drag.
class MoverFactor {
 public:
  explicit MoverFactor(const Capacity& capacity);

  /// `added` is empty, or has a further mass for each mover, about its centre.
  void factor(const Problem& problem, const Equations& equations,
              std::span<const Matrix6> added = {});

  /// Turns the wanted changes of slack into the impulses that cause them.
  void solve(const Problem& problem, const Equations& equations, std::span<double> values);

  /// The velocities of some movers for a unit of impulse at each: six rows and columns a mover.
  [[nodiscard]] Eigen::MatrixXd mobility(std::span<const int> movers);

 private:
  /// Six columns of L⁻¹ at one rank, transposed.
  struct Stop {
    int rank;
    Matrix6 values;
  };

  void lay_out(const Problem& problem, std::span<const Matrix6> added);
  void add_block(const Problem& problem, const Equations& equations, int index);
  /// The block whose rows are those of the rank `late`, which is no earlier than the other.
  Matrix6& block_at(int late, int early);
  void eliminate(int rank);
  void spread_pulls(const Problem& problem, const Equations& equations,
                    std::span<const double> values);
  void divide_by_factors();
  void take_speeds(const Problem& problem, const Equations& equations,
                   std::span<double> values) const;
  void add_path(int mover);

  Elimination order_;
  std::vector<int> ranks_;  ///< Of the movers.
  /// Each rank's own block, with the inverses on its diagonal, and then one for each later rank.
  std::vector<Matrix6> blocks_;
  std::vector<int> starts_;
  std::vector<double> stiffnesses_;  ///< Of the equations.
  std::vector<Vector6> velocities_;  ///< By rank.
  std::vector<Matrix6> halves_;      ///< By rank, and zero between paths.
  std::vector<Stop> stops_;          ///< The paths from some movers to the root, end to end.
};

}  // namespace berm::multibody
