// Lends each world the solver of the thread that is stepping it.
#pragma once

#include "host/multibody/split_solver.hpp"

namespace berm::multibody {

/// A solver's storage is over a megabyte, and all but its elimination order is scratch. Shared, it
/// stays in the core's cache however many worlds there are.
class BorrowedSolver {
 public:
  explicit BorrowedSolver(const Capacity& capacity);

  SolveReport solve(Problem& problem, int contacts, ContactHistory& history,
                    Care care = Care::full);

 private:
  Capacity capacity_;
  Elimination order_;
};

}  // namespace berm::multibody
