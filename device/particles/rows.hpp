// Reads and writes contact rows, of spheres or of stones, for the solvers that serve both.
#pragma once

#include <type_traits>

#include "device/stage.hpp"

namespace berm {

/// Tells a generic lambda its lane type, and whether b is a boundary.
template <class L, bool Boundary>
struct RowKind {
  using Lanes = L;
  static constexpr bool boundary = Boundary;
};

/// The arrays that the row loops use, copied out of the world so that they stay in registers.
struct RowArrays {
  Span<RowBlock> rows;
  Span<Motion> motions;
  Span<BoundaryPoint> points;
  Span<ArmBlock> arms;
  bool rolls;  ///< Whether any contact of a world with stones resists rolling.
};

struct Sweep {
  RowArrays arrays;
  float over;
  int read_ahead_to;
};

BERM_INLINE RowArrays row_arrays(const World& w, Span<Motion> motions) {
  return {w.rows, motions, w.boundary_points, w.arm_blocks, rules_of(w).stones.rolls != 0};
}

/// So many groups take each step of their work together. More would crowd the innermost cache.
inline constexpr int groups_per_batch = 6;

template <class L>
BERM_INLINE RowGroup<L> group_at(const RowArrays& arrays, int row) {
  return {arrays.rows[quotient<rows_per_block>(row)], remainder_of<rows_per_block>(row)};
}

template <class L, bool Stony>
using RowOf = std::conditional_t<Stony, StoneRow<L>, ContactRow<L>>;

template <class L, bool Boundary, bool Stony>
BERM_INLINE RowOf<L, Stony> row_at(const RowArrays& arrays, int block, int lane) {
  RowOf<L, Stony> own;
  load_row<L>(arrays.rows[block].row, lane, own);
  if constexpr (Stony) {
    const ArmBlock& arms = arrays.arms[block];
    own.of_a = load_turning<L>(arms.turning, lane);
    own.of_b = Boundary ? Turning<L>{} : load_turning<L>(arms.turning + 9, lane);
    own.coupling = load_vector<L>(arms.coupling, lane);
    own.normal_mobility = load_lanes<L>(arms.mobility[0] + lane);
    own.tangent_mobility = load_lanes<L>(arms.mobility[1] + lane);
  }
  return own;
}

template <class L>
BERM_INLINE void put_row(const World& w, int row, const ContactRow<L>& made) {
  store_row(w.rows[quotient<rows_per_block>(row)], remainder_of<rows_per_block>(row), made);
}

template <class L>
BERM_INLINE void put_row(const World& w, int row, const StoneRow<L>& made) {
  store_row(w.rows[quotient<rows_per_block>(row)], remainder_of<rows_per_block>(row), made);
  store_arms(w.arm_blocks[quotient<rows_per_block>(row)], remainder_of<rows_per_block>(row), made);
}

/// The motion of each row's b. A boundary's has no inverse mass.
template <class L, bool Boundary>
BERM_INLINE MotionOf<L> gather_partner(const RowArrays& arrays, const RecordIndex* index) {
  if constexpr (Boundary) {
    return {{gather<L>(arrays.points, 1, index).vector, L{}},
            {gather<L>(arrays.points, 2, index).vector, L{}}};
  } else {
    return gather_motion<L>(arrays.motions, index);
  }
}

template <class L, bool Boundary>
BERM_INLINE ContactPoint<L> gather_spheres(const World& w, const RecordIndex* a,
                                           const RecordIndex* b) {
  const Quad<L> sphere = gather<L>(w.spheres, 0, a);
  if constexpr (Boundary) {
    const Quad<L> geometry = gather<L>(w.boundary_points, 0, b);
    return {geometry.vector,
            geometry.scalar,
            sphere.scalar,
            L{},
            sphere.scalar,
            sphere.scalar,
            gather<L>(w.boundary_points, 1, b).scalar,
            gather<L>(w.boundary_points, 2, b).scalar,
            gather<L>(w.boundary_points, 3, b).scalar};
  } else {
    ContactPoint<L> point = point_between(sphere, gather<L>(w.spheres, 0, b), rules_of(w).contact);
    if (!mixes_soils(w)) return point;
    const Vec3<L> sum = gather<L>(w.materials, 0, a).vector + gather<L>(w.materials, 0, b).vector;
    point.friction = sum.x * 0.5F;
    point.rolling_resistance = sum.y * 0.5F;
    point.cohesion = sum.z * 0.5F;
    return point;
  }
}

template <class L>
BERM_INLINE Turning<L> gather_turning(const World& w, const RecordIndex* stones,
                                      const Vec3<L>& arm) {
  const auto about = [&](int k) BERM_LAMBDA {
    const Quad<L> axis = gather<L>(w.frames, k, stones);
    return cross(axis.vector, arm) * axis.scalar;
  };
  return {about(0), about(1), about(2)};
}

/// Stones take their stiffness and their material from their spheres.
template <class L, bool Boundary, bool Stony>
BERM_INLINE auto gather_point(const World& w, int row) {
  const int lane = remainder_of<rows_per_block>(row);
  const RecordIndex* a = w.rows[quotient<rows_per_block>(row)].a + lane;
  const RecordIndex* b = w.rows[quotient<rows_per_block>(row)].b + lane;
  if constexpr (Stony) {
    const RecordIndex* source = w.row_links[quotient<rows_per_block>(row)].source + lane;
    const Quad<L> geometry = gather<L>(w.touchpoints, 0, source);
    const Quad<L> arm = gather<L>(w.touchpoints, 1, source);
    StonePoint<L> point{gather_spheres<L, Boundary>(w, a, b), gather_turning(w, a, arm.vector), {}};
    point.normal = geometry.vector;
    point.gap = geometry.scalar;
    point.rolling_resistance *= arm.scalar;
    if constexpr (!Boundary) {
      const Vec3<L> apart = gather<L>(w.spheres, 0, a).vector - gather<L>(w.spheres, 0, b).vector;
      point.of_b = gather_turning(w, b, arm.vector + apart);
    }
    return point;
  } else {
    return gather_spheres<L, Boundary>(w, a, b);
  }
}

/// The normal velocity, given that of a's centre over b's.
template <class L>
BERM_INLINE L approach_of(const ContactPoint<L>& point, const Vec3<L>& closing,
                          const MotionOf<L>& /*a*/, const MotionOf<L>& /*b*/) {
  return dot(closing, point.normal);
}
template <class L>
BERM_INLINE L approach_of(const StonePoint<L>& point, const Vec3<L>& closing, const MotionOf<L>& a,
                          const MotionOf<L>& b) {
  return dot(closing, point.normal) + approach_by_spin(point, a, b);
}

/// What the last step left for the rows from `row` on.
template <class L, bool Stony>
BERM_INLINE ImpulseOf<L> gather_warm(const World& w, int row) {
  const RecordIndex* source =
      w.row_links[quotient<rows_per_block>(row)].source + remainder_of<rows_per_block>(row);
  if constexpr (Stony) {
    return {gather<L>(w.touchpoints, 2, source), gather<L>(w.touchpoints, 3, source)};
  } else {
    return {gather<L>(w.impulses, 0, source), gather<L>(w.impulses, 1, source)};
  }
}

}  // namespace berm
