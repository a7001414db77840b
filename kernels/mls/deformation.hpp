// The deformation and stabilisation constraints of one pseudo-particle, and their Jacobians.
//
// The deformation gradient splits as F = Fe·Fp. The strain is Green and Lagrange's, of Fe, and the
// stress is the second Piola-Kirchhoff one of the relaxed solid.
#pragma once

#include "kernels/math/tensor.hpp"

namespace berm {

/// What a neighbour's value adds to a particle's three derivatives and, last, to its roughness:
/// how far it lies off the linear fit of its neighbours, in spacings. All in 1/m.
template <class Real>
struct ShapeWeights {
  Real of[4];
};

/// Those four of each component of a vector field. Or their conjugates, which pull on neighbours.
template <class Real>
struct Slopes {
  ShapeWeights<Real> axis[3];
};

template <class Real>
BERM_INLINE Tensor<Real> gradient_of(const Slopes<Real>& slopes) {
  Tensor<Real> gradient{};
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) gradient.at[i][j] = slopes.axis[i].of[j];
  }
  return gradient;
}

/// Both tensors are kept less the identity, so that small strains keep their digits.
template <class Real>
struct Deformation {
  Tensor<Real> elastic;  ///< Fe
  Tensor<Real> relaxed;  ///< The inverse of Fp.
};

template <class Real>
BERM_INLINE Deformation<Real> deformation_of(const Tensor<Real>& displacement_gradient,
                                             const Tensor<Real>& relaxed) {
  return {displacement_gradient + relaxed + displacement_gradient * relaxed, relaxed};
}

template <class Real>
BERM_INLINE Symmetric<Real> elastic_strain(const Deformation<Real>& deformation) {
  const Tensor<Real>& part = deformation.elastic;
  return symmetric_part(part) + symmetric_part(transposed(part) * part) * number<Real>(0.5);
}

/// The Jacobian of `elastic_strain`, applied to the gradient of a velocity.
template <class Real>
BERM_INLINE Symmetric<Real> strain_rate(const Deformation<Real>& deformation,
                                        const Tensor<Real>& velocity_gradient) {
  return symmetric_part(transposed(plus_identity(deformation.elastic)) * velocity_gradient *
                        plus_identity(deformation.relaxed));
}

/// The Jacobian's transpose, applied to a stress.
template <class Real>
BERM_INLINE Tensor<Real> nominal_stress(const Deformation<Real>& deformation,
                                        const Symmetric<Real>& stress) {
  return plus_identity(deformation.elastic) * whole(stress) *
         transposed(plus_identity(deformation.relaxed));
}

/// The relaxed volume, over the first.
template <class Real>
BERM_INLINE Real plastic_volume(const Tensor<Real>& relaxed) {
  return 1 / determinant(plus_identity(relaxed));
}

template <class Real>
BERM_INLINE Symmetric<Real> cauchy_stress(const Deformation<Real>& deformation,
                                          const Symmetric<Real>& stress) {
  const Tensor<Real> elastic = plus_identity(deformation.elastic);
  return symmetric_part(elastic * whole(stress) * transposed(elastic)) * (1 / determinant(elastic));
}

/// `relaxed` after a plastic strain. The exponential keeps the volume of flow that does not dilate.
template <class Real>
BERM_FN Tensor<Real> relaxed_by(const Tensor<Real>& relaxed, const Symmetric<Real>& strain) {
  const Symmetric<Real> part = strain * number<Real>(-0.125);
  const Symmetric<Real> square = squared(part);
  Symmetric<Real> change = part + square * number<Real>(0.5) +
                           symmetric_part(whole(square) * whole(part)) * number<Real>(1.0 / 6);
  for (int doubling = 0; doubling < 3; ++doubling)
    change = change * number<Real>(2) + squared(change);
  return relaxed + whole(change) + relaxed * whole(change);
}

}  // namespace berm
