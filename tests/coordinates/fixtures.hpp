// Scenes in either kind of coordinates.
#pragma once

#include <gmock/gmock.h>

#include "tests/simulation/fixtures.hpp"

namespace berm::test {

inline constexpr std::array both_coordinates{"bodies", "joints"};

inline Model in_coordinates(const std::string& kind, const std::string& tables, double rate,
                            std::vector<std::string> overrides = {}) {
  overrides.push_back("simulation.coordinates=" + kind);
  overrides.push_back("simulation.steps_per_second=" + std::to_string(rate));
  return on_ground("gravel-1", tables, overrides);
}

inline void step_to(Batch& simulation, double time) {
  while (simulation.time() < time - 1e-9) bench::advance(simulation);
}

}  // namespace berm::test
