// Takes a trial stress back to the yield surface, by a backward Euler step of the flow rule.
//
// Flow is normal to the cross-section, so at a given pressure the deviator is the section's nearest
// point. That leaves one equation along the meridian, whose root is always bracketed.
#pragma once

#include "kernels/math/tensor.hpp"
#include "kernels/plasticity/yield_surface.hpp"

namespace berm {

/// As the tip of a compression cap, a pressure that nothing reaches, Pa.
inline constexpr double no_cap = 1e15;

template <class Real>
struct Elastoplastic {
  Real bulk_modulus;   ///< Pa
  Real shear_modulus;  ///< Pa
  YieldSurface<Real> surface;
  Real lost_dilation;   ///< How much less than the meridian's slope the flow dilates.
  Real hardening_rate;  ///< Pores close by this share for each Pa that the tip gains.
};

/// What a point remembers of being compacted. Dilation does not undo it.
template <class Real>
struct Hardening {
  Real tip;   ///< Of the compression cap, Pa.
  Real room;  ///< The volume strain that is left to lose.
};

template <class Real>
struct Invariants {
  Real pressure;
  Deviator<Real> deviator;
};

template <class Real>
BERM_INLINE Symmetric<Real> stress_of(const Elastoplastic<Real>& material,
                                      const Symmetric<Real>& strain) {
  return deviator(strain) * (2 * material.shear_modulus) +
         isotropic(material.bulk_modulus * trace(strain));
}

template <class Real>
BERM_INLINE Symmetric<Real> strain_of(const Elastoplastic<Real>& material,
                                      const Symmetric<Real>& stress) {
  return deviator(stress) * (1 / (2 * material.shear_modulus)) +
         isotropic(trace(stress) / (9 * material.bulk_modulus));
}

/// The change of pressure for a unit of dilatancy, if the section ends at `size`.
template <class Real>
BERM_INLINE Real flow_pressure(const Elastoplastic<Real>& material, Real size,
                               const Deviator<Real>& trial) {
  const YieldSection<Real>& section = material.surface.section;
  return material.bulk_modulus / material.shear_modulus *
         support_of(section, excess_over(section, size, trial));
}

/// A point of the meridian, with the state that puts it there.
template <class Real>
struct Landing {
  Real pressure;
  Real size;
  Hardening<Real> hardening;
};

/// A place on a unit circle, from -1 at the end in tension to 1 at that in compression. Angles
/// would do as well, at the cost of their sines.
template <class Real>
struct Turn {
  Real across;
  Real up;

