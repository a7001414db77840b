// Second-order tensors of doubles, floats or lanes of floats.
#pragma once

#include "kernels/math/real.hpp"

namespace berm {

template <class Real>
struct Tensor {
  Real at[3][3];  ///< Row, then column.
};

template <class Real>
struct Symmetric {
  Real xx;
  Real yy;
  Real zz;
  Real yz;
  Real xz;
  Real xy;
};

template <class Real>
BERM_INLINE Symmetric<Real> isotropic(Real value) {
  return {value, value, value, Real{}, Real{}, Real{}};
}

template <class Real>
BERM_INLINE Symmetric<Real> operator+(const Symmetric<Real>& a, const Symmetric<Real>& b) {
  return {a.xx + b.xx, a.yy + b.yy, a.zz + b.zz, a.yz + b.yz, a.xz + b.xz, a.xy + b.xy};
}

template <class Real>
BERM_INLINE Symmetric<Real> operator*(const Symmetric<Real>& a, Real scale) {
  return {a.xx * scale, a.yy * scale, a.zz * scale, a.yz * scale, a.xz * scale, a.xy * scale};
}

template <class Real>
BERM_INLINE Symmetric<Real> operator-(const Symmetric<Real>& a, const Symmetric<Real>& b) {
  return {a.xx - b.xx, a.yy - b.yy, a.zz - b.zz, a.yz - b.yz, a.xz - b.xz, a.xy - b.xy};
}

template <class Real>
BERM_INLINE Real trace(const Symmetric<Real>& a) {
  return a.xx + a.yy + a.zz;
}

template <class Real>
BERM_INLINE Symmetric<Real> deviator(const Symmetric<Real>& a) {
  return a - isotropic(trace(a) * number<Real>(1.0 / 3));
}

/// a : b
template <class Real>
BERM_INLINE Real contracted(const Symmetric<Real>& a, const Symmetric<Real>& b) {
  return a.xx * b.xx + a.yy * b.yy + a.zz * b.zz + 2 * (a.yz * b.yz + a.xz * b.xz + a.xy * b.xy);
}

template <class Real>
BERM_INLINE Symmetric<Real> squared(const Symmetric<Real>& a) {
  return {a.xx * a.xx + a.xy * a.xy + a.xz * a.xz, a.xy * a.xy + a.yy * a.yy + a.yz * a.yz,
          a.xz * a.xz + a.yz * a.yz + a.zz * a.zz, a.xy * a.xz + a.yz * (a.yy + a.zz),
          a.xy * a.yz + a.xz * (a.xx + a.zz),      a.xz * a.yz + a.xy * (a.xx + a.yy)};
}

template <class Real>
BERM_INLINE Tensor<Real> whole(const Symmetric<Real>& a) {
  return {{{a.xx, a.xy, a.xz}, {a.xy, a.yy, a.yz}, {a.xz, a.yz, a.zz}}};
}

template <class Real>
BERM_INLINE Symmetric<Real> symmetric_part(const Tensor<Real>& a) {
  return {a.at[0][0],
          a.at[1][1],
          a.at[2][2],
          (a.at[1][2] + a.at[2][1]) / 2,
          (a.at[0][2] + a.at[2][0]) / 2,
          (a.at[0][1] + a.at[1][0]) / 2};
}

template <class Real>
BERM_INLINE Tensor<Real> operator+(const Tensor<Real>& a, const Tensor<Real>& b) {
  Tensor<Real> sum{};
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) sum.at[i][j] = a.at[i][j] + b.at[i][j];
  }
  return sum;
}

template <class Real>
BERM_INLINE Tensor<Real> operator*(const Tensor<Real>& a, const Tensor<Real>& b) {
  Tensor<Real> product{};
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      product.at[i][j] =
          fused(a.at[i][0], b.at[0][j], fused(a.at[i][1], b.at[1][j], a.at[i][2] * b.at[2][j]));
    }
  }
  return product;
}

template <class Real>
BERM_INLINE Tensor<Real> transposed(const Tensor<Real>& a) {
  return {{{a.at[0][0], a.at[1][0], a.at[2][0]},
           {a.at[0][1], a.at[1][1], a.at[2][1]},
           {a.at[0][2], a.at[1][2], a.at[2][2]}}};
}

template <class Real>
BERM_INLINE Tensor<Real> plus_identity(Tensor<Real> a) {
  for (int i = 0; i < 3; ++i) a.at[i][i] += 1;
  return a;
}

/// The determinant times the transposed inverse, which carries areas along with a deformation.
template <class Real>
BERM_INLINE Tensor<Real> cofactors(const Tensor<Real>& a) {
  Tensor<Real> result{};
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      const int k = (i + 1) % 3;
      const int l = (i + 2) % 3;
      result.at[i][j] =
          a.at[k][(j + 1) % 3] * a.at[l][(j + 2) % 3] - a.at[k][(j + 2) % 3] * a.at[l][(j + 1) % 3];
    }
  }
  return result;
}

template <class Real>
BERM_INLINE Real determinant(const Tensor<Real>& a) {
  const Tensor<Real> minors = cofactors(a);
  return a.at[0][0] * minors.at[0][0] + a.at[0][1] * minors.at[0][1] + a.at[0][2] * minors.at[0][2];
}

}  // namespace berm
