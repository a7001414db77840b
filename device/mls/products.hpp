// The meshfree solid's two sparse products, with no stored matrix: slopes from values, and forces
// from pulls.
#pragma once

#include "device/mls/solid.hpp"

namespace berm {

/// Calls `visit(j, weights)` for each offset of the particles from i on, with the first of their
/// neighbours there.
template <class L, class Visit>
BERM_INLINE void visit_neighbours(const Neighbourhoods& near, const Blocks<ShapeWeights>& all,
                                  int i, Visit&& visit) {
  const int first = near.starts[i / block_particles];
  const int end = near.starts[i / block_particles + 1];
  constexpr int stride = block_particles * fields_in<ShapeWeights>;
  const int start = all.place(first * block_particles + i % block_particles);
  Blocks<ShapeWeights> rest{{all.values.data + start, all.values.size - start}};
  for (int pair = first; pair < end; ++pair) {
    visit(i + near.offsets[pair], load<L>(rest, 0));
    rest.values = {rest.values.data + stride, rest.values.size - stride};
  }
}

/// Of a field, at the particles from i on. Differences keep a far displacement's digits.
template <class L>
BERM_FN Slopes<L> slopes_at(const Neighbourhoods& near, const Planes<Vec3>& field, int i) {
  const Vec3<L> own = load<L>(field, i);
  Slopes<L> sum;
  // GCC would clear it in memory, slowly.
  BERM_UNROLL
  for (int k = 0; k < 12; ++k) sum.axis[k / 4].of[k % 4] = L{};
  visit_neighbours<L>(near, near.inward, i, [&](int j, const ShapeWeights<L>& weights) BERM_LAMBDA {
    const Vec3<L> apart = load<L>(field, j) - own;
    BERM_UNROLL
    for (int k = 0; k < 4; ++k) {
      sum.axis[0].of[k] = fused(apart.x, weights.of[k], sum.axis[0].of[k]);
      sum.axis[1].of[k] = fused(apart.y, weights.of[k], sum.axis[1].of[k]);
      sum.axis[2].of[k] = fused(apart.z, weights.of[k], sum.axis[2].of[k]);
    }
  });
  return sum;
}

template <class L>
BERM_INLINE Vec3<L> roughness_of(const Slopes<L>& slopes) {
  return {slopes.axis[0].of[3], slopes.axis[1].of[3], slopes.axis[2].of[3]};
}

template <class L>
BERM_INLINE Slopes<L> slopes_of(const Tensor<L>& g, const Vec3<L>& roughness) {
  return {{{{g.at[0][0], g.at[0][1], g.at[0][2], roughness.x}},
           {{g.at[1][0], g.at[1][1], g.at[1][2], roughness.y}},
           {{g.at[2][0], g.at[2][1], g.at[2][2], roughness.z}}}};
}

/// The transpose of `slopes_at`: the force with which the solid resists those particles.
template <class L>
BERM_FN Vec3<L> resistance_at(const Neighbourhoods& near, const Planes<Slopes>& pulls, int i) {
  L sum[3][2]{};
  visit_neighbours<L>(
      near, near.outward, i, [&](int j, const ShapeWeights<L>& weights) BERM_LAMBDA {
        const Slopes<L> pull = load<L>(pulls, j);
        BERM_UNROLL
        for (int term = 0; term < 12; ++term) {
          L& part = sum[term / 4][term % 2];
          part = fused(pull.axis[term / 4].of[term % 4], weights.of[term % 4], part);
        }
      });
  return {sum[0][0] + sum[0][1], sum[1][0] + sum[1][1], sum[2][0] + sum[2][1]};
}

template <class L>
BERM_INLINE Vec3<L> times(const Tensor<L>& a, const Vec3<L>& b) {
  const auto row = [&](int i) BERM_LAMBDA {
    return dot(Vec3<L>{a.at[i][0], a.at[i][1], a.at[i][2]}, b);
  };
  return {row(0), row(1), row(2)};
}

template <class L>
BERM_INLINE Vec3<L> in_lanes(const Float3& a) {
  return {splat<L>(a.x), splat<L>(a.y), splat<L>(a.z)};
}

}  // namespace berm
