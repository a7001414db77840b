// The law of a contact on a meshfree solid: an implicit spring, with Coulomb friction.
//
// The solid's iteration is on velocities, so a contact's impulse must follow from them. The spring
// is several times as stiff as the cell behind it.
#pragma once

#include "kernels/math/vec3.hpp"

namespace berm {

/// Impulses are on the solid, and velocities are the solid's against what it touches.
struct ContactSpring {
  Float3 normal;
  float grip;     ///< The impulse for a unit of velocity, kg.
  float opening;  ///< The speed along the normal at which it bears nothing.
  float friction;
  float adhesion;  ///< An impulse.
  Float3 held;     ///< The last step's impulse. What sticks is a spring about it.
  int is_tied;     ///< Then it neither slides nor opens.
};

BERM_INLINE Float3 impulse_of(const ContactSpring& spring, const Float3& velocity) {
  const Float3 stuck = fused(velocity, -spring.grip, spring.held);
  if (spring.is_tied != 0) return stuck;
  const float push = spring.grip * (spring.opening - dot(velocity, spring.normal));
  if (push <= 0) return {};
  const Float3 shear = fused(spring.normal, -dot(stuck, spring.normal), stuck);
  // Adhesion sets in with the first pressure, since a jump would leave the step with no solution.
  const float limit = fused(spring.friction, push, smaller(spring.adhesion, push));
  const float size = length(shear);
  return fused(shear, size > limit ? limit / size : 1, spring.normal * push);
}

}  // namespace berm
