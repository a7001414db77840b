// The meshfree solid's two sparse products, with no stored matrix: slopes from values, and forces
// from pulls.
#pragma once

#include "device/mls/solid.hpp"

namespace berm {

/// Of a field, at the particles from i on. Differences keep a far displacement's digits.
template <class L>
BERM_FN Slopes<L> slopes_at(const Neighbourhoods& near, const Planes<Vec3>& field, int i) {
  const Vec3<L> own = load<L>(field, i);
  const int lane = i % block_particles;
  Slopes<L> sum{};
  const int end = near.starts[i / block_particles + 1];
  for (int pair = near.starts[i / block_particles]; pair < end; ++pair) {
    const Vec3<L> apart = load<L>(field, i + near.offsets[pair]) - own;
    const ShapeWeights<L> weights = load<L>(near.inward, pair * block_particles + lane);
    BERM_UNROLL
    for (int k = 0; k < 4; ++k) {
      sum.axis[0].of[k] = fused(apart.x, weights.of[k], sum.axis[0].of[k]);
      sum.axis[1].of[k] = fused(apart.y, weights.of[k], sum.axis[1].of[k]);
      sum.axis[2].of[k] = fused(apart.z, weights.of[k], sum.axis[2].of[k]);
    }
  }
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
  const int lane = i % block_particles;
  L sum[3][2]{};
  const int end = near.starts[i / block_particles + 1];
  for (int pair = near.starts[i / block_particles]; pair < end; ++pair) {
    const Slopes<L> pull = load<L>(pulls, i + near.offsets[pair]);
    const ShapeWeights<L> weights = load<L>(near.outward, pair * block_particles + lane);
    BERM_UNROLL
    for (int term = 0; term < 12; ++term) {
      L& part = sum[term / 4][term % 2];
      part = fused(pull.axis[term / 4].of[term % 4], weights.of[term % 4], part);
    }
  }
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
