#include "host/multibody/solver.hpp"

#include <algorithm>
#include <cmath>

#include "host/multibody/relaxation.hpp"

namespace berm::multibody {
namespace {

// The schedule of damping, tuned on heaps of mixed shapes. Damping is a part of a row's mobility.
constexpr double first_damping = 0.03;
constexpr double damping_fall = 10;  // After a search that ended.
constexpr double damping_rise = 4;   // After one that did not.
constexpr int max_stages = 60;
constexpr int first_sweeps = 20;              // Of relaxation, for the first anchors.
constexpr int later_sweeps = 5;               // For a fresh active set after a failed search.
constexpr double damping_tolerance = 1e-8;    // m/s of slack; less is as good as no damping.
constexpr double residual_tolerance = 1e-10;  // m/s; past it, a solve is refined once.

bool is_bounded(const Block& block, const Row& row) {
  return block.has_friction || row.low > -unbounded || row.high < unbounded;
}

// Moves the anchors to the impulses, and returns the greatest slack that damping had made.
double drop_anchors(Problem& problem) {
  double error = 0;
  for (Row& row : problem.rows) {
    error = std::max(error, row.damping * std::abs(row.impulse - row.anchor));
    row.anchor = row.impulse;
    row.damping = 0;
  }
  return error;
}

}  // namespace

Solver::Solver(const Capacity& capacity, int rounds_per_search)
    : rounds_per_search_(rounds_per_search),
      order_(capacity),
      factor_(capacity),
      mover_factor_(capacity),
      impulses_(capacity),
      pivoting_(capacity),
      islands_(capacity),
      part_order_(capacity) {
  unsolved_.reserve(capacity.movers);
  part_.reserve(capacity);
  equations_.list.reserve(capacity.rows);
  equations_.starts.reserve(capacity.blocks + 1);
  values_.reserve(capacity.rows);
}

void Solver::update_order(const Problem& problem) {
  if (!by_movers_) order_.update(problem);
}

SolveReport Solver::solve(Problem& problem, Unknowns unknowns) {
  by_movers_ = unknowns == Unknowns::velocities &&
               std::ranges::none_of(problem.blocks, &Block::has_friction);
  SolveReport report{.rows = static_cast<int>(problem.rows.size())};
  update_order(problem);
  impulses_.start(problem);
  if (rounds_per_search_ == 0) {
    report.exact = search_with_damping(problem, report);
    return report;
  }
  part_.movers = problem.movers;
  solve_active_set(problem);
  ++report.factorisations;
  if (!pivoting_.review(problem, impulses_)) search_islands(problem, report);
  return report;
}

// Most guesses are right, so one rolling rock need not have every machine factored again.
void Solver::search_islands(Problem& problem, SolveReport& report) {
  islands_.find(problem);
  unsolved_.clear();
  pivoting_.for_each_wrong_block([&](int block) {
    const int island = islands_.of_block(block);
    if (std::ranges::find(unsolved_, island) == unsolved_.end()) unsolved_.push_back(island);
  });
  pivoting_.apply(problem, impulses_);
  std::swap(order_, part_order_);
  for (const int island : unsolved_) {
    islands_.extract(problem, island, part_);
    update_order(part_);
    impulses_.start(part_);
    if (!search(part_, report)) report.exact &= search_with_damping(part_, report);
    islands_.restore(part_, island, problem);
  }
  std::swap(order_, part_order_);
}

// Redundant rows that stick answer a small conflict with a huge impulse, which misleads pivoting.
// Damping towards the last good impulses takes that away, and is then removed in stages.
bool Solver::search_with_damping(Problem& problem, SolveReport& report) {
  impulses_.reset(problem);
  relax(problem, impulses_, first_sweeps);
  drop_anchors(problem);
  double damping = first_damping;
  for (int stage = 0; stage < max_stages; ++stage) {
    for (const Block& block : problem.blocks) {
      for (int at = block.first_row; at < block.end_row(); ++at) {
        Row& row = problem.rows[at];
        if (is_bounded(block, row)) row.damping = damping * impulses_.mobility(at);
      }
    }
    if (search(problem, report)) {
      if (drop_anchors(problem) < damping_tolerance) return true;
      damping /= damping_fall;
    } else {
      restore_anchors(problem);
      relax(problem, impulses_, later_sweeps);
      drop_anchors(problem);
      damping = std::min(damping * damping_rise, 1.0);
    }
  }
  close_joints(problem);
  return false;
}

bool Solver::search(Problem& problem, SolveReport& report) {
  for (int round = 0; round < rounds_per_search_; ++round) {
    solve_active_set(problem);
    ++report.factorisations;
    if (pivoting_.review(problem, impulses_)) return true;
    pivoting_.apply(problem, impulses_);
  }
  return false;
}

void Solver::solve_active_set(Problem& problem) {
  impulses_.reset(problem);
  equations_.list.clear();
  equations_.starts.assign(1, 0);
  equations_.symmetric = true;
  for (int rank = 0; rank < std::ssize(problem.blocks); ++rank) {
    const Block& block = block_at(problem, rank);
    if (block.has_friction) {
      pose_row(problem, block, block.first_row);
      pose_shear(problem, block);
    } else {
      for (int row = block.first_row; row < block.end_row(); ++row) pose_row(problem, block, row);
    }
    equations_.starts.push_back(static_cast<int>(equations_.list.size()));
  }
  solve_equations(problem);
}

void Solver::pose_row(Problem& problem, const Block& block, int row) {
  Row& posed = problem.rows[row];
  if (posed.low == posed.high) posed.bound = Bound::low;
  if (std::isinf(bound_impulse(posed))) posed.bound = Bound::inside;
  if (posed.bound == Bound::inside) {
    add_equation(problem, row);
  } else if (bound_impulse(posed) != 0) {
    impulses_.add(problem, block, row, bound_impulse(posed));
  }
}

void Solver::pose_shear(Problem& problem, const Block& block) {
  const Row& normal = problem.rows[block.first_row];
  if (!carries_shear(block, normal)) return;
  const int along = block.first_row + 1;
  if (!block.grip.sliding) {
    add_equation(problem, along);
    add_equation(problem, along + 1);
    return;
  }
  // The normal's impulse is still zero where it is an unknown; then drag carries its share.
  impulses_.add(problem, block, along, block.shear_limit(normal.impulse));
  if (normal.bound == Bound::inside && block.grip.pressed && block.friction > 0) {
    Equation& equation = equations_.list.back();
    equation.drag = block.friction;
    for (int side = 0; side < 2; ++side) {
      equation.response[side] += block.friction * impulses_.response(along)[side];
    }
    equations_.symmetric = false;
  }
  if (block.grip.softness < unbounded) add_equation(problem, along + 1, block.grip.softness);
}

void Solver::add_equation(const Problem& problem, int row, double softness) {
  const double compliance = problem.rows[row].compliance + problem.rows[row].damping + softness;
  equations_.list.push_back({row, compliance, 0, impulses_.response(row), impulses_.mobility(row)});
}

void Solver::solve_equations(Problem& problem) {
  by_movers_ ? mover_factor_.factor(problem, equations_)
             : factor_.factor(problem, order_, equations_);
  for (int pass = 0; pass < 2; ++pass) {
    if (find_residuals(problem) < residual_tolerance && pass > 0) return;
    if (by_movers_) {
      mover_factor_.solve(problem, equations_, values_);
      impulses_.add_all(problem, equations_, values_);
      continue;
    }
    factor_.solve(values_);
    for (int rank = 0; rank < std::ssize(problem.blocks); ++rank) {
      const Block& block = block_at(problem, rank);
      for (int at = equations_.starts[rank]; at < equations_.starts[rank + 1]; ++at) {
        const Equation& equation = equations_.list[at];
        impulses_.add(problem, block, equation.row, values_[at]);
        if (equation.drag > 0) {
          impulses_.add(problem, block, equation.row + 1, equation.drag * values_[at]);
        }
      }
    }
  }
}

double Solver::find_residuals(const Problem& problem) {
  values_.resize(equations_.list.size());
  double greatest = 0;
  for (int rank = 0; rank < std::ssize(problem.blocks); ++rank) {
    const Block& block = block_at(problem, rank);
    for (int at = equations_.starts[rank]; at < equations_.starts[rank + 1]; ++at) {
      const Equation& equation = equations_.list[at];
      const Row& row = problem.rows[equation.row];
      values_[at] = row.target + row.damping * row.anchor - problem.speed(block, row) -
                    equation.compliance * row.impulse;
      greatest = std::max(greatest, std::abs(values_[at]));
    }
  }
  return greatest;
}

void Solver::restore_anchors(Problem& problem) {
  impulses_.reset(problem);
  for (const Block& block : problem.blocks) {
    for (int at = block.first_row; at < block.end_row(); ++at) {
      problem.rows[at].damping = 0;
      impulses_.add(problem, block, at, problem.rows[at].anchor);
    }
  }
}

// Holds every bounded impulse and solves for the rest, so that even an inexact step keeps joints.
void Solver::close_joints(Problem& problem) {
  equations_.list.clear();
  equations_.starts.assign(1, 0);
  equations_.symmetric = true;
  for (int rank = 0; rank < std::ssize(problem.blocks); ++rank) {
    const Block& block = block_at(problem, rank);
    for (int at = block.first_row; at < block.end_row(); ++at) {
      if (!is_bounded(block, problem.rows[at])) add_equation(problem, at);
    }
    equations_.starts.push_back(static_cast<int>(equations_.list.size()));
  }
  solve_equations(problem);
}

}  // namespace berm::multibody
