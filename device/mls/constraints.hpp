// SPOOK's constraints for the meshfree solid: posing them, and the stress at a given velocity.
//
// SPOOK takes a constraint's force at g + (h/4 + τ)·G·v' − (h/4)·G·v, for the velocities v before
// the step and v' after it. Here that trial stress goes through the return map, so plastic flow is
// solved within the step. Returning after the step would add a viscosity of the modulus times h.
#pragma once

#include <cstddef>

#include "device/mls/products.hpp"

namespace berm {

/// h/4 + τ, in steps. With τ = h, steady flow meets the strain at the step's end.
inline constexpr float spook_lead = 1.25F;
inline constexpr float spook_lag = 0.25F;

/// At least the square of the most that `a` stretches anything.
template <class L>
BERM_INLINE L stretch_bound(const Tensor<L>& a) {
  const Tensor<L> square = transposed(a) * a;
  L most{};
  for (const auto& row : square.at) {
    most = larger(most, magnitude(row[0]) + magnitude(row[1]) + magnitude(row[2]));
  }
  return most;
}

template <class L>
BERM_INLINE L longitudinal_modulus(const Elastoplastic<L>& material) {
  return fused(material.shear_modulus, splat<L>(4.0F / 3), material.bulk_modulus);
}

/// The greatest pressure among the neighbours of the particles from i on, or zero.
template <class L>
BERM_FN L pressure_round(const SolidView& s, int i) {
  const Planes<Vec3> normals = s.states.from<Vec3>(offsetof(SolidState, stress) / sizeof(float));
  L most{};
  visit_neighbours<L>(
      s.near, s.near.inward, i, [&](int j, const ShapeWeights<L>& weights) BERM_LAMBDA {
        const Vec3<L> stress = load<L>(normals, j);
        most = larger(most,
                      magnitude(weights.of[3]) > 0 ? (stress.x + stress.y + stress.z) / -3 : L{});
      });
  return most;
}

/// The stabilisation yields with the soil, or it would lock shear bands. It has this share of the
/// friction, since even that makes sand too strong under a footing.
inline constexpr float smoothing_friction = 0.25F;
/// Sand beside a wheel has no pressure of its own, and would be squeezed out like a pip. So for
/// each spacing that a particle has left its neighbours' fit, it takes this many times theirs.
inline constexpr float smoothing_hardening = 2;

template <class L>
BERM_INLINE L smoothing_strength(const SolidView& s, int i, const StateOf<L>& state,
                                 const YieldSurface<L>& surface) {
  const L pressure =
      trace(state.stress) * (smoothing_friction / -3) +
      smoothing_hardening * length(state.relaxed_roughness) * pressure_round<L>(s, i);
  return larger(fused(surface.slope, pressure, surface.intercept), L{});
}

/// Poses the particles from i on, and leaves in `pulls` what `bounding_mass` needs. Returns their
/// volumes over the first ones.
template <class L>
BERM_FN L pose_points(const SolidView& s, int i) {
  const float step = s.rules.step;
  const PointOf<L> point = load<L>(s.points, i);
  const StateOf<L> state = load<L>(s.states, i);
  const Elastoplastic<L> material = load<L>(s.materials, i);
  const Slopes<L> shape = slopes_at<L>(s.near, displacements_of(s), i);
  const Slopes<L> motion = slopes_at<L>(s.near, old_velocities_of(s), i);
  const L lag = splat<L>(-spook_lag * step);

  PosedPoint<L> posed{};
  const Deformation<L> deformation = deformation_of(gradient_of(shape), state.relaxed);
  posed.deformation = deformation;
  posed.strain = elastic_strain(deformation) + strain_rate(deformation, gradient_of(motion)) * lag;
  posed.roughness = fused(roughness_of(motion), lag, roughness_of(shape) - state.relaxed_roughness);
  posed.hardening = state.hardening;
  posed.smoothing = point.smoothing * point.volume;
  const YieldSurface<L>& surface = material.surface;
  posed.most_smoothing = point.volume * smoothing_strength(s, i, state, surface);
  const L swollen = plastic_volume(state.relaxed) * (1 + exp_less_one(-state.opened));
  posed.volume = point.volume * swollen;
  posed.opened = state.opened;
  posed.lost_dilation = swollen < point.swell ? material.lost_dilation : surface.slope;
  store<L>(s.posed, i, posed);

  // A bound on its modulus as the first shape sees it, times its volume.
  const L stiffness = posed.volume * stretch_bound(plus_identity(deformation.elastic)) *
                      stretch_bound(plus_identity(state.relaxed)) * longitudinal_modulus(material);
  ShapeWeights<L> spread = point.reach;
  for (int k = 0; k < 4; ++k) spread.of[k] *= k < 3 ? stiffness : posed.smoothing;
  store<L>(s.pulls.from<ShapeWeights>(0), i, spread);

  const Tensor<L> total = plus_identity(gradient_of(shape));
  const Vec3<L> push = times(cofactors(total), point.area) * splat<L>(-s.loads.pressure * step);
  const Vec3<L> falling = state.velocity + in_lanes<L>(s.loads.gravity * step);
  store<L>(s.balances, i, {fused(falling, point.mass, push), L{}});
  return determinant(total);
}

/// The sum of the sizes in a row of the matrix is three times its greatest eigenvalue inside a
/// lattice, and over twice that at its faces.
inline constexpr float bound_share = 0.45F;

/// What a particle's row of the step's matrix weighs, besides the particle itself.
template <class L>
BERM_FN L bounding_mass(const SolidView& s, int i) {
  const Planes<ShapeWeights> spreads = s.pulls.from<ShapeWeights>(0);
  L stiffness{};
  visit_neighbours<L>(
      s.near, s.near.outward, i, [&](int j, const ShapeWeights<L>& weights) BERM_LAMBDA {
        const ShapeWeights<L> spread = load<L>(spreads, j);
        const auto term = [&](int k)
                              BERM_LAMBDA { return spread.of[k] * magnitude(weights.of[k]); };
        stiffness += (term(0) + term(1)) + (term(2) + term(3));
      });
  return bound_share * spook_lead * s.rules.step * s.rules.step * stiffness;
}

template <class L>
struct PointAnswer {
  L closed;  ///< Of its gaps.
  Symmetric<L> trial;
  Symmetric<L> stress;
  Hardening<L> hardening;
  Vec3<L> roughness;
  L kept;  ///< The share of that which is elastic.
  Slopes<L> pull;
};

/// What the constraints of the particles from i on do, at velocities with these slopes.
template <class L>
BERM_FN PointAnswer<L> answer_at(const SolidView& s, int i, const Slopes<L>& motion) {
  PosedPoint<L> posed = load<L>(s.posed, i);
  Elastoplastic<L> material = load<L>(s.materials, i);
  material.lost_dilation = posed.lost_dilation;
  const L lead = splat<L>(spook_lead * s.rules.step);
  PointAnswer<L> answer;
  const Symmetric<L> strain =
      posed.strain + strain_rate(posed.deformation, gradient_of(motion)) * lead;
  // Gaps close before any pressure builds, or soil would grow each time that it was pulled.
  answer.closed = clamped(-trace(strain), L{}, posed.opened);
  answer.trial = answer.stress =
      stress_of(material, strain + isotropic(answer.closed * (1.0F / 3)));
  answer.hardening = posed.hardening;
  return_stress(material, answer.hardening, answer.stress);
  answer.roughness = fused(roughness_of(motion), lead, posed.roughness);
  const L smoothing = posed.smoothing * length(answer.roughness);
  answer.kept = smoothing > posed.most_smoothing ? posed.most_smoothing / smoothing : splat<L>(1);
  answer.pull = slopes_of(nominal_stress(posed.deformation, answer.stress * posed.volume),
                          answer.roughness * (answer.kept * posed.smoothing));
  return answer;
}

/// Makes the step's flow permanent.
template <class L>
BERM_FN void keep_answer(const SolidView& s, int i, const PointAnswer<L>& answer,
                         StateOf<L>& state) {
  const Elastoplastic<L> material = load<L>(s.materials, i);
  Symmetric<L> flow = strain_of(material, answer.trial - answer.stress);
  const L rounding = 64 * last_place<L> * square_root(contracted(answer.trial, answer.trial));
  const auto pulled = trace(answer.stress) / -3 <=
                      joint_of(material.surface, tension_cap(material.surface)) + rounding;
  state.opened += (pulled ? larger(trace(flow), L{}) : L{}) - answer.closed;
  flow = flow - isotropic(answer.closed * (1.0F / 3));
  if (any_lane(contracted(flow, flow) > 0)) {
    state.relaxed = relaxed_by(state.relaxed, flow);
    state.flow += square_root(contracted(deviator(flow), deviator(flow)) * (2.0F / 3));
  }
  state.relaxed_roughness = fused(answer.roughness, 1 - answer.kept, state.relaxed_roughness);
  state.hardening = answer.hardening;
  state.stress = cauchy_stress(load<L>(s.posed, i).deformation, answer.stress);
}

}  // namespace berm
