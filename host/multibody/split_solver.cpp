#include "host/multibody/split_solver.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "host/multibody/relaxation.hpp"

namespace berm::multibody {
namespace {

constexpr int sweeps = 30;
// Of a normal's mobility, about its last impulse. It lets redundant normals share their load.
constexpr double normal_softness = 1e-3;
// The direct solver's storage is quadratic in this. A larger machine makes it grow.
constexpr int most_reserved_blocks = 4096;

}  // namespace

Capacity direct_share(Capacity capacity) {
  if (capacity.blocks <= most_reserved_blocks) return capacity;
  capacity.rows = most_reserved_blocks * (capacity.rows / capacity.blocks + 1);
  capacity.blocks = most_reserved_blocks;
  return capacity;
}

SplitSolver::SplitSolver(const Capacity& capacity)
    : direct_(direct_share(capacity)),
      staged_(capacity),
      methods_(capacity),
      laws_(capacity),
      impulses_(capacity),
      part_(capacity),
      machines_(direct_share(capacity)) {}

SolveReport SplitSolver::solve(Problem& problem, int contacts, ContactHistory& history, Care care) {
  care_ = care;
  report_ = {.rows = static_cast<int>(problem.rows.size())};
  history.recall(problem, contacts);
  bool alike = true;
  if (contacts > few_contacts) {
    methods_.choose(problem, contacts);
    for (int block = 1; block < std::ssize(problem.blocks); ++block) {
      alike = alike && methods_.of_block(block) == methods_.of_block(0);
    }
  }
  if (alike) {
    solve_by(contacts > few_contacts ? methods_.of_block(0) : Method::exact, problem, contacts);
  } else {
    for (const Method method : {Method::exact, Method::staged, Method::split, Method::swept}) {
      const auto has_method = [&](int block) { return methods_.of_block(block) == method; };
      if (!part_.take(problem, contacts, has_method)) continue;
      solve_by(method, part_.problem, part_.contacts);
      part_.put_back(problem);
    }
  }
  if (care == Care::full) history.record(problem, contacts);
  return report_;
}

void SplitSolver::solve_by(Method method, Problem& problem, int contacts) {
  if (method == Method::exact) {
    const SolveReport report = direct_.solve(problem);
    report_.factorisations += report.factorisations;
    report_.exact = report_.exact && report.exact;
    return;
  }
  report_.exact = false;
  if (method == Method::staged) {
    report_.factorisations += staged_.solve(problem, contacts, direct_, care_);
    return;
  }
  if (method == Method::split) {
    solve_normals(problem, contacts);
  } else {
    warm_start(problem, contacts);
  }
  // The sweeps cover the machines' rows too, or the heap would meet each of their bodies as free.
  relax(problem, impulses_, sweeps);
  solve_machines(problem, contacts);
}

// Joints, soil and normals, with the last step's friction.
void SplitSolver::solve_normals(Problem& problem, int contacts) {
  laws_.set_aside(problem, contacts);
  for (const Block& block : std::span(problem.blocks).first(contacts)) {
    const std::span<Row> rows = rows_of(problem, block);
    const double softening = normal_softness * normal_mobility(problem, block);
    rows[0].compliance += softening;
    rows[0].target += softening * rows[0].impulse;
    for (Row& shear : rows.subspan(1)) hold(shear, shear.impulse);
  }
  report_.factorisations += direct_.solve(problem).factorisations;
  laws_.restore(problem);
  for (const Block& block : std::span(problem.blocks).first(contacts)) {
    for (Row& shear : rows_of(problem, block).subspan(1)) shear.bound = Bound::inside;
  }
  impulses_.start(problem);
}

// After a landing the last impulses would throw the heap back up, so they are scaled by the factor
// in [0, 1] that leaves the least energy.
void SplitSolver::warm_start(Problem& problem, int contacts) {
  const auto for_each_loose_row = [&](auto visit) {
    for (const Block& block : std::span(problem.blocks).first(contacts)) {
      if (!methods_.is_loose(problem, block)) continue;
      for (int at = block.first_row; at < block.end_row(); ++at) visit(block, at);
    }
  };
  const auto slope = [&] {
    double sum = 0;
    for_each_loose_row([&](const Block& block, int at) {
      sum += problem.rows[at].impulse * problem.slack(block, problem.rows[at]);
    });
    return sum;
  };
  impulses_.start(problem);
  const double free_slope = slope();
  const auto apply = [&](const Block& block, int at) {
    impulses_.add(problem, block, at, std::exchange(problem.rows[at].impulse, 0));
  };
  for_each_loose_row(apply);
  const double curvature = slope() - free_slope;
  for (const Block& block : std::span(problem.blocks).first(contacts)) {
    if (methods_.is_loose(problem, block)) continue;
    for (int at = block.first_row; at < block.end_row(); ++at) apply(block, at);
  }
  solve_machines(problem, contacts);
  if (!machines_.problem.blocks.empty()) impulses_.start(problem);  // Shear rows have turned.
  const double excess = curvature > 0 ? std::clamp(slope() / curvature, 0.0, 1.0) : 0;
  for_each_loose_row([&](const Block& block, int at) {
    impulses_.add(problem, block, at, -excess * problem.rows[at].impulse);
  });
}

// Holds the contacts of loose bodies, and solves all else afresh.
void SplitSolver::solve_machines(Problem& problem, int contacts) {
  const auto is_machine = [&](int block) {
    return block >= contacts || !methods_.is_loose(problem, problem.blocks[block]);
  };
  if (!machines_.take(problem, contacts, is_machine)) return;
  for (int index = 0; index < std::ssize(problem.blocks); ++index) {
    if (!is_machine(index)) continue;
    const Block& block = problem.blocks[index];
    for (int at = block.first_row; at < block.end_row(); ++at) {
      impulses_.add(problem, block, at, -problem.rows[at].impulse);
    }
  }
  machines_.problem.movers = problem.movers;
  solve_by(machines_.contacts > few_contacts ? Method::staged : Method::exact, machines_.problem,
           machines_.contacts);
  machines_.put_back(problem);
}

}  // namespace berm::multibody
