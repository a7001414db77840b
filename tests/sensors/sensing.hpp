// Short ways to build scenes with sensors, and to read them.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "berm/simulation.hpp"
#include "tests/io/scratch.hpp"

namespace berm::test {

inline constexpr int sky_segment = 0;
inline constexpr int ground_segment = 1;
inline constexpr int loose_segment = 2;
inline constexpr int moving_segment = 3;
inline constexpr int first_body_segment = 4;

inline SimulationOptions on(const std::string& backend, int worlds = 1, int threads = 1) {
  return {.worlds = worlds, .backend = backend, .threads = threads};
}

class Sensors : public testing::Test {
 protected:
  /// `rest` goes on from the table `[terrain]`.
  Simulation on_terrain(const std::string& rest, const SimulationOptions& options = on("cpu")) {
    folder.write("scene.toml",
                 "format = 1\n[terrain]\nsoil = 'sand-1'\ndepth = 1.0\nresolution = 0.1\n" + rest);
    return Simulation(folder / "scene.toml", options);
  }

  /// 12 m square, at z = 0.
  Simulation on_level(const std::string& rest, const SimulationOptions& options = on("cpu")) {
    return on_terrain("size = [12.0, 12.0]\n" + rest, options);
  }

  Scratch folder;
};

template <class T>
std::vector<T> values_of(Simulation& simulation, const std::string& channel, int world = 0) {
  const Array array = simulation.read(channel);
  const std::size_t count = array.size() / simulation.worlds();
  const std::span<T> values = array.values<T>().subspan(count * world, count);
  return {values.begin(), values.end()};
}

}  // namespace berm::test
