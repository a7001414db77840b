// A capped cone in stress space: one cross-section, scaled by a size that follows the pressure.
//
// Pressure is positive in compression. With the principal stresses σ1 ≥ σ2 ≥ σ3 positive in
// tension, a deviator is the point x = (σ1 + σ2 − 2σ3)/2√3, y = (σ1 − σ2)/2. Its distance from the
// origin is √J2, and its angle runs from 0 in triaxial compression to 60° in extension.
#pragma once

#include "kernels/math/real.hpp"

namespace berm {

template <class Real>
struct Deviator {
  Real x;
  Real y;
};

/// The cross-section at size 1: a hexagon, widened by `rounding`. Mohr-Coulomb's has a little
/// rounding, and Drucker-Prager's circle has nothing else.
template <class Real>
struct YieldSection {
  Deviator<Real> compression;  ///< A corner, as is the next.
  Deviator<Real> extension;
  Deviator<Real> normal;  ///< Of the side between them.
  Real rounding;
};

/// The radius of the greatest circle inside.
template <class Real>
BERM_INLINE Real inner_radius(const YieldSection<Real>& section) {
  return section.normal.x * section.compression.x + section.rounding;
}

/// From the nearest point of the section at `size` to `point`. Zero inside.
template <class Real>
BERM_INLINE Deviator<Real> excess_over(const YieldSection<Real>& section, Real size,
                                       const Deviator<Real>& point) {
  const Deviator<Real>& n = section.normal;
  const Real x = point.x - size * section.compression.x;
  const Real out = n.x * x + n.y * point.y;
  const Real along = n.x * point.y - n.y * x;
  const Real side = n.x * section.extension.y - n.y * (section.extension.x - section.compression.x);
  const Real past = along - clamped(along, Real{}, size * side);
  const Real kept = size * section.rounding / square_root(out * out + past * past);
  const Real share = out > 0 ? larger(1 - kept, Real{}) : Real{};
  return {share * (out * n.x - past * n.y), share * (out * n.y + past * n.x)};
}

/// The most work that a stress in the section at size 1 does along `direction`.
template <class Real>
BERM_INLINE Real support_of(const YieldSection<Real>& section, const Deviator<Real>& direction) {
  const auto [x, y] = direction;
  return larger(section.compression.x * x, section.extension.x * x + section.extension.y * y) +
         section.rounding * square_root(x * x + y * y);
}

/// An ellipse of size against pressure, which touches the cone.
template <class Real>
struct Cap {
  Real centre;  ///< Pa
  Real height;  ///< Pa
  Real aspect;  ///< Its half-width over its height.
};

template <class Real>
struct YieldSurface {
  YieldSection<Real> section;
  Real intercept;  ///< The cone's size at no pressure, Pa.
  Real slope;      ///< Of that size with pressure.
  Real tension;    ///< The most that is borne alike in all directions, Pa.
  Real aspect;     ///< Of the compression cap.
};

/// The tension cap is a circle against the stress's trace, which is three pressures.
inline constexpr double tension_aspect = 1.0 / 3;

/// `side` is 1 for a cap that ends the cone at the pressure `tip`, and -1 for one that begins it.
template <class Real>
BERM_INLINE Cap<Real> cap_at(const YieldSurface<Real>& surface, Real tip, Real aspect, Real side) {
  const Real lean = surface.slope * aspect;
  const Real height = larger(surface.intercept + surface.slope * tip, Real{}) /
                      (square_root(1 + lean * lean) + side * lean);
  return {tip - side * aspect * height, height, aspect};
}

template <class Real>
BERM_INLINE Cap<Real> tension_cap(const YieldSurface<Real>& surface) {
  return cap_at(surface, -surface.tension, number<Real>(tension_aspect), number<Real>(-1));
}

template <class Real>
BERM_INLINE Cap<Real> compression_cap(const YieldSurface<Real>& surface, Real tip) {
  return cap_at(surface, tip, surface.aspect, number<Real>(1));
}

/// The pressure at which a cap touches the cone.
template <class Real>
BERM_INLINE Real joint_of(const YieldSurface<Real>& surface, const Cap<Real>& cap) {
  const Real lean = surface.slope * cap.aspect;
  return cap.centre - cap.aspect * cap.height * lean / square_root(1 + lean * lean);
}

/// The section's size at a pressure, with the compression cap's tip at `tip`. Negative past a tip.
template <class Real>
BERM_INLINE Real size_at(const YieldSurface<Real>& surface, Real tip, Real pressure) {
  const Cap<Real> first = tension_cap(surface);
  const Cap<Real> last = compression_cap(surface, tip);
  const auto pulled = pressure < joint_of(surface, first);
  const Cap<Real> cap = chosen<Real>(pulled, first, last);
  const Real across = (pressure - cap.centre) / cap.aspect;
  const Real size = pulled || pressure > joint_of(surface, last)
                        ? square_root(larger((cap.height - across) * (cap.height + across), Real{}))
                        : surface.intercept + surface.slope * pressure;
  return pressure < -surface.tension || pressure > tip ? number<Real>(-1) : size;
}

}  // namespace berm
