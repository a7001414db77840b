// Vectors of three lanes, planes and rotations.
#pragma once

#include "kernels/math/lanes.hpp"

namespace berm {

template <class L>
struct Vec3 {
  L x;
  L y;
  L z;
};
using Float3 = Vec3<float>;

template <class L>
BERM_INLINE Vec3<L> splat(const Float3& a) {
  return {splat<L>(a.x), splat<L>(a.y), splat<L>(a.z)};
}

template <class L>
BERM_INLINE Float3 lane_value(const Vec3<L>& a, int lane) {
  return {lane_value(a.x, lane), lane_value(a.y, lane), lane_value(a.z, lane)};
}

template <class L>
BERM_INLINE Vec3<L> operator+(const Vec3<L>& a, const Vec3<L>& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
template <class L>
BERM_INLINE Vec3<L> operator-(const Vec3<L>& a, const Vec3<L>& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
template <class L>
BERM_INLINE Vec3<L> operator*(const Vec3<L>& a, L scale) {
  return {a.x * scale, a.y * scale, a.z * scale};
}

/// a·scale + b.
template <class L>
BERM_INLINE Vec3<L> fused(const Vec3<L>& a, L scale, const Vec3<L>& b) {
  return {fused(a.x, scale, b.x), fused(a.y, scale, b.y), fused(a.z, scale, b.z)};
}

template <class L>
BERM_INLINE L dot(const Vec3<L>& a, const Vec3<L>& b) {
  return fused(a.z, b.z, fused(a.y, b.y, a.x * b.x));
}

template <class L>
BERM_INLINE Vec3<L> cross(const Vec3<L>& a, const Vec3<L>& b) {
  return {fused(a.y, b.z, -(a.z * b.y)), fused(a.z, b.x, -(a.x * b.z)),
          fused(a.x, b.y, -(a.y * b.x))};
}

/// sum + a × b.
template <class L>
BERM_INLINE Vec3<L> plus_cross(const Vec3<L>& sum, const Vec3<L>& a, const Vec3<L>& b) {
  return {fused(a.y, b.z, fused(-a.z, b.y, sum.x)), fused(a.z, b.x, fused(-a.x, b.z, sum.y)),
          fused(a.x, b.y, fused(-a.y, b.x, sum.z))};
}

template <class L>
BERM_INLINE L length(const Vec3<L>& a) {
  return square_root(dot(a, a));
}

/// Straight up for a vector with no direction.
BERM_INLINE Float3 unit(const Float3& a) {
  const float size = length(a);
  return size > 1e-20F ? a * (1 / size) : Float3{0, 0, 1};
}

struct Plane {
  Float3 normal;
  float offset;
};

template <class L = float>
BERM_INLINE L height_above(const Plane& plane, const Vec3<L>& point) {
  return dot(splat<L>(plane.normal), point) - plane.offset;
}

/// A frame's axes, in world coordinates.
struct Rotation {
  Float3 x;
  Float3 y;
  Float3 z;
};

template <class L = float>
BERM_INLINE Vec3<L> to_frame(const Rotation& axes, const Vec3<L>& a) {
  return {dot(splat<L>(axes.x), a), dot(splat<L>(axes.y), a), dot(splat<L>(axes.z), a)};
}

template <class L = float>
BERM_INLINE Vec3<L> to_world(const Rotation& axes, const Vec3<L>& a) {
  return fused(splat<L>(axes.z), a.z, fused(splat<L>(axes.y), a.y, splat<L>(axes.x) * a.x));
}

}  // namespace berm
