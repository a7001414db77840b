#include "host/multibody/sparse_factor.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace berm::multibody {
namespace {

constexpr int reserved_entries = 48;  // For each column; few machines fill in more.

// The speed that a unit of impulse in `source` gives to the row of `target`, through the movers
// that either of them reaches by a term.
double through_terms(const Problem& problem, const Block& target_block, const Equation& target,
                     const Block& source_block, const Equation& source) {
  double speed = 0;
  for (const Term& term : problem.terms_of(target_block)) {
    for (int side = 0; side < 2; ++side) {
      if (source_block.movers[side] == term.mover)
        speed += term.jacobian.dot(source.response[side]);
    }
  }
  for (const Term& term : problem.terms_of(source_block)) {
    for (int side = 0; side < 2; ++side) {
      if (target_block.movers[side] != term.mover) continue;
      speed += problem.rows[target.row].jacobian[side].dot(term.response);
    }
    for (const Term& other : problem.terms_of(target_block)) {
      if (other.mover == term.mover) speed += other.jacobian.dot(term.response);
    }
  }
  return speed;
}

}  // namespace

SparseFactor::SparseFactor(const Capacity& capacity) {
  const std::size_t rows = capacity.rows;
  const std::size_t entries = rows * std::min(capacity.rows / 2, reserved_entries);
  starts_.reserve(rows + 1);
  cursors_.reserve(rows);
  indices_.reserve(entries);
  lower_.reserve(entries);
  upper_.reserve(entries);
  pivots_.reserve(rows);
  column_.reserve(rows);
  row_.reserve(rows);
}

void SparseFactor::factor(const Problem& problem, const Elimination& order,
                          const Equations& equations) {
  symmetric_ = equations.symmetric;
  lay_out(order, equations);
  const std::vector<int>& starts = equations.starts;
  for (int rank = 0; rank < order.size(); ++rank) {
    for (int column = starts[rank]; column < starts[rank + 1]; ++column) {
      assemble(problem, order, equations, rank, column);
      if (!problem.terms.empty()) assemble_terms(problem, order, equations, rank, column);
      for (const int other : order.earlier(rank)) {
        subtract_columns(starts[other], starts[other + 1]);
      }
      subtract_columns(starts[rank], column);
      // In exact arithmetic no symmetric pivot is under its row's compliance.
      store(column, equations.list[column].compliance / 2);
    }
  }
}

void SparseFactor::lay_out(const Elimination& order, const Equations& equations) {
  const std::vector<int>& starts = equations.starts;
  const std::size_t size = equations.list.size();
  starts_.clear();
  indices_.clear();
  for (int rank = 0; rank < order.size(); ++rank) {
    for (int column = starts[rank]; column < starts[rank + 1]; ++column) {
      starts_.push_back(static_cast<int>(indices_.size()));
      for (int index = column + 1; index < starts[rank + 1]; ++index) indices_.push_back(index);
      for (const int other : order.later(rank)) {
        for (int index = starts[other]; index < starts[other + 1]; ++index) {
          indices_.push_back(index);
        }
      }
    }
  }
  cursors_.resize(size);
  std::copy(starts_.begin(), starts_.end(), cursors_.begin());
  starts_.push_back(static_cast<int>(indices_.size()));
  lower_.resize(indices_.size());
  upper_.resize(indices_.size());
  pivots_.resize(size);
  column_.resize(size);
  row_.resize(size);
}

void SparseFactor::assemble(const Problem& problem, const Elimination& order,
                            const Equations& equations, int rank, int column) {
  const Equation& own = equations.list[column];
  const Row& own_row = problem.rows[own.row];
  const Block& own_block = problem.blocks[order.node(rank)];
  const auto couple = [&](int side, int other_side, int first, int end) {
    for (int index = first; index < end; ++index) {
      const Equation& other = equations.list[index];
      column_[index] += problem.rows[other.row].jacobian[other_side].dot(own.response[side]);
      if (!symmetric_) row_[index] += own_row.jacobian[side].dot(other.response[other_side]);
    }
  };
  for (int side = 0; side < 2; ++side) {
    const int mover = own_block.movers[side];
    if (!problem.movers[mover].dynamic()) continue;
    couple(side, side, column, equations.starts[rank + 1]);
    for (const int other : order.later(rank)) {
      const std::array<int, 2>& movers = problem.blocks[order.node(other)].movers;
      if (movers[0] != mover && movers[1] != mover) continue;
      couple(side, movers[0] == mover ? 0 : 1, equations.starts[other],
             equations.starts[other + 1]);
    }
  }
  column_[column] += own.compliance;
}

