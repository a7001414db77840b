// How the SPOOK stepper turns a constraint's error and compliance into the terms of a row.
#pragma once

namespace berm::multibody {

/// Υ = 1 / (1 + 4 τ / h), for a damping time τ of two steps.
inline constexpr double spook_damping = 1.0 / 9;

/// m/N and rad/(N m): 0.01 mm under 100 kN. It lets the redundant rows of a loop share the load.
inline constexpr double joint_compliance = 1e-10;

/// (m/s)/N, of motors and soil contacts: they creep at 2e-7 m/s under 100 kN.
inline constexpr double rigid_fluidity = 2e-12;

/// The speed with which a row works off an error in position.
constexpr double recovery_speed(double error, double step) {
  return -4 * spook_damping * error / step;
}

/// A row's compliance, in speed for each impulse, from an elastic one in length for each force.
constexpr double row_compliance(double elastic, double step) {
  return 4 * spook_damping * elastic / (step * step);
}

/// A row's compliance grows as the step shrinks. Where rows are meant to be rigid, this factor
/// keeps it at what 100 steps a second give.
constexpr double hardening_for(double step) {
  constexpr double shortest = 0.01;
  return step < shortest ? step * step / (shortest * shortest) : 1;
}

/// The least opening speed of a stop or contact. A gap may close in one step and no more. An
/// overlap opens gently, since the speed that opens it stays in the bodies.
constexpr double opening_speed(double gap, double step) {
  constexpr double fastest_recovery = 0.3;  // m/s or rad/s; throws a body 5 mm high.
  if (gap >= 0) return -gap / step;
  const double speed = recovery_speed(gap, step);
  return speed < fastest_recovery ? speed : fastest_recovery;
}

}  // namespace berm::multibody
