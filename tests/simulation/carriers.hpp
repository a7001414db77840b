// A bucket and a bed to put in a scene, and the force on them.
#pragma once

#include "tests/simulation/fixtures.hpp"

namespace berm::test {

/// 1.2 m wide and long, with its origin in the middle of its edge. Add its path or its mass.
inline constexpr const char* bucket = R"(
  [body.bucket]
  friction = 0.3
  tool = { cutting_edge = [[0, -0.6, 0], [0, 0.6, 0]], top_edge = [[-0.4, -0.6, 0.9], [-0.4, 0.6, 0.9]], plate_normal = [0, 0, 1] }
  shapes = [
    { box = [1.2, 1.2, 0.02], position = [-0.6, 0.0, 0.01] },
    { box = [0.02, 1.2, 0.9], position = [-1.19, 0.0, 0.45] },
    { box = [0.8, 1.2, 0.02], position = [-0.8, 0.0, 0.89] },
    { box = [1.2, 0.02, 0.9], position = [-0.6, -0.59, 0.45] },
    { box = [1.2, 0.02, 0.9], position = [-0.6, 0.59, 0.45] },
  ]
)";

/// An open box with 5 mm walls. Add its path.
inline constexpr const char* thin_bed = R"(
  [body.bed]
  bed = true
  shapes = [
    { box = [1.6, 1.6, 0.005] },
    { box = [1.6, 0.005, 1.2], position = [0.0, -0.8, 0.6] },
    { box = [1.6, 0.005, 1.2], position = [0.0, 0.8, 0.6] },
    { box = [0.005, 1.6, 1.2], position = [-0.8, 0.0, 0.6] },
    { box = [0.005, 1.6, 1.2], position = [0.8, 0.0, 0.6] },
  ]
)";

inline Vector3 mean_force(Batch& simulation, int body, double until) {
  Vector3 sum = Vector3::Zero();
  int steps = 0;
  for (; simulation.time() < until; ++steps) {
    bench::advance(simulation);
    sum += simulation.body(0, body).soil_force;
  }
  return sum / steps;
}

}  // namespace berm::test
