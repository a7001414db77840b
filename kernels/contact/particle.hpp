// The records that describe a particle, and what it touches.
#pragma once

#include <cstdint>

#include "kernels/math/quad_pair.hpp"

namespace berm {

struct alignas(16) Sphere {
  Float3 centre;
  float radius;
};

/// All that a sweep reads and writes of a particle: half a cache line.
template <class L>
struct MotionOf {
  Quad<L> linear;   ///< Velocity, and inverse mass.
  Quad<L> angular;  ///< Spin, and inverse moment of inertia.
};
using Motion = MotionOf<float>;
static_assert(sizeof(Motion) == 32);

/// Where a particle meets the ground or a body, neither of which it can move.
struct BoundaryPoint {
  Quad<float> geometry;  ///< The normal, towards the particle, and the gap.
  Quad<float> linear;    ///< The boundary's velocity there, and the friction coefficient.
  Quad<float> angular;   ///< Its spin, and the coefficient of rolling resistance.
  Quad<float> adhesion;  ///< The scalar alone: Pa.
};

/// What a contact gave its first particle in one step.
template <class L>
struct ImpulseOf {
  Quad<L> linear;   ///< The friction impulse, and the size of the normal impulse.
  Quad<L> angular;  ///< The rolling impulse, and the upward part of the whole linear impulse.
};
using Impulse = ImpulseOf<float>;

template <class L>
BERM_INLINE MotionOf<L> gather_motion(Span<Motion> motions, const RecordIndex* index) {
  // GCC keeps a constant record in memory, and would copy this one out in small pieces.
  QuadPair<L> pair = gather_pair<L>(motions, index);
  return {pair.first, pair.second};
}

template <class L>
BERM_INLINE void scatter_motion(const MotionOf<L>& motion, Span<Motion> motions,
                                const RecordIndex* index) {
  scatter_pair(motion.linear, motion.angular, motions, index);
}

}  // namespace berm
