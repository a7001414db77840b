// Solves each island of a step's problem by the method that suits it, and splits the solve of
// heaps.
#pragma once

#include "host/multibody/contact_history.hpp"
#include "host/multibody/methods.hpp"
#include "host/multibody/staged_solver.hpp"
#include "host/multibody/subproblem.hpp"

namespace berm::multibody {

class SplitSolver {
 public:
  explicit SplitSolver(const Capacity& capacity);

  /// Sets the rows' impulses and adds their effect to the movers' velocities. The report is exact
  /// only if every island was solved exactly. The first `contacts` blocks are the rigid contacts.
  SolveReport solve(Problem& problem, int contacts, ContactHistory& history,
                    Care care = Care::full);
  Elimination& order() { return direct_.order(); }

 private:
  void solve_by(Method method, Problem& problem, int contacts);
  void solve_normals(Problem& problem, int contacts);
  void warm_start(Problem& problem, int contacts);
  void solve_machines(Problem& problem, int contacts);

  Solver direct_;
  StagedSolver staged_;
  Methods methods_;
  ContactLaws laws_;
  Impulses impulses_;
  Subproblem part_;      ///< The islands of one method.
  Subproblem machines_;  ///< Of those, all but the contacts of loose bodies.
  Care care_ = Care::full;
  SolveReport report_;
};

/// The part of a capacity that the direct solver sets storage aside for.
Capacity direct_share(Capacity capacity);

}  // namespace berm::multibody
