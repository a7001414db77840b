// Solves a step of the meshfree solids as the paper does, with a sparse factorisation.
#pragma once

#include "host/simulation/batch.hpp"

namespace berm::bench {

/// What the factorisations have cost, s.
struct DirectCost {
  double factor_seconds = 0;
};

/// From now on each step assembles and factors its elastic matrix with Eigen. The yield and the
/// contacts are then solved by substitutions on those factors, to the scene's tolerance. For the
/// `cpu` back end. `cost` must outlive the steps.
void solve_solids_directly(Batch& simulation, DirectCost& cost);

}  // namespace berm::bench
