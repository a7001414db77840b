// The mixed complementarity problem of one step, in velocities and impulses.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "host/model/model.hpp"

namespace berm::multibody {

using Vector6 = Eigen::Matrix<double, 6, 1>;  ///< The linear part, then the angular.

inline constexpr double unbounded = std::numeric_limits<double>::infinity();

/// A body as the solver sees it. One that no impulse moves has no inverse mass.
struct Mover {
  double inverse_mass = 0;
  Matrix3 inverse_inertia = Matrix3::Zero();
  Vector3 centre = Vector3::Zero();
  Vector6 velocity = Vector6::Zero();  ///< Without the constraints; after a solve, with them.

  [[nodiscard]] bool dynamic() const { return inverse_mass > 0; }
  /// Its speed along a row for a unit of that row's impulse.
  [[nodiscard]] double mobility(const Vector6& jacobian) const {
    return inverse_mass * jacobian.head<3>().squaredNorm() +
           jacobian.tail<3>().dot(inverse_inertia * jacobian.tail<3>());
  }
};

/// The world comes first among the movers, then the model's bodies, then the aggregates.
constexpr int mover_of(int body) { return body - world_body; }
constexpr int body_of(int mover) { return mover + world_body; }

/// Where a row's impulse lies between its bounds.
enum class Bound : std::uint8_t { inside, low, high };

/// With slack = jacobian · velocity + compliance · impulse − target: the slack is zero inside the
/// bounds, not negative at the low one and not positive at the high one.
struct Row {
  std::array<Vector6, 2> jacobian{Vector6::Zero(), Vector6::Zero()};
  double target = 0;
  double compliance = 0;
  double low = -unbounded;
  double high = unbounded;
  Bound bound = Bound::inside;  ///< The guess; after a solve, the answer.
  double impulse = 0;           ///< After a solve.
  double anchor = 0;            ///< The solver's own: an impulse that it draws this one towards,
  double damping = 0;           ///< and the compliance with which it does so.
};

/// How a contact's shear impulse is found. It is a guess before a solve and the answer after.
struct Grip {
  bool sliding = false;
  bool pressed = true;  ///< The normal impulse is positive, so it adds to the shear limit.
  double softness = 0;  ///< Slip speed over shear limit: the compliance across the slip.
};

/// A mover that a row reaches beyond its block's two.
struct Term {
  int mover = 0;
  Vector6 jacobian = Vector6::Zero();
  Vector6 response = Vector6::Zero();  ///< The solver's own: the velocity from a unit of impulse.
};

/// The rows between two different movers, at least one of them dynamic. With friction there are
/// three: the normal, the shear along the sliding force, and the shear across it. The solver turns
/// the last two about the first. A block with terms couples more movers, and has one row and no
/// friction.
struct Block {
  std::array<int, 2> movers{};
  int first_row = 0;
  int row_count = 0;
  int first_term = 0;
  int term_count = 0;
  bool has_friction = false;
  double friction = 0;
  double cohesion = 0;  ///< An impulse.
  Grip grip;

  [[nodiscard]] int end_row() const { return first_row + row_count; }
  [[nodiscard]] double shear_limit(double normal_impulse) const {
    return cohesion + (normal_impulse > 0 ? friction * normal_impulse : 0);
  }
};

/// The room to set aside, so that a step need not allocate.
struct Capacity {
  int movers = 0;
  int blocks = 0;
  int rows = 0;
  int terms = 0;
};

struct Problem {
  std::vector<Mover> movers;
  std::vector<Block> blocks;
  std::vector<Row> rows;
  std::vector<Term> terms;

  void reserve(const Capacity& capacity) {
    movers.reserve(capacity.movers);
    blocks.reserve(capacity.blocks);
    rows.reserve(capacity.rows);
    terms.reserve(capacity.terms);
  }

  /// Keeps the movers.
  void clear_blocks() {
    blocks.clear();
    rows.clear();
    terms.clear();
  }

  Block& add_block(int first_mover, int second_mover) {
    Block& block = blocks.emplace_back();
    block.movers = {first_mover, second_mover};
    block.first_row = static_cast<int>(rows.size());
    block.first_term = static_cast<int>(terms.size());
    return block;
  }

  /// Adds a row to the last block.
  Row& add_row() {
    ++blocks.back().row_count;
    return rows.emplace_back();
  }

  /// Adds a row for the speed of `point` on the first mover, relative to the second.
  Row& add_linear_row(const Vector3& point, const Vector3& direction) {
    Row& row = add_row();
    const std::array<int, 2>& pair = blocks.back().movers;
    row.jacobian[0] << direction, (point - movers[pair[0]].centre).cross(direction);
    row.jacobian[1] << -direction, direction.cross(point - movers[pair[1]].centre);
    return row;
  }

  /// Adds a row for the first mover's spin about `axis`, relative to the second.
  Row& add_angular_row(const Vector3& axis) {
    Row& row = add_row();
    row.jacobian[0].tail<3>() = axis;
    row.jacobian[1].tail<3>() = -axis;
    return row;
  }

  /// Adds a block of one row, to which `extend_row` then adds any number of movers.
  Row& add_open_row() {
    add_block(mover_of(world_body), mover_of(world_body));
    return add_row();
  }

  /// Adds `jacobian` · the mover's velocity to the speed of the last open row.
  void extend_row(int mover, const Vector6& jacobian) {
    if (mover == mover_of(world_body)) return;
    Block& block = blocks.back();
    for (int side = 0; side < 2; ++side) {
      if (block.movers[side] != mover && block.movers[side] != mover_of(world_body)) continue;
      block.movers[side] = mover;
      rows.back().jacobian[side] += jacobian;
      return;
    }
    for (Term& term : terms_of(block)) {
      if (term.mover != mover) continue;
      term.jacobian += jacobian;
      return;
    }
    terms.push_back({mover, jacobian});
    ++block.term_count;
  }

  [[nodiscard]] std::span<Term> terms_of(const Block& block) {
    return std::span(terms).subspan(block.first_term, block.term_count);
  }
  [[nodiscard]] std::span<const Term> terms_of(const Block& block) const {
    return std::span(terms).subspan(block.first_term, block.term_count);
  }

  /// Calls `visit(mover, jacobian)` for each dynamic mover that a row reaches.
  template <class Visit>
  void visit_reach(const Block& block, const Row& row, const Visit& visit) const {
    for (int side = 0; side < 2; ++side) {
      if (movers[block.movers[side]].dynamic()) visit(block.movers[side], row.jacobian[side]);
    }
    for (const Term& term : terms_of(block)) {
      if (movers[term.mover].dynamic()) visit(term.mover, term.jacobian);
    }
  }

  [[nodiscard]] double speed(const Block& block, const Row& row) const {
    double sum = row.jacobian[0].dot(movers[block.movers[0]].velocity) +
                 row.jacobian[1].dot(movers[block.movers[1]].velocity);
    for (const Term& term : terms_of(block)) sum += term.jacobian.dot(movers[term.mover].velocity);
    return sum;
  }

  [[nodiscard]] double slack(const Block& block, const Row& row) const {
    return speed(block, row) + row.compliance * row.impulse - row.target +
           row.damping * (row.impulse - row.anchor);
  }
};

}  // namespace berm::multibody