  BERM_METHOD explicit Turn(Real t)
      : across(2 * t / (1 + t * t)), up((1 - t) * (1 + t) / (1 + t * t)) {}
};

template <class Real>
BERM_INLINE Real turn_of_joint(const YieldSurface<Real>& surface, Real aspect) {
  const Real lean = surface.slope * aspect;
  return -lean / (1 + square_root(1 + lean * lean));
}

/// The compression cap moves out until the pores that it closes make up the fall in pressure.
template <class Real>
BERM_INLINE Landing<Real> land_on_compression_cap(const Elastoplastic<Real>& material,
                                                  const Hardening<Real>& before,
                                                  const Turn<Real>& turn, Real trial_pressure) {
  constexpr int most_trials = 30;
  const YieldSurface<Real>& surface = material.surface;
  const Cap<Real> cap = compression_cap(surface, before.tip);
  const Real lean = surface.slope * cap.aspect;
  const Real rise = surface.slope / (square_root(1 + lean * lean) + lean);  // Of height with tip.
  const Real pace = 1 - cap.aspect * rise * (1 - turn.across);  // Of pressure, likewise.
  const Real pressure = cap.centre + cap.aspect * cap.height * turn.across;
  const Real stiffness = material.bulk_modulus * before.room;
  Real gain{};
  Real closed{};
  // The equation is concave and rising, so Newton's method climbs to its root from the left.
  for (int trial = 0; trial < most_trials; ++trial) {
    const Real step = (trial_pressure - pressure - pace * gain - stiffness * closed) /
                      (pace + stiffness * material.hardening_rate * (1 - closed));
    const auto climbs = step > 2 * last_place<Real> * (before.tip + gain);
    if (!any_lane(climbs)) break;
    gain += climbs ? step : Real{};
    closed = -exp_less_one(-material.hardening_rate * gain);
  }
  return {pressure + pace * gain,
          (cap.height + rise * gain) * turn.up,
          {before.tip + gain, before.room * (1 - closed)}};
}

/// Finds the turn between `low` and `high` at which the flow leads back to the trial stress.
template <class Mask, class Real, class Land>
BERM_INLINE Landing<Real> return_to_cap(Mask wanted, const Elastoplastic<Real>& material,
                                        Real aspect, Real low, Real high,
                                        const Invariants<Real>& trial, Land&& land) {
  const Real per_aspect = 1 / aspect;
  const auto astray = [&](Real t) {
    const Turn<Real> turn(t);
    const Landing<Real> landing = land(turn);
    const Real flow = flow_pressure(material, landing.size, trial.deviator);
    return (landing.pressure - trial.pressure) * turn.up +
           flow * (turn.across * per_aspect + material.lost_dilation * turn.up);
  };
  const Real tolerance = number<Real>(16 * last_place<Real>);
  return land(Turn<Real>(rising_root(wanted, low, high, tolerance, astray)));
}

template <class Mask, class Real>
BERM_FN Landing<Real> return_to_tension_cap(Mask wanted, const Elastoplastic<Real>& material,
                                            const Hardening<Real>& before,
                                            const Invariants<Real>& trial) {
  const Cap<Real> cap = tension_cap(material.surface);
  // Without cohesion the cap is a point.
  return return_to_cap(wanted && cap.height > 0, material, cap.aspect, number<Real>(-1),
                       turn_of_joint(material.surface, cap.aspect), trial,
                       [&](const Turn<Real>& turn) BERM_LAMBDA {
                         return Landing<Real>{cap.centre + cap.aspect * cap.height * turn.across,
                                              cap.height * turn.up, before};
                       });
}

template <class Mask, class Real>
BERM_FN Landing<Real> return_to_compression_cap(Mask wanted, const Elastoplastic<Real>& material,
                                                const Hardening<Real>& before,
                                                const Invariants<Real>& trial) {
  const YieldSurface<Real>& surface = material.surface;
  const Real pressure = wanted ? trial.pressure : Real{};
  return return_to_cap(wanted, material, surface.aspect, turn_of_joint(surface, surface.aspect),
                       number<Real>(1), trial, [&](const Turn<Real>& turn) BERM_LAMBDA {
                         return land_on_compression_cap(material, before, turn, pressure);
                       });
}

template <class Mask, class Real>
BERM_FN Landing<Real> land(Mask yields, const Elastoplastic<Real>& material,
                           const Hardening<Real>& before, const Invariants<Real>& trial) {
  const YieldSurface<Real>& surface = material.surface;
  const auto cone = [&](Real pressure) BERM_LAMBDA {
    return larger(surface.intercept + surface.slope * pressure, Real{});
  };
  const auto overshoot = [&](Real pressure) BERM_LAMBDA {
    return pressure - trial.pressure -
           (surface.slope - material.lost_dilation) *
               flow_pressure(material, cone(pressure), trial.deviator);
  };
  const Real low = larger(joint_of(surface, tension_cap(surface)), trial.pressure);
  const Real at_low = overshoot(low);
  const Real high = low - at_low;
  const Real last = joint_of(surface, compression_cap(surface, before.tip));
  const Mask pulled = yields && at_low > 0;
  Mask pressed = yields && !pulled && high > last;
  if (any_lane(pressed)) pressed = pressed && overshoot(last) < 0;

  Landing<Real> landing{low, {}, before};
  if (const Mask sheared = yields && !pulled && !pressed && at_low < 0; any_lane(sheared)) {
    const Real tolerance = 16 * last_place<Real> * (magnitude(low) + magnitude(high));
    landing.pressure = rising_root(sheared, low, smaller(high, last), tolerance, overshoot);
  }
  landing.size = cone(landing.pressure);
  if (any_lane(pulled)) {
    landing = chosen<Real>(pulled, return_to_tension_cap(pulled, material, before, trial), landing);
  }
  if (!any_lane(pressed)) return landing;
  return chosen<Real>(pressed, return_to_compression_cap(pressed, material, before, trial),
                      landing);
}

/// The unit deviator whose angle, taken three times, has this cosine and this sine.
template <class Real>
BERM_INLINE Deviator<Real> third_of_angle(Real cosine, Real sine) {
  // With w = √(1 + x), the cubic (2w² − 3)·w = √(1 + cosine) has no double root to slow Newton.
  constexpr double least = 1.224744871391589;
  constexpr double root_two = 1.4142135623730951;
  const Real goal = square_root(1 + cosine);
  Real w = number<Real>(least) + goal * number<Real>(1 - least / root_two);
  for (int round = std::is_same_v<Real, double> ? 4 : 2; round > 0; --round) {
    w -= ((2 * w * w - 3) * w - goal) / (6 * w * w - 3);
  }
  const Real x = w * w - 1;
  return {x, cosine > 0 ? sine / (4 * x * x - 1) : square_root(larger((1 - x) * (1 + x), Real{}))};
}

/// Updates `hardening`, and returns where `stress` was outside and has moved. The new deviator
/// shares the old one's axes, so it is a sum of that and its square, and no eigenvectors are
/// needed.
template <class Real>
BERM_FN auto return_stress(const Elastoplastic<Real>& material, Hardening<Real>& hardening,
                           Symmetric<Real>& stress) {
  const Real root_three = number<Real>(1.7320508075688772);
  const YieldSection<Real>& section = material.surface.section;
  const Real pressure = trace(stress) * number<Real>(-1.0 / 3);
  const Symmetric<Real> shear = deviator(stress);
  const Real radius = square_root(contracted(shear, shear) / 2);
  const Real size = size_at(material.surface, hardening.tip, pressure);
  auto yields = radius > size * inner_radius(section);
  if (!any_lane(yields)) return yields;

  const Symmetric<Real> unit = shear * (radius > number<Real>(1e-15) ? 1 / radius : Real{});
  const Symmetric<Real> square = deviator(squared(unit));
  // At a corner the two terms are parallel. Keeping off it costs a few units in the last place.
  const Real most = number<Real>(1 - 18 * last_place<Real>);
  const Real cosine = clamped(-root_three / 2 * contracted(unit, square), -most, most);
  const Real sine = square_root((1 - cosine) * (1 + cosine));
  const auto [x, y] = third_of_angle(cosine, sine);
  const Invariants<Real> trial{pressure, {radius * x, radius * y}};
  yields =
      yields && (size < 0 || support_of(section, excess_over(section, size, trial.deviator)) > 0);
  if (!any_lane(yields)) return yields;

  const Landing<Real> landing = land(yields, material, hardening, trial);
  const Deviator<Real> excess = excess_over(section, landing.size, trial.deviator);
  const Real new_x = trial.deviator.x - excess.x;
  const Real new_y = trial.deviator.y - excess.y;
  const Real of_square = root_three * (new_y * x - new_x * y) / sine;
  const Real of_unit = (new_x + of_square * (x * x - y * y) / root_three) / x;
  stress = chosen<Real>(yields, unit * of_unit + square * of_square - isotropic(landing.pressure),
                        stress);
  hardening = landing.hardening;
  return yields;
}

}  // namespace berm
