#include "host/multibody/mover_factor.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

namespace berm::multibody {
namespace {

/// Calls `visit(equation, block, row)`.
template <class Visit>
void visit_equations(const Problem& problem, const Equations& equations, const Visit& visit) {
  for (int index = 0; index < std::ssize(problem.blocks); ++index) {
    for (int at = equations.starts[index]; at < equations.starts[index + 1]; ++at) {
      visit(at, problem.blocks[index], problem.rows[equations.list[at].row]);
    }
  }
}

/// Divides by Lᵀ from the right. An inverse would lose the masses among the stiffnesses.
template <class Rows>
void substitute(const Matrix6& lower, Rows&& rows) {
#pragma GCC unroll 6
  for (int column = 0; column < 6; ++column) {
    auto sum = rows.col(column).eval();
    for (int before = 0; before < column; ++before) sum -= rows.col(before) * lower(column, before);
    rows.col(column) = sum * lower(column, column);
  }
}

/// into −= a bᵀ
void subtract_product(const Matrix6& a, const Matrix6& b, Matrix6& into) {
  for (int column = 0; column < 6; column += 2) {
    Vector6 first = into.col(column);
    Vector6 second = into.col(column + 1);
#pragma GCC unroll 6
    for (int k = 0; k < 6; ++k) {
      first -= a.col(k) * b(column, k);
      second -= a.col(k) * b(column + 1, k);
    }
    into.col(column) = first;
    into.col(column + 1) = second;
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

void MoverFactor::factor(const Problem& problem, const Equations& equations,
                         std::span<const Matrix6> added) {
  lay_out(problem, added);
  stiffnesses_.resize(equations.list.size());
  visit_equations(problem, equations, [&](int at, const Block& block, const Row& row) {
    stiffnesses_[at] = stiffness_of(problem, block, row, equations.list[at].compliance);
  });
  for (int index = 0; index < std::ssize(problem.blocks); ++index) {
    add_block(problem, equations, index);
  }
  for (int rank = 0; rank < order_.size(); ++rank) eliminate(rank);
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

void MoverFactor::add_product(int first_mover, int second_mover, const Matrix6& product) {
  const auto [early, late] = std::minmax(ranks_[first_mover], ranks_[second_mover]);
  const std::span<const int> later = order_.later(early);
  const auto place = early == late ? 0 : 1 + std::ranges::lower_bound(later, late) - later.begin();
  if (late == ranks_[first_mover]) {
    blocks_[starts_[early] + place] += product;
  } else {
    blocks_[starts_[early] + place] += product.transpose();
  }
}

void MoverFactor::add_block(const Problem& problem, const Equations& equations, int index) {
  const Block& block = problem.blocks[index];
  const int first = equations.starts[index];
  const int end = equations.starts[index + 1];
  if (first == end) return;
  const auto row_of = [&](int at) -> const Row& { return problem.rows[equations.list[at].row]; };
  if (block.term_count > 0) {
    problem.visit_reach(block, row_of(first), [&](int a, const Vector6& on_a) {
      problem.visit_reach(block, row_of(first), [&](int b, const Vector6& on_b) {
        if (a >= b) add_product(a, b, stiffnesses_[first] * on_a * on_b.transpose());
      });
    });
    return;
  }
  for (const auto& [a, b] : {std::pair(0, 0), std::pair(1, 0), std::pair(1, 1)}) {
    if (!problem.movers[block.movers[a]].dynamic() || !problem.movers[block.movers[b]].dynamic()) {
      continue;
    }
    Matrix6 product = Matrix6::Zero();
    for (int at = first; at < end; ++at) {
      const Vector6 pull = stiffnesses_[at] * row_of(at).jacobian[a];
      product.noalias() += pull * row_of(at).jacobian[b].transpose();
    }
    add_product(block.movers[a], block.movers[b], product);
  }
}

void MoverFactor::eliminate(int rank) {
  Matrix6* own = &blocks_[starts_[rank]];
  Matrix6& lower = own[0];
  for (int column = 0; column < 6; ++column) {
    for (int before = 0; before < column; ++before) {
      lower.col(column) -= lower.col(before) * lower(column, before);
    }
    const double inverse = 1 / std::sqrt(lower(column, column));
    lower.col(column) *= inverse;
    lower.col(column).head(column).setZero();
    lower(column, column) = inverse;
  }
  const std::span<const int> later = order_.later(rank);
  for (int j = 0; j < std::ssize(later); ++j) substitute(lower, own[1 + j]);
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

// For wanted changes r, the velocities are v = (L Lᵀ)⁻¹ Gᵀ Σ⁻¹ r and the impulses Σ⁻¹ (r − G v).
void MoverFactor::solve(const Problem& problem, const Equations& equations,
                        std::span<double> values) {
  velocities_.assign(order_.size(), Vector6::Zero());
  visit_equations(problem, equations, [&](int at, const Block& block, const Row& row) {
    problem.visit_reach(block, row, [&](int mover, const Vector6& jacobian) {
      velocities_[ranks_[mover]] += stiffnesses_[at] * values[at] * jacobian;
    });
  });
  for (int rank = 0; rank < order_.size(); ++rank) {
    const Matrix6* block = &blocks_[starts_[rank]];
    substitute(*block, velocities_[rank].transpose());
    for (const int other : order_.later(rank)) {
      velocities_[other].noalias() -= *++block * velocities_[rank];
    }
  }
  for (int rank = order_.size() - 1; rank >= 0; --rank) {
    const Matrix6& lower = blocks_[starts_[rank]];
    const Matrix6* block = &lower;
    Vector6& velocity = velocities_[rank];
    for (const int other : order_.later(rank)) {
      velocity.noalias() -= (++block)->transpose() * velocities_[other];
    }
    for (int row = 5; row >= 0; --row) {
      for (int after = row + 1; after < 6; ++after)
        velocity[row] -= lower(after, row) * velocity[after];
      velocity[row] *= lower(row, row);
    }
  }
  visit_equations(problem, equations, [&](int at, const Block& block, const Row& row) {
    problem.visit_reach(block, row, [&](int mover, const Vector6& jacobian) {
      values[at] -= jacobian.dot(velocities_[ranks_[mover]]);
    });
    values[at] *= stiffnesses_[at];
  });
}

// A mover's columns of L⁻¹ lie on one path of the elimination tree, so they are short.
void MoverFactor::add_path(int mover) {
  halves_[ranks_[mover]].setIdentity();
  for (int rank = ranks_[mover];; rank = order_.later(rank).front()) {
    const Matrix6* block = &blocks_[starts_[rank]];
    Matrix6& values = stops_.emplace_back(Stop{rank, halves_[rank]}).values;
    halves_[rank].setZero();
    substitute(*block, values);
    for (const int other : order_.later(rank)) subtract_product(values, *++block, halves_[other]);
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
        subtract_product(stops_[i].values, stops_[j].values, opposite);
      }
      all.block<6, 6>(6 * a, 6 * b) = -opposite;
      all.block<6, 6>(6 * b, 6 * a) = -opposite.transpose();
    }
  }
  return all;
}

}  // namespace berm::multibody
