#include "host/multibody/mover_factor.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

namespace berm::multibody {
namespace {

/// Divides by Lᵀ from the right. An inverse would lose the masses among the stiffnesses.
inline void substitute(const Matrix6& lower, Matrix6& rows) {
  Six columns[6];
#pragma GCC unroll 6
  for (int column = 0; column < 6; ++column) {
    Six& sum = columns[column] = Six(rows, column);
#pragma GCC unroll 6
    for (int before = 0; before < column; ++before)
      sum.subtract(columns[before], lower(column, before));
    sum.scale(lower(column, column));
    sum.put(rows, column);
  }
}

/// into −= a bᵀ
inline void subtract_product(const Matrix6& a, const Matrix6& b, Matrix6& into) {
  Six sums[6];
#pragma GCC unroll 6
  for (int column = 0; column < 6; ++column) sums[column] = Six(into, column);
#pragma GCC unroll 1
  for (int k = 0; k < 6; ++k) {
    const Six own(a, k);
#pragma GCC unroll 6
    for (int column = 0; column < 6; ++column) sums[column].subtract(own, b(column, k));
  }
#pragma GCC unroll 6
  for (int column = 0; column < 6; ++column) sums[column].put(into, column);
}

/// For a caller that is compiled only once.
BERM_ALSO_FOR_AVX2 void subtract_one_product(const Matrix6& a, const Matrix6& b, Matrix6& into) {
  subtract_product(a, b, into);
}

/// Replaces the lower triangle by L, with the inverses on the diagonal.
inline void factor_block(Matrix6& lower) {
#pragma GCC unroll 6
  for (int column = 0; column < 6; ++column) {
    double values[6];
#pragma GCC unroll 6
    for (int row = column; row < 6; ++row) {
      values[row] = lower(row, column);
#pragma GCC unroll 6
      for (int before = 0; before < column; ++before)
        values[row] -= lower(row, before) * lower(column, before);
    }
    const double inverse = lower(column, column) = 1 / std::sqrt(values[column]);
#pragma GCC unroll 6
    for (int row = column + 1; row < 6; ++row) lower(row, column) = values[row] * inverse;
  }
}

}  // namespace

MoverFactor::MoverFactor(const Capacity& capacity) : order_(capacity, Elimination::Nodes::movers) {
  constexpr std::size_t reserved_blocks = 8;  // For each mover; a chain takes about five.
  ranks_.reserve(capacity.movers);
  blocks_.reserve(reserved_blocks * capacity.movers);
  starts_.reserve(capacity.movers + 1);
  stiffnesses_.reserve(capacity.rows);
  velocities_.reserve(capacity.movers);
}

void MoverFactor::lay_out(const Problem& problem, std::span<const Matrix6> added) {
  order_.update(problem);
  ranks_.resize(order_.size());
  starts_.assign(1, 0);
  for (int rank = 0; rank < order_.size(); ++rank) {
    ranks_[order_.node(rank)] = rank;
    starts_.push_back(starts_.back() + 1 + static_cast<int>(order_.later(rank).size()));
  }
  blocks_.assign(starts_.back(), Matrix6::Zero());
  for (int index = 0; index < order_.size(); ++index) {
    const Mover& mover = problem.movers[index];
    Matrix6& mass = blocks_[starts_[ranks_[index]]];
    mass.setIdentity();
    // No row reaches a mover that cannot turn, unless with friction.
    if (!mover.dynamic() || mover.inverse_inertia.isZero(0)) continue;
    mass.diagonal().head<3>().setConstant(1 / mover.inverse_mass);
    mass.bottomRightCorner<3, 3>() = mover.inverse_inertia.inverse();
    if (!added.empty()) mass += added[index];
  }
}

Matrix6& MoverFactor::block_at(int late, int early) {
  int place = 0;
  if (late != early) {
    while (order_.later(early)[place++] != late) {
    }
  }
  return blocks_[starts_[early] + place];
}

BERM_ALSO_FOR_AVX2 void MoverFactor::add_block(const Problem& problem, const Equations& equations,
                                               int index) {
  const Block& block = problem.blocks[index];
  const int first = equations.starts[index];
  const int end = equations.starts[index + 1];
  if (first == end) return;
  const auto row_of = [&](int at) -> const Row& { return problem.rows[equations.list[at].row]; };
  if (block.term_count > 0) {
    problem.visit_reach(block, row_of(first), [&](int a, const Vector6& on_a) {
      problem.visit_reach(block, row_of(first), [&](int b, const Vector6& on_b) {
        if (ranks_[a] < ranks_[b]) return;
        block_at(ranks_[a], ranks_[b]) += stiffnesses_[first] * on_a * on_b.transpose();
      });
    });
    return;
  }
  const int late = ranks_[block.movers[1]] > ranks_[block.movers[0]] ? 1 : 0;
  for (const auto& [a, b] : {std::pair(0, 0), std::pair(late, 1 - late), std::pair(1, 1)}) {
    if (!problem.movers[block.movers[a]].dynamic() || !problem.movers[block.movers[b]].dynamic()) {
      continue;
    }
    Matrix6& into = block_at(ranks_[block.movers[a]], ranks_[block.movers[b]]);
    Six sums[6];
#pragma GCC unroll 6
    for (int column = 0; column < 6; ++column) sums[column] = Six(into, column);
    for (int at = first; at < end; ++at) {
      Six pull(row_of(at).jacobian[a]);
      pull.scale(stiffnesses_[at]);
      const Vector6& other = row_of(at).jacobian[b];
#pragma GCC unroll 6
      for (int column = 0; column < 6; ++column) sums[column].add(pull, other[column]);
    }
#pragma GCC unroll 6
    for (int column = 0; column < 6; ++column) sums[column].put(into, column);
  }
}

BERM_ALSO_FOR_AVX2 void MoverFactor::eliminate(int rank) {
  Matrix6* own = &blocks_[starts_[rank]];
  factor_block(own[0]);
  const std::span<const int> later = order_.later(rank);
  for (int j = 0; j < std::ssize(later); ++j) substitute(own[0], own[1 + j]);
  for (int j = 0; j < std::ssize(later); ++j) {
    Matrix6* target = &blocks_[starts_[later[j]]];
    subtract_product(own[1 + j], own[1 + j], target[0]);
    const std::span<const int> beyond = order_.later(later[j]);
    for (int i = j + 1, place = 0; i < std::ssize(later); ++i) {
      while (beyond[place] != later[i]) ++place;
      subtract_product(own[1 + i], own[1 + j], target[1 + place]);
    }
  }
}

void MoverFactor::factor(const Problem& problem, const Equations& equations,
                         std::span<const Matrix6> added) {
  lay_out(problem, added);
  stiffnesses_.resize(equations.list.size());
  std::ranges::transform(equations.list, stiffnesses_.begin(), [](const Equation& equation) {
    return stiffness_of(equation.mobility, equation.compliance);
  });
  for (int index = 0; index < std::ssize(problem.blocks); ++index) {
    add_block(problem, equations, index);
  }
  for (int rank = 0; rank < order_.size(); ++rank) eliminate(rank);
}

/// Adds Gᵀ Σ⁻¹ times the values to the velocities. Those of movers that are not dynamic stay zero.
BERM_ALSO_FOR_AVX2 void MoverFactor::spread_pulls(const Problem& problem,
                                                  const Equations& equations,
                                                  std::span<const double> values) {
  for (int index = 0; index < std::ssize(problem.blocks); ++index) {
    const int first = equations.starts[index];
    const int end = equations.starts[index + 1];
    if (first == end) continue;
    const Block& block = problem.blocks[index];
    Six sums[2];
    for (int at = first; at < end; ++at) {
      const Row& row = problem.rows[equations.list[at].row];
      const double pull = stiffnesses_[at] * values[at];
      for (int side = 0; side < 2; ++side) sums[side].add(Six(row.jacobian[side]), pull);
    }
    const auto add = [&](int mover, const Six& push, double times) {
      if (!problem.movers[mover].dynamic()) return;
      Six velocity(velocities_[ranks_[mover]]);
      velocity.add(push, times);
      velocity.put(velocities_[ranks_[mover]]);
    };
    for (int side = 0; side < 2; ++side) add(block.movers[side], sums[side], 1);
    for (const Term& term : problem.terms_of(block)) {
      add(term.mover, Six(term.jacobian), stiffnesses_[first] * values[first]);
    }
  }
}

BERM_ALSO_FOR_AVX2 void MoverFactor::divide_by_factors() {
  for (int rank = 0; rank < order_.size(); ++rank) {
    const Matrix6* block = &blocks_[starts_[rank]];
    double own[6];
#pragma GCC unroll 6
    for (int row = 0; row < 6; ++row) {
      own[row] = velocities_[rank][row];
#pragma GCC unroll 6
      for (int before = 0; before < row; ++before) own[row] -= (*block)(row, before) * own[before];
      velocities_[rank][row] = own[row] *= (*block)(row, row);
    }
    for (const int other : order_.later(rank)) {
      Six velocity(velocities_[other]);
      ++block;
#pragma GCC unroll 6
      for (int k = 0; k < 6; ++k) velocity.subtract(Six(*block, k), own[k]);
      velocity.put(velocities_[other]);
    }
  }
  for (int rank = order_.size() - 1; rank >= 0; --rank) {
    const Matrix6& lower = blocks_[starts_[rank]];
    const Matrix6* block = &lower;
    Six sums[6];
    for (const int other : order_.later(rank)) {
      const Six velocity(velocities_[other]);
      ++block;
#pragma GCC unroll 6
      for (int k = 0; k < 6; ++k) sums[k].add(Six(*block, k), velocity);
    }
    double own[6];
#pragma GCC unroll 6
    for (int row = 5; row >= 0; --row) {
      own[row] = velocities_[rank][row] - sums[row].total();
#pragma GCC unroll 6
      for (int after = 5; after > row; --after) own[row] -= lower(after, row) * own[after];
      velocities_[rank][row] = own[row] *= lower(row, row);
    }
  }
}

/// Turns the values r into Σ⁻¹ (r − G v).
BERM_ALSO_FOR_AVX2 void MoverFactor::take_speeds(const Problem& problem, const Equations& equations,
                                                 std::span<double> values) const {
  for (int index = 0; index < std::ssize(problem.blocks); ++index) {
    const int first = equations.starts[index];
    const int end = equations.starts[index + 1];
    if (first == end) continue;
    const Block& block = problem.blocks[index];
    for (const Term& term : problem.terms_of(block)) {
      values[first] -= term.jacobian.dot(velocities_[ranks_[term.mover]]);
    }
    const Six of_first(velocities_[ranks_[block.movers[0]]]);
    const Six of_second(velocities_[ranks_[block.movers[1]]]);
    for (int at = first; at < end; ++at) {
      const Row& row = problem.rows[equations.list[at].row];
      Six speed;
      speed.add(Six(row.jacobian[0]), of_first);
      speed.add(Six(row.jacobian[1]), of_second);
      values[at] = (values[at] - speed.total()) * stiffnesses_[at];
    }
  }
}

// For wanted changes r, the velocities are v = (L Lᵀ)⁻¹ Gᵀ Σ⁻¹ r and the impulses Σ⁻¹ (r − G v).
void MoverFactor::solve(const Problem& problem, const Equations& equations,
                        std::span<double> values) {
  velocities_.assign(order_.size(), Vector6::Zero());
  spread_pulls(problem, equations, values);
  divide_by_factors();
  take_speeds(problem, equations, values);
}

// A mover's columns of L⁻¹ lie on one path of the elimination tree, so they are short.
void MoverFactor::add_path(int mover) {
  halves_[ranks_[mover]].setIdentity();
  for (int rank = ranks_[mover];; rank = order_.later(rank).front()) {
    const Matrix6* block = &blocks_[starts_[rank]];
    Matrix6& values = stops_.emplace_back(Stop{rank, halves_[rank]}).values;
    halves_[rank].setZero();
    substitute(*block, values);
    for (const int other : order_.later(rank))
      subtract_one_product(values, *++block, halves_[other]);
    if (order_.later(rank).empty()) return;
  }
}

Eigen::MatrixXd MoverFactor::mobility(std::span<const int> movers) {
  halves_.resize(order_.size(), Matrix6::Zero());
  stops_.clear();
  std::vector<std::ptrdiff_t> ends{0};
  Eigen::MatrixXd all(6 * movers.size(), 6 * movers.size());
  for (Eigen::Index a = 0; a < std::ssize(movers); ++a) {
    add_path(movers[a]);
    ends.push_back(std::ssize(stops_));
    for (Eigen::Index b = 0; b <= a; ++b) {
      Matrix6 opposite = Matrix6::Zero();
      // Two paths that have met go on together to the root.
      for (auto i = ends[a + 1] - 1, j = ends[b + 1] - 1;
           i >= ends[a] && j >= ends[b] && stops_[i].rank == stops_[j].rank; --i, --j) {
        subtract_one_product(stops_[i].values, stops_[j].values, opposite);
      }
      all.block<6, 6>(6 * a, 6 * b) = -opposite;
      all.block<6, 6>(6 * b, 6 * a) = -opposite.transpose();
    }
  }
  return all;
}

}  // namespace berm::multibody
