// Sensors over meshfree solids.
#include <cmath>

#include "tests/sensors/sensing.hpp"

namespace berm::test {
namespace {

/// A plate leaves a print 0.4 m square in a patch, beside a block that is held in the air.
constexpr const char* printed_patch = R"(size = [3.0, 2.0]
  [simulation]
  steps_per_second = 50
  [patch.soft]
  region = [[-0.6, -0.5], [0.6, 0.5]]
  depth = 0.3
  soil = "clay"
  [soil.clay]
  density = 1800
  friction_angle_deg = 0
  cohesion = 2000
  cap = { pressure = 2000, max_compaction = 0.5, hardening = 1e-4 }
  [solid.block]
  soil = "clay"
  box = [0.2, 0.2, 0.2]
  position = [1, 0, 0.5]
  holds = { z_low = "fixed" }
  [body.stamp]
  shapes = [{ box = [0.4, 0.4, 0.1], position = [0, 0, 0.05] }]
  path = [{ time = 0, position = [0, 0, 0] }, { time = 0.1, position = [0, 0, -0.05] },
          { time = 0.14, position = [0, 0, 0.15] }]
  [sensor.map]
  type = "height_map"
  size = [3.0, 2.0]
  cells = [30, 20]
  datum = "survey"
  [sensor.resting]
  type = "height_map"
  size = [3.0, 2.0]
  cells = [30, 20]
  moving_soil = false
  [sensor.job]
  type = "cut_fill"
  depth = 0.0
  cells = [30, 20]
  [sensor.over_print]
  type = "camera"
  position = [0.05, 0.05, 0.1]
  rotation_deg = [0, 90, 0]
  width = 1
  height = 1
  [sensor.at_block]
  type = "lidar"
  position = [0, 0, 0.5]
  beams = [1, 1]
)";

TEST_F(Sensors, SeeAPrintInASolidAndASolidBlock) {
  constexpr int in_print = 10 * 30 + 15;
  constexpr int on_block = 10 * 30 + 25;
  for (const char* backend : {"cpu", "checked"}) {
    Simulation simulation = on_terrain(printed_patch, on(backend, 2));
    for (const float height : values_of<float>(simulation, "resting", 1))
      ASSERT_NEAR(height, 0, 1e-4);
    simulation.step(8);
    const auto map = values_of<float>(simulation, "map", 1);
    EXPECT_NEAR(map[in_print], -0.05, 5e-3);
    EXPECT_NEAR(map[on_block], 0.6, 2e-3);
    EXPECT_NEAR(values_of<float>(simulation, "over_print.depth")[0], 0.1 - map[in_print], 1e-4);
    EXPECT_NEAR(values_of<float>(simulation, "at_block.range")[0], 0.9, 2e-3);
    EXPECT_EQ(values_of<int>(simulation, "at_block.segmentation")[0], moving_segment);

    const auto resting = values_of<float>(simulation, "resting", 1);
    const auto errors = values_of<float>(simulation, "job.error", 1);
    double room = 0;
    for (std::size_t cell = 0; cell < resting.size(); ++cell) {
      ASSERT_NEAR(errors[cell], resting[cell], 1e-4) << cell;
      room += 0.01 * std::fmax(-resting[cell], 0);
    }
    EXPECT_GT(room, 0.4 * 0.4 * 0.045);
    EXPECT_NEAR(values_of<double>(simulation, "job.fill", 1)[0], room, 0.01 * room);
  }
}

}  // namespace
}  // namespace berm::test
