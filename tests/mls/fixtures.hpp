// Small scenes for the meshfree solid.
#pragma once

#include <gmock/gmock.h>

#include "bench/cases/solid_scenes.hpp"
#include "tests/simulation/fixtures.hpp"

namespace berm::test {

inline constexpr const char* soft_clay =
    "density = 1800\nfriction_angle_deg = 15\ncohesion = 3000\nyoungs_modulus = 1e6\n"
    "preconsolidation = 1e4";

/// That clay, 1.2 m by 1 m and 0.4 m deep, and then the tables in `rest`.
inline Model on_clay(const std::string& rest, const std::vector<std::string>& overrides = {}) {
  return bench::on_solid(soft_clay, "size = [1.2, 1.0]\ndepth = 0.4\n" + rest, overrides);
}

/// A plate 0.4 m square that is pushed 60 mm in by 0.3 s, and is clear again by 0.5 s.
inline constexpr const char* stamp = R"(
  [body.stamp]
  shapes = [{ box = [0.4, 0.4, 0.1], position = [0, 0, 0.05] }]
  path = [{ time = 0, position = [0, 0, 0] }, { time = 0.3, position = [0, 0, -0.06] },
          { time = 0.5, position = [0, 0, 0.05] }]
)";

/// How far the ground has sunk within 0.1 m of a point.
inline double sinkage_at(const Batch& simulation, double x, double y) {
  return bench::mean_sinkage(
      simulation, {Eigen::Vector2d(x - 0.1, y - 0.1), Eigen::Vector2d(x + 0.1, y + 0.1)});
}

/// The mean over one solid's particles, by mass.
inline Vector3 mean_over(const Batch& simulation, int solid, Vector3 PseudoParticle::*value) {
  Vector3 sum = Vector3::Zero();
  double mass = 0;
  for (const PseudoParticle& particle : simulation.solids(0).particles) {
    if (particle.solid != solid) continue;
    sum += particle.mass * particle.*value;
    mass += particle.mass;
  }
  return sum / mass;
}

}  // namespace berm::test
