// Where a ray meets the ground, a shape or a sphere.
#pragma once

#include "kernels/contact/particle.hpp"
#include "kernels/sensors/ground_height.hpp"
#include "kernels/shapes/moving_shape.hpp"

namespace berm {

struct Ray {
  Float3 origin;
  Float3 direction;  ///< Of unit length.
};

inline constexpr float no_hit = 1e30F;

BERM_INLINE Float3 point_on(const Ray& ray, float distance) {
  return fused(ray.direction, distance, ray.origin);
}

/// The distance to where the ray enters, negative if it starts inside or past it, or `no_hit`.
BERM_INLINE float cast_at(const Ray& ray, const Sphere& sphere) {
  const Float3 to_centre = sphere.centre - ray.origin;
  const float along = dot(to_centre, ray.direction);
  const Float3 aside = fused(ray.direction, -along, to_centre);
  const float chord_squared = sphere.radius * sphere.radius - dot(aside, aside);
  return chord_squared < 0 ? no_hit : along - square_root(chord_squared);
}

/// The stretch of a ray that is left to search. It is empty if `from` is past `to`.
struct Stretch {
  float from;
  float to;
};

/// Keeps the part of `stretch` where origin + distance × direction is within ±`half`.
BERM_INLINE Stretch within_slab(const Stretch& stretch, float origin, float direction, float half) {
  const float inverse = 1 / copysignf(larger(magnitude(direction), 1e-12F), direction);
  const float middle = -origin * inverse;
  const float reach = half * magnitude(inverse);
  return {larger(stretch.from, middle - reach), smaller(stretch.to, middle + reach)};
}

/// Newton's method on the distance, which for a convex shape never overshoots.
BERM_FN float cast_at_convex(const Ray& ray, const MovingShape& shape, const Stretch& stretch) {
  const float tolerance = 1e-3F * length(shape.extent);
  float distance = stretch.from;
  for (int iteration = 0; iteration < 32 && distance < stretch.to; ++iteration) {
    const Distance to = distance_to(shape, point_on(ray, distance));
    if (to.distance < tolerance) return distance;
    const float closing = -dot(to.normal, ray.direction);
    if (closing <= 1e-6F) break;
    distance += to.distance / closing;
  }
  return no_hit;
}

/// Strides by the distance to the surface. The ray is in the field's frame, and the stretch within
/// its grid.
BERM_FN float cast_at_field(const Ray& ray, const Field& field, const Stretch& stretch) {
  const float tolerance = 0.2F * field.spacing;
  const float per_cell = 1 / field.spacing;
  const Ray in_cells{(ray.origin - field.origin) * per_cell, ray.direction};
  // Enough to cross the grid in the shortest strides, and a bound where rounding stalls them.
  const int most_strides = 5 * (field.size_x + field.size_y + field.size_z);
  float distance = stretch.from;
  for (int stride = 0; stride < most_strides && distance < stretch.to; ++stride) {
    const float clearance = sample(field, point_on(in_cells, distance * per_cell)).value;
    if (clearance < tolerance) return distance;
    distance += clearance;
  }
  return no_hit;
}

/// A ray in a shape's frame, and the stretch of it that is within the shape's bounds.
struct Approach {
  Ray own;
  Stretch stretch;
};

/// Curved shapes are sought within bounds this much larger than they are.
inline constexpr float bounds_slack = 1.01F;

/// Most rays miss most shapes, so a sphere round the bounds is tried first.
BERM_INLINE Approach approach(const Ray& ray, const MovingShape& shape, float range, float slack) {
  const Float3 offset = ray.origin - shape.position;
  const Float3 half = shape.extent * slack;
  const Float3 aside = fused(ray.direction, -dot(offset, ray.direction), offset);
  if (dot(aside, aside) > dot(half, half)) return {ray, {no_hit, 0}};
  const Ray own{to_frame(shape.axes, offset), to_frame(shape.axes, ray.direction)};
  Stretch stretch = within_slab({0, range}, own.origin.x, own.direction.x, half.x);
  stretch = within_slab(stretch, own.origin.y, own.direction.y, half.y);
  return {own, within_slab(stretch, own.origin.z, own.direction.z, half.z)};
}

/// Looks no further than `range`. A ray that starts in the shape meets it at once.
BERM_FN float cast_at(const Ray& ray, const MovingShape& shape, float range = no_hit) {
  const Approach way = approach(ray, shape, range, bounds_slack);
  if (way.stretch.from > way.stretch.to) return no_hit;
  return shape.primitive == Primitive::mesh ? cast_at_field(way.own, shape.field, way.stretch)
                                            : cast_at_convex(ray, shape, way.stretch);
}

/// The same as `cast_at_field`, from where the ray has left any wall that it starts in.
BERM_FN float look_at_field(const Ray& ray, const Field& field, Stretch stretch) {
  const auto clearance = [&](float distance) {
    return sample(field, (point_on(ray, distance) - field.origin) * (1 / field.spacing)).value;
  };
  const float least = 0.25F * field.spacing;
  if (stretch.from == 0) {
    while (stretch.from < stretch.to && clearance(stretch.from) < least) stretch.from += least;
  }
  const float distance = cast_at_field(ray, field, stretch);
  if (distance == no_hit) return no_hit;
  return larger(distance + clearance(distance), 0.5F * distance);
}

/// The same as `cast_at`, but nearer to the true surface, and the ray sees out of a shape that it
/// starts in or on. So a camera may sit in a cab that is a solid box.
BERM_FN float look_at(const Ray& ray, const MovingShape& shape, float range) {
  constexpr float skin = 1e-4F;  // m
  const bool box = shape.primitive == Primitive::box;
  const Approach way = approach(ray, shape, range, box ? 1 : bounds_slack);
  if (way.stretch.from > way.stretch.to) return no_hit;
  if (box) return way.stretch.from > skin ? way.stretch.from : no_hit;
  if (shape.primitive == Primitive::mesh) return look_at_field(way.own, shape.field, way.stretch);
  const float distance = cast_at_convex(ray, shape, way.stretch);
  if (distance == 0 || distance == no_hit) return no_hit;
  const Distance rest = distance_to(shape, point_on(ray, distance));
  const float closing = -dot(rest.normal, ray.direction);
  return closing > 0.1F ? distance + rest.distance / closing : distance;
}

/// The part of a ray that is within `range`, below `ceiling`, and within a voxel of the map.
BERM_INLINE Stretch over_map(const Ray& ray, const Site& site, float range, float ceiling) {
  const auto clip = [&](const Stretch& stretch, float origin, float direction, int low, int high) {
    const float half_voxel = 0.5F * site.voxel;
    return within_slab(stretch, origin - static_cast<float>(low + high) * half_voxel, direction,
                       static_cast<float>(high - low + 2) * half_voxel);
  };
  const ColumnRect& map = site.extent;
  Stretch stretch = clip({0, range}, ray.origin.x, ray.direction.x, map.x0, map.x1);
  stretch = clip(stretch, ray.origin.y, ray.direction.y, map.y0, map.y1);
  const float headroom = ceiling - ray.origin.z;
  const float climb = ray.direction.z;
  if (headroom < 0)
    return {climb < 0 ? larger(stretch.from, headroom / climb) : no_hit, stretch.to};
  return {stretch.from, climb > 0 ? smaller(stretch.to, headroom / climb) : stretch.to};
}

/// A point on a ray.
struct Probe {
  float distance;
  float clearance;  ///< Above the ground; `no_hit` off the map.
};

BERM_FN Probe probe_ground(const Ray& ray, const Surface& surface, float distance) {
  const Float3 point = point_on(ray, distance);
  const GroundPoint ground = sensed_ground(surface, point.x, point.y);
  return {distance, ground.exists ? point.z - ground.height : no_hit};
}

/// Where the ray enters the ground or leaves the map, as it has by `after`. False position is exact
/// on a plane, and halving takes over at creases and borders.
BERM_FN Probe find_crossing(const Ray& ray, const Surface& surface, Probe before, Probe after) {
  const bool on_map = before.clearance != no_hit;
  const float tolerance = to_metres(surface.site, 1);
  for (int round = 0; round < 10; ++round) {
    const bool smooth = round < 3 && before.clearance != no_hit && after.clearance != no_hit;
    const float share = smooth ? before.clearance / (before.clearance - after.clearance) : 0.5F;
    const Probe middle =
        probe_ground(ray, surface, fused(after.distance - before.distance, share, before.distance));
    if (magnitude(middle.clearance) < tolerance) return middle;
    if (middle.clearance < 0 || (on_map && middle.clearance == no_hit)) {
      after = middle;
    } else {
      before = middle;
    }
  }
  return after;
}

/// Marches over the ground out to `range`, in strides that grow with height and distance. No ground
/// is as high as `ceiling`.
BERM_FN float cast_at(const Ray& ray, const Surface& surface, float range, float ceiling = no_hit) {
  const Site& site = surface.site;
  const Stretch stretch = over_map(ray, site, range, ceiling);
  if (stretch.from > stretch.to) return no_hit;
  Probe at = probe_ground(ray, surface, stretch.from);
  while (at.clearance >= 0) {
    if (at.distance >= stretch.to) return no_hit;
    const float least = fused(at.distance, 0.01F, 0.5F * site.voxel);
    const bool on_map = at.clearance != no_hit;
    const float stride = on_map ? larger(least, 0.7F * at.clearance) : 2 * least;
    const Probe next = probe_ground(ray, surface, at.distance + stride);
    // A stride that leaves the map may have met the ground on the way.
    const bool crosses = next.clearance < 0 || (on_map && next.clearance == no_hit);
    at = crosses ? find_crossing(ray, surface, at, next) : next;
    if (crosses && at.clearance != no_hit) break;
  }
  // Deeper than bedrock, the ray has come in under the map's border.
  const bool hit = at.clearance > -to_metres(site, site.depth) - site.voxel;
  return hit && at.distance < range ? at.distance : no_hit;
}

/// A pinhole camera. `right` and `down` are one pixel long, a unit along `forward`.
struct Lens {
  Float3 eye;
  Float3 forward;
  Float3 right;
  Float3 down;
  int width;
  int height;
};

BERM_INLINE Ray ray_through(const Lens& lens, int x, int y) {
  const float u = static_cast<float>(2 * x + 1 - lens.width) / 2;
  const float v = static_cast<float>(2 * y + 1 - lens.height) / 2;
  return {lens.eye, unit(fused(lens.down, v, fused(lens.right, u, lens.forward)))};
}

}  // namespace berm
