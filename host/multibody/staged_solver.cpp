#include "host/multibody/staged_solver.hpp"

#include <algorithm>
#include <cmath>

namespace berm::multibody {
namespace {

using Vector2 = Eigen::Vector2d;

// Of a contact's mobility. It yields only to a change of its impulse, so a steady load does not
// creep; and to that like a mass a thousand times its own bodies'.
constexpr double softness = 1e-3;
// Of the impulses' norm. The next step starts from this one's answer, and works off the rest.
constexpr double stage_tolerance = 0.01;
// An iterate farther off than this may press with any force, and must not set the shear limits.
constexpr double trusted_error = 0.03;
constexpr int most_stages = 20;
constexpr int halvings = 12;
constexpr double nearly_whole_step = 0.99;

}  // namespace

Vector3 StagedSolver::Contact::bounded(Vector3 impulse) const {
  impulse[0] = std::clamp(impulse[0], 0.0, normal_limit);
  const double shear = impulse.tail<2>().norm();
  if (shear > shear_limit) impulse.tail<2>() *= shear_limit / shear;
  return impulse;
}

bool StagedSolver::Contact::bends() const {
  const auto side = [&](const Iterate& at) {
    return at.trial[0] <= 0 ? -1 : (at.trial[0] >= normal_limit ? 1 : 0);
  };
  const auto sticks = [&](const Iterate& at) {
    return at.trial.tail<2>().squaredNorm() <= shear_limit * shear_limit;
  };
  return side(now) != side(next) || (shear_limit > 0 && !(sticks(now) && sticks(next)));
}

StagedSolver::Iterate StagedSolver::Contact::between(double step) const {
  return {now.impulse + step * (next.impulse - now.impulse),
          now.trial + step * (next.trial - now.trial)};
}

void StagedSolver::Contact::turn_to_slip(std::span<Row> rows) {
  const Vector2 direction = now.trial.tail<2>().normalized();
  for (int side = 0; side < 2; ++side) {
    rotate(rows[1].jacobian[side], rows[2].jacobian[side], direction);
  }
  for (Vector3* vector : {&goal, &now.trial, &now.impulse}) {
    rotate((*vector)[1], (*vector)[2], direction);
  }
}

// Linearises `bounded` about the trial impulse. No row is left with a bound to pivot on.
void StagedSolver::Contact::pose(std::span<Row> rows) {
  const bool drags = slides() && shear_limit > 0;
  if (drags) turn_to_slip(rows);
  for (int at = 0; at < std::ssize(rows); ++at) {
    Row& row = rows[at];
    row.target = goal[at];
    row.compliance = give[at];
    row.low = -unbounded;
    row.high = unbounded;
    row.bound = Bound::inside;
    if (at == 0 ? bounded(now.trial)[0] == 0 : shear_limit == 0) hold(row, 0);
  }
  if (!drags) return;
  hold(rows[1], shear_limit);
  const double across = give[2] * now.trial[1] / shear_limit;
  if (across < unbounded) {
    rows[2].compliance = across;
  } else {
    hold(rows[2], 0);
  }
}

StagedSolver::StagedSolver(const Capacity& capacity) : laws_(capacity) {
  free_velocities_.reserve(capacity.movers);
  contacts_.reserve(capacity.blocks);
  bending_.reserve(capacity.blocks);
}

int StagedSolver::solve(Problem& problem, int contacts, Solver& direct, Care care) {
  start(problem, contacts);
  laws_.set_aside(problem, contacts);
  int factorisations = 0;
  double step = 1;
  for (int stage = 0; stage < most_stages; ++stage) {
    for (int at = 0; at < contacts; ++at) contacts_[at].pose(rows_of(problem, problem.blocks[at]));
    factorisations += solve_stage(problem, direct);
    step = stage == 0 ? 1 : best_step();
    for (Contact& contact : contacts_)
      contact.now = step < 1 ? contact.between(step) : contact.next;
    if (care == Care::quick) break;
    if (error() > trusted_error) continue;
    for (int at = 0; at < contacts; ++at) {
      Contact& contact = contacts_[at];
      contact.shear_limit = problem.blocks[at].shear_limit(contact.bounded(contact.now.trial)[0]);
    }
    if (error() < stage_tolerance) break;
  }
  if (step < 1) {  // The other rows and the velocities are those of the whole step.
    for (int at = 0; at < contacts; ++at) {
      const std::span<Row> rows = rows_of(problem, problem.blocks[at]);
      for (int row = 0; row < std::ssize(rows); ++row)
        hold(rows[row], contacts_[at].now.impulse[row]);
    }
    factorisations += solve_stage(problem, direct);
  }
  finish(problem);
  return factorisations;
}

// The first trial impulses only stand for the guessed states.
void StagedSolver::start(const Problem& problem, int contacts) {
  constexpr double stiffest_slip = 1e9;  // Of the shear limit; keeps the trial impulse finite.
  free_velocities_.clear();
  for (const Mover& mover : problem.movers) free_velocities_.push_back(mover.velocity);
  contacts_.clear();
  for (const Block& block : std::span(problem.blocks).first(contacts)) {
    const Row* rows = &problem.rows[block.first_row];
    const double softening = softness * normal_mobility(problem, block);
    Contact& contact = contacts_.emplace_back();
    for (int at = 0; at < block.row_count; ++at) {
      contact.goal[at] = rows[at].target + softening * rows[at].impulse;
      contact.give[at] = rows[at].compliance + softening;
    }
    contact.normal_limit = rows[0].high;
    if (rows[0].bound != Bound::inside) continue;
    contact.now.trial[0] = 1;
    contact.shear_limit = block.shear_limit(rows[0].impulse);
    if (!block.grip.sliding) continue;
    const double slip = std::clamp(block.grip.softness / contact.give[1], softness, stiffest_slip);
    contact.now.trial[1] = contact.shear_limit * (1 + slip);
  }
}

int StagedSolver::solve_stage(Problem& problem, Solver& direct) {
  for (std::size_t index = 0; index < problem.movers.size(); ++index) {
    problem.movers[index].velocity = free_velocities_[index];
  }
  const int factorisations = direct.solve(problem, Unknowns::velocities).factorisations;
  for (std::size_t index = 0; index < contacts_.size(); ++index) {
    Contact& contact = contacts_[index];
    const Block& block = problem.blocks[index];
    for (int at = 0; at < block.row_count; ++at) {
      const Row& row = problem.rows[block.first_row + at];
      contact.next.trial[at] = (contact.goal[at] - problem.speed(block, row)) / contact.give[at];
      contact.next.impulse[at] = row.impulse;
    }
  }
  return factorisations;
}

// Both ends satisfy the joints, so the energy's slope along the step lies in the contacts alone.
double StagedSolver::best_step() {
  const auto slope_of = [](const Contact& contact, double step) {
    const Iterate at = contact.between(step);
    const Vector3 closing = (contact.next.trial - contact.now.trial).cwiseProduct(contact.give);
    return (contact.bounded(at.trial) - at.impulse).dot(closing);
  };
  double near_end = 0;
  for (const Contact& contact : contacts_) near_end += slope_of(contact, nearly_whole_step);
  if (near_end <= 0) return 1;
  // Most contacts are open all the way, or stick all the way, and their slope is a straight line.
  double at_start = 0;
  double straight = near_end;
  bending_.clear();
  for (const Contact& contact : contacts_) {
    if (contact.bends()) {
      bending_.push_back(&contact);
      straight -= slope_of(contact, nearly_whole_step);
    } else {
      at_start += slope_of(contact, 0);
    }
  }
  const auto descends = [&](double step) {
    double slope = at_start + step / nearly_whole_step * (straight - at_start);
    for (const Contact* contact : bending_) slope += slope_of(*contact, step);
    return slope <= 0;
  };
  double low = 0;
  double high = 1;
  for (int halving = 0; halving < halvings; ++halving) {
    const double middle = (low + high) / 2;
    (descends(middle) ? low : high) = middle;
  }
  return high;
}

double StagedSolver::error() const {
  double wrong = 0;
  double size = 0;
  for (const Contact& contact : contacts_) {
    wrong += (contact.bounded(contact.now.trial) - contact.now.impulse).squaredNorm();
    size += contact.now.impulse.squaredNorm();
  }
  return wrong > 0 ? std::sqrt(wrong / size) : 0;
}

void StagedSolver::finish(Problem& problem) {
  laws_.restore(problem);
  for (std::size_t index = 0; index < contacts_.size(); ++index) {
    Block& block = problem.blocks[index];
    const bool closed = contacts_[index].now.trial[0] > 0;
    problem.rows[block.first_row].bound = closed ? Bound::inside : Bound::low;
    block.grip = {.sliding = contacts_[index].slides()};
  }
}

}  // namespace berm::multibody
