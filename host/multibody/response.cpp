#include "host/multibody/response.hpp"

#include <algorithm>

#include "host/multibody/stepper.hpp"

namespace berm::multibody {
namespace {

/// Of a row's own mobility. Rows that repeat each other can then still be told apart.
constexpr double least_row_compliance = 1e-10;

bool always_holds(const Row& row) { return row.low == -unbounded && row.high == unbounded; }

Matrix3 crossing(const Vector3& a) {
  return (Matrix3() << 0, -a.z(), a.y(), a.z(), 0, -a.x(), -a.y(), a.x(), 0).finished();
}

/// A push on one mover, as a part of a handle or of a row.
struct Push {
  Eigen::Index port;
  Eigen::Index place;  ///< The first of the mover's six rows.
  Vector6 jacobian;
};

}  // namespace

void Responder::weigh_ballasts(std::span<const Lump> ballasts) {
  ballasts_.assign(ballasts.empty() ? 0 : locks_.movers.size(), Matrix6::Zero());
  for (int body = 0; body < std::ssize(ballasts); ++body) {
    const auto& [mass, centre, inertia] = ballasts[body];
    if (mass == 0) continue;
    const Matrix3 arm = crossing(centre - locks_.movers[mover_of(body)].centre);
    ballasts_[mover_of(body)] << mass * Matrix3::Identity(), -mass * arm, mass * arm,
        inertia - mass * arm * arm;
  }
}

void Responder::keep_locks(Chains chains) {
  const Problem& posed = stepper_->posed;
  const Problem& solved = stepper_->problem;
  const auto contacts = static_cast<int>(stepper_->rigid_contacts.size());
  const auto is_within_machine = [&](const RigidContact& contact) {
    const auto [a, b] = contact.bodies;
    const std::vector<Body>& bodies = stepper_->model.bodies;
    return b != world_body && bodies[a].group != no_group && bodies[a].group == bodies[b].group;
  };
  locks_.clear_blocks();
  equations_.list.clear();
  equations_.starts.assign(1, 0);
  for (int index = 0; index < std::ssize(posed.blocks); ++index) {
    const Block& block = posed.blocks[index];
    const bool closed = index < contacts && chains == Chains::hold &&
                        is_within_machine(stepper_->rigid_contacts[index]) &&
                        solved.rows[block.first_row].impulse != 0;
    if (!closed && (index < contacts || block.has_friction)) continue;
    const bool slides = closed && solved.blocks[index].grip.sliding;
    locks_.add_block(block.movers[0], block.movers[1]);
    for (int at = block.first_row; at < (slides ? block.first_row + 1 : block.end_row()); ++at) {
      if (!closed && !always_holds(posed.rows[at])) continue;
      Equation& equation = equations_.list.emplace_back();
      equation.row = static_cast<int>(locks_.rows.size());
      equation.compliance = posed.rows[at].compliance;
      equation.mobility = mobility_of(posed, block, posed.rows[at]);
      locks_.add_row() = posed.rows[at];
    }
    if (locks_.blocks.back().row_count == 0) {
      locks_.blocks.pop_back();
      continue;
    }
    equations_.starts.push_back(static_cast<int>(equations_.list.size()));
    std::ranges::copy(posed.terms_of(block), std::back_inserter(locks_.terms));
    locks_.blocks.back().term_count = block.term_count;
  }
}

void Responder::factor(const Multibody& machines, std::span<const Lump> ballasts, Chains chains) {
  stepper_ = machines.stepper_.get();
  joint_blocks_.clear();
  int next = static_cast<int>(stepper_->rigid_contacts.size());
  for (const Coupling& coupling : stepper_->couplings) {
    joint_blocks_.push_back(coupling.acts() ? next++ : no_block);
  }
  locks_.movers = stepper_->posed.movers;
  weigh_ballasts(ballasts);
  keep_locks(chains);
  is_reduced_ = !stepper_->reduced.empty() && ballasts.empty() && chains == Chains::hang;
  is_reduced_ ? reduced_.factor(stepper_->reduced, stepper_->lumps, locks_)
              : factor_.factor(locks_, equations_, ballasts_);
}

Eigen::MatrixXd Responder::mobility(std::span<const Handle> handles, std::span<const int> joints,
                                    std::vector<BoundedRow>& rows) {
  const Problem& posed = stepper_->posed;
  const Problem& solved = stepper_->problem;
  std::vector<int> movers;
  std::vector<Push> pushes;
  std::vector<double> compliances;
  const auto add_push = [&](int mover, const Vector6& jacobian) {
    if (!posed.movers[mover].dynamic()) return;
    const auto place = std::ranges::find(movers, mover) - movers.begin();
    if (place == std::ssize(movers)) movers.push_back(mover);
    pushes.push_back({std::ssize(compliances), 6 * place, jacobian});
  };
  for (const Handle& handle : handles) {
    // A body with a load turns about the centre of both.
    const Vector3 arm =
        stepper_->memory.bodies[handle.body].centre - posed.movers[mover_of(handle.body)].centre;
    Vector6 jacobian = handle.direction;
    jacobian.tail<3>() += arm.cross(handle.direction.head<3>());
    add_push(mover_of(handle.body), jacobian);
    add_push(mover_of(handle.other), -handle.direction);
    compliances.push_back(0);
  }
  rows.clear();
  for (const int joint : joints) {
    if (joint_blocks_[joint] == no_block) continue;
    const Block& block = posed.blocks[joint_blocks_[joint]];
    for (int at = block.first_row; at < block.end_row(); ++at) {
      const Row& row = posed.rows[at];
      if (always_holds(row) || row.low == row.high) continue;
      for (int side = 0; side < 2; ++side) add_push(block.movers[side], row.jacobian[side]);
      for (const Term& term : posed.terms_of(block)) add_push(term.mover, term.jacobian);
      double own = 0;
      for (int side = 0; side < 2; ++side) {
        own += posed.movers[block.movers[side]].mobility(row.jacobian[side]);
      }
      compliances.push_back(std::max(row.compliance, least_row_compliance * own));
      const Row& found = solved.rows[at];
      const double slack = solved.speed(block, row) + row.compliance * found.impulse - row.target;
      rows.push_back({found.bound, found.bound == Bound::inside ? 0 : slack, found.impulse, row.low,
                      row.high});
    }
  }
  const auto through_ports = [&](const Eigen::MatrixXd& matrix) {
    Eigen::MatrixXd product = Eigen::MatrixXd::Zero(matrix.rows(), std::ssize(compliances));
    for (const Push& push : pushes) {
      for (int i = 0; i < 6; ++i) {
        if (push.jacobian[i] != 0)
          product.col(push.port) += push.jacobian[i] * matrix.col(push.place + i);
      }
    }
    return product;
  };
  Eigen::MatrixXd mobility = through_ports(
      through_ports(is_reduced_ ? reduced_.mobility(movers) : factor_.mobility(movers))
          .transpose());
  mobility.diagonal() += Eigen::VectorXd::Map(compliances.data(), std::ssize(compliances));
  return mobility;
}

}  // namespace berm::multibody