// Apart from `assemble`, so that the many rows between two movers do not pay for the few others.
void SparseFactor::assemble_terms(const Problem& problem, const Elimination& order,
                                  const Equations& equations, int rank, int column) {
  const Equation& own = equations.list[column];
  const Block& own_block = problem.blocks[order.node(rank)];
  if (own_block.term_count > 0) {
    column_[column] += through_terms(problem, own_block, own, own_block, own);
  }
  for (const int later : order.later(rank)) {
    const Block& block = problem.blocks[order.node(later)];
    if (own_block.term_count == 0 && block.term_count == 0) continue;
    for (int index = equations.starts[later]; index < equations.starts[later + 1]; ++index) {
      const Equation& other = equations.list[index];
      column_[index] += through_terms(problem, block, other, own_block, own);
      if (!symmetric_) row_[index] += through_terms(problem, own_block, own, block, other);
    }
  }
}

// The columns of one block have the same pattern from here down, so they share one pass over it.
template <int Count>
void SparseFactor::subtract_alike(int first) {
  const int* indices = &indices_[cursors_[first]];
  const int length = starts_[first + 1] - cursors_[first];
  std::array<const double*, Count> lower{};
  std::array<const double*, Count> upper{};
  for (int source = 0; source < Count; ++source) {
    const int entry = cursors_[first + source]++;
    lower[source] = &lower_[entry];
    upper[source] = symmetric_ ? lower[source] : &upper_[entry];
  }
  using Columns = std::array<const double*, Count>;
  const auto subtract = [&](const Columns& factors, const Columns& across, int from, double* into) {
    std::array<double, Count> weights{};
    for (int at = 0; at < Count; ++at) weights[at] = across[at][0] * pivots_[first + at];
    for (int entry = from; entry < length; ++entry) {
      double value = into[indices[entry]];
      for (int at = 0; at < Count; ++at) value -= factors[at][entry] * weights[at];
      into[indices[entry]] = value;
    }
  };
  subtract(lower, upper, 0, column_.data());
  if (!symmetric_) subtract(upper, lower, 1, row_.data());
}

void SparseFactor::subtract_columns(int first, int end) {
  for (; end - first >= 5; first += 5) subtract_alike<5>(first);
  if (end - first == 4) subtract_alike<4>(first);
  if (end - first == 3) subtract_alike<3>(first);
  if (end - first == 2) subtract_alike<2>(first);
  if (end - first == 1) subtract_alike<1>(first);
}

void SparseFactor::store(int column, double least_pivot) {
  const double pivot = column_[column];
  pivots_[column] = (symmetric_ ? pivot : std::abs(pivot)) < least_pivot ? least_pivot : pivot;
  column_[column] = 0;
  row_[column] = 0;
  const double inverse = 1 / pivots_[column];
  for (int at = starts_[column]; at < starts_[column + 1]; ++at) {
    const int index = indices_[at];
    lower_[at] = column_[index] * inverse;
    upper_[at] = row_[index] * inverse;
    column_[index] = 0;
    row_[index] = 0;
  }
}

void SparseFactor::solve(std::span<double> values) const {
  const int size = static_cast<int>(pivots_.size());
  for (int column = 0; column < size; ++column) {
    const double value = values[column];
    for (int at = starts_[column]; at < starts_[column + 1]; ++at) {
      values[indices_[at]] -= lower_[at] * value;
    }
  }
  const std::vector<double>& upper = symmetric_ ? lower_ : upper_;
  for (int row = size - 1; row >= 0; --row) {
    double value = values[row] / pivots_[row];
    for (int at = starts_[row + 1] - 1; at >= starts_[row]; --at) {
      value -= upper[at] * values[indices_[at]];
    }
    values[row] = value;
  }
}

}  // namespace berm::multibody
