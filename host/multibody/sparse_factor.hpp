// The sparse factorisation of the equations that one active set leaves.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "host/multibody/elimination.hpp"
#include "host/multibody/problem.hpp"

namespace berm::multibody {

/// What a unit of a row's impulse does to the velocities of its two movers.
using Response = std::array<Vector6, 2>;

/// A row whose slack must vanish, and whose impulse is an unknown.
struct Equation {
  int row = 0;
  double compliance = 0;
  double drag = 0;    ///< The impulse in the next row for each unit in this one: sliding friction.
  Response response;  ///< Drag included. Only a `SparseFactor` needs it.
  /// About the row's speed from a unit of its impulse. Only a `MoverFactor` needs it.
  double mobility = 0;
};

/// The equations in the order of elimination.
struct Equations {
  std::vector<Equation> list;
  std::vector<int> starts;  ///< Of each rank's equations, and then their end.
  bool symmetric = true;    ///< None has drag.
};

/// Factors the matrix with entries jacobian(i) · response(j), plus the compliances on its diagonal,
/// as L D Lᵀ. Drag makes the values unsymmetric but not their pattern, and then the same loops give
/// L D U. A dense correction to L D Lᵀ would cost one more solve for each sliding contact.
class SparseFactor {
 public:
  explicit SparseFactor(const Capacity& capacity);

  void factor(const Problem& problem, const Elimination& order, const Equations& equations);

  /// Turns the wanted changes of slack into the impulses that cause them.
  void solve(std::span<double> values) const;

 private:
  void lay_out(const Elimination& order, const Equations& equations);
  void assemble(const Problem& problem, const Elimination& order, const Equations& equations,
                int rank, int column);
  void assemble_terms(const Problem& problem, const Elimination& order, const Equations& equations,
                      int rank, int column);
  void subtract_columns(int first, int end);
  template <int Count>
  void subtract_alike(int first);
  void store(int column, double least_pivot);

  bool symmetric_ = true;
  std::vector<int> starts_;   ///< Of each column's entries, and then their end.
  std::vector<int> cursors_;  ///< Each column's first entry that no later column has met yet.
  std::vector<int> indices_;
  std::vector<double> lower_;  ///< L by columns, without its unit diagonal.
  std::vector<double> upper_;  ///< U by rows, likewise; unused when symmetric.
  std::vector<double> pivots_;
  std::vector<double> column_;  ///< The column being formed, dense; zero between columns.
  std::vector<double> row_;     ///< The matching row.
};

}  // namespace berm::multibody
