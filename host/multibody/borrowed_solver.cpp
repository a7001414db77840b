#include "host/multibody/borrowed_solver.hpp"

#include <algorithm>
#include <memory>

namespace berm::multibody {
namespace {

std::unique_ptr<SplitSolver>& solver_of_this_thread(const Capacity& needs) {
  thread_local std::unique_ptr<SplitSolver> solver;
  thread_local Capacity room;
  if (!solver || needs.movers > room.movers || needs.blocks > room.blocks ||
      needs.rows > room.rows || needs.terms > room.terms) {
    solver.reset();
    room = {std::max(room.movers, needs.movers), std::max(room.blocks, needs.blocks),
            std::max(room.rows, needs.rows), std::max(room.terms, needs.terms)};
    solver = std::make_unique<SplitSolver>(room);
  }
  return solver;
}

}  // namespace

BorrowedSolver::BorrowedSolver(const Capacity& capacity)
    : capacity_(capacity), order_(direct_share(capacity)) {
  solver_of_this_thread(capacity);
}

SolveReport BorrowedSolver::solve(Problem& problem, int contacts, ContactHistory& history,
                                  Care care) {
  // Taken for the while, so that an exception leaves no half-used solver for the next world.
  std::unique_ptr<SplitSolver>& home = solver_of_this_thread(capacity_);
  std::unique_ptr<SplitSolver> solver = std::move(home);
  std::swap(solver->order(), order_);
  const SolveReport report = solver->solve(problem, contacts, history, care);
  std::swap(solver->order(), order_);
  home = std::move(solver);
  return report;
}

}  // namespace berm::multibody
