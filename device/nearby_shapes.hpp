// Finds the shapes near a point, by their boxes and by the boxes of runs of them.
#pragma once

#include "device/stage.hpp"
#include "kernels/math/lane_lists.hpp"

namespace berm {

/// Holds all that the shape passes through in the step.
BERM_FN Bounds bounds_of(const MovingShape& shape, float step) {
  const auto half = [&](float x, float y, float z) {
    const Float3 axis{magnitude(x), magnitude(y), magnitude(z)};
    return fused(shape.top_speed, step, dot(axis, shape.extent));
  };
  const Rotation& axes = shape.axes;
  const Float3 reach{half(axes.x.x, axes.y.x, axes.z.x), half(axes.x.y, axes.y.y, axes.z.y),
                     half(axes.x.z, axes.y.z, axes.z.z)};
  return {shape.position - reach, shape.position + reach};
}

BERM_INLINE Bounds no_bounds() { return {{1e30F, 1e30F, 1e30F}, {-1e30F, -1e30F, -1e30F}}; }

BERM_INLINE Bounds joined(const Bounds& a, const Bounds& b) {
  return {{smaller(a.low.x, b.low.x), smaller(a.low.y, b.low.y), smaller(a.low.z, b.low.z)},
          {larger(a.high.x, b.high.x), larger(a.high.y, b.high.y), larger(a.high.z, b.high.z)}};
}

/// The box round points that come a vector at a time.
template <class L>
class LaneBounds {
 public:
  template <class Mask>
  BERM_METHOD void add(Mask counts, const Vec3<L>& points) {
    const auto widen = [&](L& low, L& high, L point) BERM_LAMBDA {
      low = counts ? smaller(low, point) : low;
      high = counts ? larger(high, point) : high;
    };
    widen(low_.x, high_.x, points.x);
    widen(low_.y, high_.y, points.y);
    widen(low_.z, high_.z, points.z);
  }

  [[nodiscard]] BERM_METHOD Bounds of_all() const {
    return {{least_lane(low_.x), least_lane(low_.y), least_lane(low_.z)},
            {greatest_lane(high_.x), greatest_lane(high_.y), greatest_lane(high_.z)}};
  }

 private:
  Vec3<L> low_ = splat<L>(no_bounds().low);
  Vec3<L> high_ = splat<L>(no_bounds().high);
};

/// Whether the gap between two boxes is less than `range` along every axis.
BERM_INLINE bool is_near(const Bounds& box, const Bounds& other, float range) {
#ifdef BERM_HAS_LANES_8
  // The six differences at once, and two of them twice.
  const Floats8 sides = _mm256_loadu2_m128(&box.low.z, &box.low.x);
  const Floats8 signs{1, 1, 1, -1, 1, -1, -1, -1};
  const Floats8 others{-other.high.x, -other.high.y, -other.high.z, other.low.x,
                       -other.high.z, other.low.x,   other.low.y,   other.low.z};
  return lane_bits(fused(sides, signs, others) < range) == 0xFF;
#else
  const float x = larger(box.low.x - other.high.x, other.low.x - box.high.x);
  const float y = larger(box.low.y - other.high.y, other.low.y - box.high.y);
  const float z = larger(box.low.z - other.high.z, other.low.z - box.high.z);
  return larger(x, larger(y, z)) < range;
#endif
}

/// Fills the view's `bounds` from its `shapes`: each run's box, and then those of its shapes.
template <class Team, class View>
BERM_STAGE void bound_shapes(Team& team, const View& w, float step) {
  team.for_each((w.shapes.size + shapes_per_run - 1) / shapes_per_run, [&](int run) {
    const int first = run * shapes_per_run;
    Bounds all = no_bounds();
    for (int s = first; s < smaller(first + shapes_per_run, w.shapes.size); ++s) {
      const Bounds box = bounds_of(w.shapes[s], step);
      w.bounds[s + run + 1] = box;
      all = joined(all, box);
    }
    w.bounds[first + run] = all;
  });
}

/// Where a column whose top is `top` comes nearest a shape: there, or on its flank if it stands
/// over.
BERM_INLINE Float3 flank_towards(const MovingShape& shape, const Float3& top) {
  return {top.x, top.y, smaller(top.z, shape.position.z)};
}

/// Calls `visit(s)`, in order, for every shape that may come within `range` of `point` in the step,
/// or of the line from there down by `depth`.
template <class View, class Visit>
BERM_INLINE void visit_shapes_near(const View& w, const Float3& point, float range, Visit&& visit,
                                   float depth = 0) {
  const Bounds line{{point.x, point.y, point.z - depth}, point};
  for (int first = 0, run = 0; first < w.shapes.size; first += shapes_per_run, ++run) {
    if (!is_near(w.bounds[first + run], line, range)) continue;
    for (int s = first; s < smaller(first + shapes_per_run, w.shapes.size); ++s) {
      if (is_near(w.bounds[s + run + 1], line, range)) visit(s);
    }
  }
}

/// A bit for each of the points that may be within its range of the box.
template <class L>
BERM_INLINE unsigned lanes_near(const Bounds& box, const Vec3<L>& points, L ranges) {
  const L x = larger(box.low.x - points.x, points.x - box.high.x);
  const L y = larger(box.low.y - points.y, points.y - box.high.y);
  const L z = larger(box.low.z - points.z, points.z - box.high.z);
  return lane_bits(larger(x, larger(y, z)) < ranges);
}

/// The same for the box of a shape, in its own axes, however it moves in the step.
template <class L>
BERM_INLINE unsigned lanes_near(const MovingShape& shape, float step, const Vec3<L>& points,
                                L ranges) {
  const Vec3<L> apart = points - splat<L>(shape.position);
  const auto beyond = [&](const Float3& axis, float half)
                          BERM_LAMBDA { return magnitude(dot(splat<L>(axis), apart)) - half; };
  const L x = beyond(shape.axes.x, shape.extent.x);
  const L y = beyond(shape.axes.y, shape.extent.y);
  const L z = beyond(shape.axes.z, shape.extent.z);
  return lane_bits(larger(x, larger(y, z)) <
                   fused(splat<L>(shape.top_speed), splat<L>(step), ranges));
}

}  // namespace berm
