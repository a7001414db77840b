// The meshfree solid's step again, in double precision, by finite differences and a direct solve.
#pragma once

#include "host/soil/mls/specimen.hpp"

namespace berm::bench {

/// A sheared block on a held base, part-way through a twist and a squeeze that make soil yield.
SpecimenPlan twisted_block(const SolidMaterial& material, const BackendOptions& backend);

/// How far the kernels' Jacobian, and its transpose, are from finite differences, as a share.
double jacobian_error(const SpecimenPlan& plan);

/// How far one step on the back end is from the direct solve, as a share of the greatest change of
/// velocity. `material` is the plan's.
double iteration_error(const SpecimenPlan& plan, const SolidMaterial& material,
                       const BackendOptions& backend);

}  // namespace berm::bench
