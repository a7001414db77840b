// A body's shape as the soil sees it: a signed distance and a velocity.
#pragma once

#include "kernels/math/int_lanes.hpp"
#include "kernels/math/vec3.hpp"
#include "kernels/shapes/field.hpp"

namespace berm {

enum class Primitive : int { box, sphere, cylinder, capsule, mesh };

/// What a picture shows a shape as.
enum class Livery : int { machine, tool, running_gear, rock };

struct MovingShape {
  Primitive primitive;
  int body;
  int stands_on_ground;  ///< Whether the resting surface would push it, were that to rise.
  Float3 half_size;      ///< Round shapes: x is the radius and z half the straight length.
  Float3 position;
  Rotation axes;
  Float3 extent;    ///< Half the edges of the box, in its own axes, that holds it.
  Float3 velocity;  ///< At `position`.
  Float3 spin;
  float top_speed;  ///< Of any point on it.
  float friction;
  float adhesion;  ///< Pa
  Livery livery{};
  Field field{};  ///< Of a mesh. Its values are in the memory of whoever asks for distances.
};

BERM_INLINE float sign_of(float a) { return a < 0 ? -1.0F : 1.0F; }

BERM_INLINE Distance distance_to_box(const Float3& p, const Float3& half) {
  const Float3 over{magnitude(p.x) - half.x, magnitude(p.y) - half.y, magnitude(p.z) - half.z};
  const float deepest = larger(over.x, larger(over.y, over.z));
  if (deepest > 1e-9F) {
    const Float3 away{copysignf(larger(over.x, 0.0F), p.x), copysignf(larger(over.y, 0.0F), p.y),
                      copysignf(larger(over.z, 0.0F), p.z)};
    const float distance = length(away);
    return {away * (1 / distance), distance};
  }
  if (over.x == deepest) return {{sign_of(p.x), 0, 0}, deepest};
  if (over.y == deepest) return {{0, sign_of(p.y), 0}, deepest};
  return {{0, 0, sign_of(p.z)}, deepest};
}

/// A cylinder is a rectangle turned about z.
BERM_FN Distance distance_to_cylinder(const Float3& p, const Float3& half) {
  const float radial = square_root(fused(p.x, p.x, p.y * p.y));
  const Distance flat = distance_to_box({radial, 0, p.z}, {half.x, 1e9F, half.z});
  const Float3 outward = radial > 1e-12F ? Float3{p.x / radial, p.y / radial, 0} : Float3{1, 0, 0};
  return {{outward.x * flat.normal.x, outward.y * flat.normal.x, flat.normal.z}, flat.distance};
}

/// A sphere is a capsule of no length.
BERM_FN Distance distance_to_capsule(const Float3& p, float radius, float half_length) {
  const Float3 away{p.x, p.y, p.z - clamped(p.z, -half_length, half_length)};
  return {unit(away), length(away) - radius};
}

/// In the shape's own frame.
BERM_INLINE Distance local_distance_to(const MovingShape& shape, const Float3& p) {
  const Float3& half = shape.half_size;
  Distance local{};
  if (shape.primitive == Primitive::box) {
    local = distance_to_box(p, half);
  } else if (shape.primitive == Primitive::cylinder) {
    local = distance_to_cylinder(p, half);
  } else if (shape.primitive == Primitive::mesh) {
    local = read_field(shape.field, p).face;
  } else {
    local = distance_to_capsule(p, half.x, shape.primitive == Primitive::capsule ? half.z : 0);
  }
  return local;
}

BERM_INLINE Distance distance_to(const MovingShape& shape, const Float3& point) {
  const Distance local = local_distance_to(shape, to_frame(shape.axes, point - shape.position));
  return {to_world(shape.axes, local.normal), local.distance};
}

/// The same bits for a box, from a vector of points and with no branch.
template <class L>
BERM_INLINE DistanceOf<L> distances_to_box(const MovingShape& shape, const Vec3<L>& points) {
  const Vec3<L> p = to_frame(shape.axes, points - splat<L>(shape.position));
  const Float3& half = shape.half_size;
  const Vec3<L> over{magnitude(p.x) - half.x, magnitude(p.y) - half.y, magnitude(p.z) - half.z};
  const L deepest = larger(over.x, larger(over.y, over.z));
  const auto beyond = [](L by, L side) BERM_LAMBDA { return with_sign_of(larger(by, L{}), side); };
  const Vec3<L> away{beyond(over.x, p.x), beyond(over.y, p.y), beyond(over.z, p.z)};
  const L distance = length(away);
  const auto outside = deepest > 1e-9F;
  const auto part = [&](L of_away, auto is_nearest, L side) BERM_LAMBDA {
    const L sign = side < 0.0F ? splat<L>(-1) : splat<L>(1);
    return outside ? of_away * (1.0F / distance) : (is_nearest ? sign : L{});
  };
  const Vec3<L> normal{part(away.x, over.x == deepest, p.x),
                       part(away.y, over.x != deepest && over.y == deepest, p.y),
                       part(away.z, over.x != deepest && over.y != deepest, p.z)};
  return {to_world(shape.axes, normal), outside ? distance : deepest};
}

/// A quick test that never wrongly says no.
BERM_INLINE bool may_be_within(const MovingShape& shape, const Float3& point, float distance) {
  const Float3 p = to_frame(shape.axes, point - shape.position);
  const Float3& half = shape.extent;
  return larger(magnitude(p.x) - half.x, larger(magnitude(p.y) - half.y, magnitude(p.z) - half.z)) <
         distance;
}

template <class L = float>
BERM_INLINE Vec3<L> velocity_at(const MovingShape& shape, const Vec3<L>& point) {
  return splat<L>(shape.velocity) + cross(splat<L>(shape.spin), point - splat<L>(shape.position));
}

}  // namespace berm
