// The grid of rays that a camera or a lidar casts, and which of them may meet a sphere.
#pragma once

#include "kernels/sensors/ray.hpp"

namespace berm {

struct Angle {
  float cosine;
  float sine;
};

/// A camera has only its lens. A lidar's lens has axes of unit length.
struct Fan {
  Lens lens;
  Span<const Angle> azimuths{};    ///< Of each column, evenly spaced and rising.
  Span<const Angle> elevations{};  ///< Of each row.
  float first_azimuth = 0;         ///< Within ±π.
  float columns_per_radian = 0;
};

BERM_INLINE bool is_lidar(const Fan& fan) { return fan.azimuths.size > 0; }

/// In the lidar's own frame.
BERM_INLINE Float3 beam_of(const Fan& fan, int x, int y) {
  const Angle azimuth = fan.azimuths[x];
  const Angle elevation = fan.elevations[y];
  return {elevation.cosine * azimuth.cosine, elevation.cosine * azimuth.sine, elevation.sine};
}

BERM_INLINE Ray ray_through(const Fan& fan, int x, int y) {
  const Lens& lens = fan.lens;
  if (!is_lidar(fan)) return ray_through(lens, x, y);
  const Float3 beam = beam_of(fan, x, y);
  return {lens.eye, fused(lens.down, -beam.z, fused(lens.right, -beam.y, lens.forward * beam.x))};
}

/// Rows or columns [first, end).
struct Interval {
  int first;
  int end;
};

/// Those of [0, count) that lie from `low` to `high`, with a little slack for rounding.
BERM_INLINE Interval indices_within(float low, float high, int count) {
  constexpr float slack = 0.01F;
  const auto above = [&](float place) {
    return static_cast<int>(clamped(place + 1, 0.0F, static_cast<float>(count)));
  };
  return {above(low - slack), above(high + slack)};
}

/// The pixels along one axis of a picture that lie between the tangents to a sphere. Its centre is
/// `offset` from the eye and `depth` ahead of it, and `axis` is one pixel long.
BERM_INLINE Interval pixels_covering(const Float3& offset, float depth, float radius,
                                     const Float3& axis, int pixels) {
  const float focal = 1 / length(axis);
  const float aside = dot(offset, axis) * focal;
  const float middle = 0.5F * static_cast<float>(pixels - 1);
  if (depth < 1.1F * radius) {
    const bool out_of_view = (magnitude(aside) - radius) * focal > (depth + radius) * (middle + 1);
    return {0, out_of_view ? 0 : pixels};
  }
  const float square = depth * depth - radius * radius;
  const float centre = fused(aside * depth, focal / square, middle);
  const float reach = radius * square_root(fused(aside, aside, square)) * (focal / square);
  return indices_within(centre - reach, centre + reach, pixels);
}

/// The error of `rough_bearing` is less than this, rad.
inline constexpr float bearing_error = 0.005F;

/// atan2(y, x) from a parabola over each octant. x and y are not both zero.
BERM_INLINE float rough_bearing(float x, float y) {
  const float ratio = smaller(magnitude(x), magnitude(y)) / larger(magnitude(x), magnitude(y));
  float angle = ratio * fused(0.273F, 1 - ratio, pi_f / 4);
  if (magnitude(y) > magnitude(x)) angle = pi_f / 2 - angle;
  if (x < 0) angle = pi_f - angle;
  return y < 0 ? -angle : angle;
}

/// Calls `visit(row, columns)` for a lidar's beams near a sphere, which is in the lidar's frame.
template <class Visit>
BERM_INLINE void visit_beams_near(const Fan& fan, const Float3& centre, float radius,
                                  Visit&& visit) {
  const float out = square_root(fused(centre.x, centre.x, centre.y * centre.y));
  const auto visit_rows = [&](const Interval& columns) {
    for (int y = 0; columns.first < columns.end && y < fan.lens.height; ++y) {
      const Angle cone = fan.elevations[y];
      if (magnitude(cone.cosine * centre.z - cone.sine * out) < 1.01F * radius) visit(y, columns);
    }
  };
  if (out < 1.5F * radius) {
    visit_rows({0, fan.lens.width});
    return;
  }
  // The tangent of half the angle that the sphere fills, which is more than that half.
  const float reach = radius / square_root(out * out - radius * radius) + bearing_error;
  for (int turn = -1; turn <= 2; ++turn) {
    const float angle = fused(static_cast<float>(turn), 2 * pi_f,
                              rough_bearing(centre.x, centre.y) - fan.first_azimuth);
    visit_rows(indices_within((angle - reach) * fan.columns_per_radian,
                              (angle + reach) * fan.columns_per_radian, fan.lens.width));
  }
}

/// Calls `visit(row, columns)` for every ray that meets the sphere, and for a few that do not.
template <class Visit>
BERM_INLINE void visit_rays_near(const Fan& fan, const Sphere& sphere, Visit&& visit) {
  const Lens& lens = fan.lens;
  const Float3 offset = sphere.centre - lens.eye;
  const float depth = dot(offset, lens.forward);
  if (is_lidar(fan)) {
    visit_beams_near(fan, {depth, -dot(offset, lens.right), -dot(offset, lens.down)}, sphere.radius,
                     visit);
  } else if (depth > -sphere.radius) {
    const Interval columns = pixels_covering(offset, depth, sphere.radius, lens.right, lens.width);
    const Interval rows = pixels_covering(offset, depth, sphere.radius, lens.down, lens.height);
    for (int y = rows.first; y < rows.end; ++y) visit(y, columns);
  }
}

}  // namespace berm
