// Applies the impulses of rows to the velocities of movers.
#pragma once

#include <vector>

#include "host/multibody/problem.hpp"
#include "host/multibody/sparse_factor.hpp"

namespace berm::multibody {

/// Turns a pair of friction rows, or of their values, so that the first lies along `direction`.
template <typename Value>
void rotate(Value& along, Value& across, const Eigen::Vector2d& direction) {
  const Value turned = direction.x() * along + direction.y() * across;
  across = direction.x() * across - direction.y() * along;
  along = turned;
}

/// Keeps a problem's velocities equal to the free ones plus the effect of its rows' impulses.
class Impulses {
 public:
  explicit Impulses(const Capacity& capacity);

  /// Takes the present velocities as the free ones, and raises each compliance to what round-off
  /// needs.
  void start(Problem& problem);

  /// Back to the free velocities and no impulses.
  void reset(Problem& problem) const;

  void add(Problem& problem, const Block& block, int row, double impulse) const {
    problem.rows[row].impulse += impulse;
    problem.movers[block.movers[0]].velocity += responses_[row][0] * impulse;
    problem.movers[block.movers[1]].velocity += responses_[row][1] * impulse;
    for (const Term& term : problem.terms_of(block)) {
      problem.movers[term.mover].velocity += term.response * impulse;
    }
  }

  /// An impulse for each of the equations, which follow the problem's blocks and have no drag.
  void add_all(Problem& problem, const Equations& equations,
               std::span<const double> impulses) const;

  /// Turns a contact's shear rows so that the first lies along this unit vector in their plane.
  void turn(Problem& problem, const Block& block, const Eigen::Vector2d& direction);

  [[nodiscard]] const Response& response(int row) const { return responses_[row]; }
  /// The slack that a unit of the row's own impulse makes. Both shear rows give their sum.
  [[nodiscard]] double mobility(int row) const { return mobilities_[row]; }

 private:
  std::vector<Vector6> free_velocities_;
  std::vector<Response> responses_;
  std::vector<double> mobilities_;
};

}  // namespace berm::multibody
