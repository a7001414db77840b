#include "host/multibody/impulses.hpp"

#include <algorithm>
#include <cstddef>

#include "host/multibody/six.hpp"

namespace berm::multibody {
namespace {

// Of a row's mobility. It leaves the pivot of a redundant row four digits above round-off.
constexpr double least_relative_compliance = 1e-12;

// Finds the mover's response to a row, and returns its part of the row's mobility.
inline double respond(const Mover& mover, const Vector6& jacobian, Vector6& response) {
  const Vector3 linear = mover.inverse_mass * jacobian.head<3>();
  const Vector3 angular = mover.inverse_inertia * jacobian.tail<3>();
  const Vector6 both(linear.x(), linear.y(), linear.z(), angular.x(), angular.y(), angular.z());
  response = both;
  return jacobian.dot(both);
}

}  // namespace

Impulses::Impulses(const Capacity& capacity) {
  free_velocities_.reserve(capacity.movers);
  responses_.reserve(capacity.rows);
  mobilities_.reserve(capacity.rows);
}

void Impulses::start(Problem& problem) {
  free_velocities_.clear();
  for (const Mover& mover : problem.movers) free_velocities_.push_back(mover.velocity);
  responses_.resize(problem.rows.size());
  mobilities_.resize(problem.rows.size());
  for (const Block& block : problem.blocks) {
    for (int index = block.first_row; index < block.end_row(); ++index) {
      mobilities_[index] = 0;
      for (int side = 0; side < 2; ++side) {
        mobilities_[index] += respond(problem.movers[block.movers[side]],
                                      problem.rows[index].jacobian[side], responses_[index][side]);
      }
    }
    for (Term& term : problem.terms_of(block)) {
      mobilities_[block.first_row] +=
          respond(problem.movers[term.mover], term.jacobian, term.response);
    }
    if (block.has_friction) {
      // The sum is the same for every pair of tangents, which keeps friction isotropic.
      const int along = block.first_row + 1;
      mobilities_[along] += mobilities_[along + 1];
      mobilities_[along + 1] = mobilities_[along];
    }
  }
  for (std::size_t index = 0; index < problem.rows.size(); ++index) {
    double& compliance = problem.rows[index].compliance;
    compliance = std::max(compliance, least_relative_compliance * mobilities_[index]);
    mobilities_[index] += compliance;
  }
}

void Impulses::reset(Problem& problem) const {
  for (std::size_t index = 0; index < problem.movers.size(); ++index) {
    problem.movers[index].velocity = free_velocities_[index];
  }
  for (Row& row : problem.rows) row.impulse = 0;
}

BERM_ALSO_FOR_AVX2 void Impulses::add_all(Problem& problem, const Equations& equations,
                                          std::span<const double> impulses) const {
  for (int index = 0; index < std::ssize(problem.blocks); ++index) {
    const int first = equations.starts[index];
    const int end = equations.starts[index + 1];
    if (first == end) continue;
    const Block& block = problem.blocks[index];
    Six changes[2];
    for (int at = first; at < end; ++at) {
      const int row = equations.list[at].row;
      problem.rows[row].impulse += impulses[at];
      for (int side = 0; side < 2; ++side)
        changes[side].add(Six(responses_[row][side]), impulses[at]);
    }
    for (int side = 0; side < 2; ++side) {
      Vector6& velocity = problem.movers[block.movers[side]].velocity;
      changes[side].add(Six(velocity), 1);
      changes[side].put(velocity);
    }
    for (const Term& term : problem.terms_of(block)) {
      problem.movers[term.mover].velocity += term.response * impulses[first];
    }
  }
}

void Impulses::turn(Problem& problem, const Block& block, const Eigen::Vector2d& direction) {
  const int along = block.first_row + 1;
  const int across = along + 1;
  for (int side = 0; side < 2; ++side) {
    rotate(problem.rows[along].jacobian[side], problem.rows[across].jacobian[side], direction);
    rotate(responses_[along][side], responses_[across][side], direction);
  }
  rotate(problem.rows[along].target, problem.rows[across].target, direction);
  rotate(problem.rows[along].anchor, problem.rows[across].anchor, direction);
  rotate(problem.rows[along].impulse, problem.rows[across].impulse, direction);
}

}  // namespace berm::multibody
