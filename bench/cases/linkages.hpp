// Linkages in joint coordinates, and the course of their cranks.
#pragma once

#include <array>

#include "bench/cases/runs.hpp"

namespace berm::bench {

struct CrankRun {
  double step = 0;              ///< s
  std::vector<double> angles;   ///< Of the first joint, at the start and after each step.
  std::vector<double> heights;  ///< Of the third body, over where it started.
  double widest_gap = 0;        ///< Of any joint, at any time.

  [[nodiscard]] double angle_at(double time) const;
  /// When the crank first reached an angle; NaN if it never did.
  [[nodiscard]] double time_of(double angle) const;
};

CrankRun run_crank(const Model& model, const BackendOptions& backend);

/// The greatest difference between two runs' values, which have the same steps.
double widest_difference(const std::vector<double>& a, const std::vector<double>& b);

/// `scenes/slider-crank.toml` as one chain; as a loop with the slider's place dependent; and as one
/// with its height independent.
std::array<Model, 3> slider_cranks(const std::vector<std::string>& overrides = {});

/// The overrides for the step of Siconos's own run: 0.1 ms, with the mass matrix at its end.
inline std::vector<std::string> siconos_step() {
  return {"simulation.steps_per_second=10000", "simulation.mass_at=end"};
}

/// The same mechanism by a solver that shares nothing with berm's: three angles in a plane, with
/// their equations written out.
CrankRun planar_slider_crank(double step, double duration);

/// A crank and a rocker that fall from rest, with the key `simulation.coordinates`.
Model four_bar(const std::string& coordinates, std::vector<std::string> overrides = {});

}  // namespace berm::bench
