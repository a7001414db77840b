// Short ways to build and run the scenes of these tests.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <string>

#include "bench/cases/runs.hpp"
#include "host/io/scene_reader.hpp"
#include "host/model/mechanism.hpp"
#include "host/model/queries.hpp"

namespace berm::test {

inline constexpr double gravity = 9.81;
inline constexpr BackendOptions one_thread{.kind = BackendKind::cpu, .threads = 1};

inline Batch start(const Model& model) { return bench::start(model, {.backend = one_thread}); }

/// Level ground of `soil`, 8 m square and 1 m deep, and then the tables in `rest`.
inline Model on_ground(const std::string& soil, const std::string& rest,
                       const std::vector<std::string>& overrides = {}) {
  return parse_scene("format = 1\n[simulation]\nduration = 1.0\n[terrain]\nsoil = \"" + soil +
                         "\"\nsize = [8.0, 8.0]\ndepth = 1.0\nresolution = 0.1\n" + rest,
                     "test.toml", overrides);
}

/// One of the shipped machines, named `it`, in the middle of level ground 40 m square.
inline Model machine_on(const std::string& soil, const std::string& machine,
                        std::vector<std::string> overrides) {
  overrides.emplace_back("terrain.size=[40.0, 40.0]");
  return on_ground(soil,
                   "[machine.it]\nposition = [0, 0]\nfile = '" BERM_SOURCE_DIR "/scenes/machines/" +
                       machine + ".toml'",
                   overrides);
}

template <class Parts>
int index_named(const Parts& parts, const std::vector<std::string>& names) {
  const auto found = std::ranges::find_first_of(parts, names, {}, &Parts::value_type::name);
  if (found == parts.end()) throw std::invalid_argument("there is no " + names[0]);
  return static_cast<int>(found - parts.begin());
}

inline int body_named(const Batch& simulation, const std::string& name) {
  return index_named(simulation.model().bodies, {name});
}

/// The first that has any of the names.
inline int joint_named(const Batch& simulation, const std::vector<std::string>& names) {
  return index_named(simulation.model().joints, names);
}

/// Steps to `time`, recounting the mass after every step, and returns the fastest particle's speed.
inline double run_until(Batch& simulation, double time) {
  double fastest = 0;
  int mass_errors = 0;
  while (simulation.time() < time - 1e-9) {
    bench::advance(simulation);
    mass_errors += simulation.mass(0).error_kg == 0 ? 0 : 1;
    fastest = std::max(fastest, simulation.soil(0).max_speed);
  }
  EXPECT_EQ(mass_errors, 0);
  return fastest;
}

}  // namespace berm::test
