// Sensors across worlds, back ends, resets and faults; and what the scene reader refuses.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "device/runtime/checked/checked_counts.hpp"
#include "device/sensors/buffer_pool.hpp"
#include "host/api/episode_batch.hpp"
#include "host/api/signals.hpp"
#include "host/simulation/inspector.hpp"
#include "tests/sensors/sensing.hpp"

namespace berm::test {
namespace {

using testing::HasSubstr;

/// A blade on a slide pushes into a pile, and one sensor of each type watches.
const std::string watched_blade = R"(size = [3.0, 2.0]
    [pile.heap]
    position = [0.3, 0.0]
    height = 0.3
    [body.blade]
    mass = 200.0
    position = [-0.5, 0, -0.05]
    shapes = [{ box = [0.05, 0.6, 0.5], position = [-0.025, 0, 0.25] },
              { cylinder = [0.1, 0.3], position = [-0.2, 0, 0.5] }]
    tool.cutting_edge = [[0, -0.3, 0], [0, 0.3, 0]]
    tool.top_edge = [[0, -0.3, 0.5], [0, 0.3, 0.5]]
    tool.plate_normal = [1, 0, 0]
    [joint.slide]
    type = "prismatic"
    parent = "world"
    child = "blade"
    axis = [1, 0, 0]
    anchor = [0, 0, 0]
    motor = { speed = 1.0 }
    [sensor]
    eye = { type = "camera", position = [1, -1, 1], look_at = [0, 0, 0], width = 24, height = 16 }
    scan = { type = "lidar", body = "blade", position = [0.3, 0, 1], beams = [30, 6], elevation_deg = [-85, 0] }
    map = { type = "height_map", body = "blade", size = [3.0, 1.0], cells = [24, 10] }
    imu = { type = "imu", body = "blade" }
    grade = { type = "cut_fill", region = [[-1, -0.5], [1, 0.5]], height = 0.1, cells = [5, 4] }
    )";

using SensorBytes = std::map<std::string, std::string>;

SensorBytes sensed_in(Simulation& simulation, int world) {
  SensorBytes bytes;
  for (const Channel& channel : std::span(simulation.channels()).subspan(signal_count())) {
    const Array array = simulation.read_in_place(channel.name);
    const std::size_t size = reading_bytes(channel);
    bytes[channel.name] = {static_cast<const char*>(array.data.get()) + size * world, size};
  }
  return bytes;
}

/// The channels that are not the same to the bit.
std::string differences(const SensorBytes& one, const SensorBytes& other) {
  std::string names;
  for (const auto& [name, bytes] : one) names += bytes == other.at(name) ? "" : name + " ";
  return names;
}

TEST_F(Sensors, ReadingsAreTheSameBitsOnEveryBackEndAndInEverySlotAndChangeNoWorld) {
  Simulation alone = on_terrain(watched_blade);
  Simulation unread = on_terrain(watched_blade);
  Simulation checked = on_terrain(watched_blade, on("checked", 2));
  Simulation many = on_terrain(watched_blade, on("cpu", 5, 2));
  checked.set_speed("slide", {0.5}, {true, false});
  for (int round = 0; round < 3; ++round) {
    const SensorBytes expected = sensed_in(alone, 0);
    EXPECT_EQ(differences(expected, sensed_in(checked, 1)), "");
    EXPECT_EQ(differences(expected, sensed_in(many, 3)), "");
    for (Simulation* simulation : {&alone, &unread, &checked, &many}) simulation->step(12);
  }
  EXPECT_GT(values_of<double>(alone, "grade.moving")[0], 0.01);
  EXPECT_NE(differences(sensed_in(checked, 0), sensed_in(checked, 1)), "");
  EXPECT_EQ(alone.state_hash(0), unread.state_hash(0));
  EXPECT_EQ(checked.state_hash(1), unread.state_hash(0));
}

TEST_F(Sensors, SharingOnePictureAmongThreadsKeepsItsBits) {
  const std::string scene =
      watched_blade +
      "large = { type = 'camera', position = [1, -1, 1], look_at = [0, 0, 0], width = 80 }";
  Simulation alone = on_terrain(scene);
  alone.step(30);
  for (const char* backend : {"cpu", "checked"}) {
    Simulation shared = on_terrain(scene, on(backend, 1, 2));
    shared.restore(alone.snapshot());
    EXPECT_EQ(differences(sensed_in(alone, 0), sensed_in(shared, 0)), "") << backend;
  }
}

// A batch of 64 runs as two groups on a device.
TEST_F(Sensors, ReadingsAreRightAtOnceAfterARestoreOrAReset) {
  Simulation source = on_terrain(watched_blade);
  const SensorBytes fresh = sensed_in(source, 0);
  source.step(30);
  for (const char* backend : {"cpu", "checked"}) {
    Simulation simulation = on_terrain(watched_blade, on(backend, 64));
    simulation.restore(source.snapshot(), {40});
    simulation.read("eye.colour");  // The depth is made too, and must not outlast its state.
    Mask mask(64);
    mask[40] = true;
    simulation.reset(mask);
    simulation.restore(source.snapshot(), {63});
    EXPECT_EQ(differences(sensed_in(source, 0), sensed_in(simulation, 63)), "") << backend;
    EXPECT_EQ(differences(fresh, sensed_in(simulation, 40)), "") << backend;
  }
}

TEST_F(Sensors, AReadingIsItsReadersOwnAndNeverStale) {
  Simulation simulation = on_terrain(watched_blade);
  const Array first = simulation.read("eye.depth");
  const std::vector<float> before(first.values<float>().begin(), first.values<float>().end());
  std::ranges::fill(first.values<float>(), -1);
  EXPECT_EQ(values_of<float>(simulation, "eye.depth"), before);
  simulation.read("eye.colour");
  simulation.read("eye.colour");
  simulation.step(20);
  const std::vector<float> after = values_of<float>(simulation, "eye.depth");
  EXPECT_NE(after, before);
  EXPECT_EQ(values_of<float>(simulation, "eye.depth"), after);
  EXPECT_EQ(first.values<float>()[0], -1);
}

TEST_F(Sensors, AWorldWithAFaultReadsBlankAndTheOthersDoNot) {
  for (const char* backend : {"cpu", "checked"}) {
    Simulation simulation = on_terrain(watched_blade, on(backend, 2));
    simulation.set_speed("slide", {NAN, 1});
    simulation.step();
    const auto is_nan = [](double value) { return std::isnan(value); };
    for (const char* name : {"eye.depth", "scan.range", "scan.points", "map", "grade.error"}) {
      EXPECT_TRUE(std::ranges::all_of(values_of<float>(simulation, name, 0), is_nan)) << name;
      EXPECT_FALSE(std::ranges::all_of(values_of<float>(simulation, name, 1), is_nan)) << name;
    }
    for (const char* name : {"grade.cut", "grade.fill", "grade.moving", "imu.acceleration"}) {
      EXPECT_TRUE(is_nan(values_of<double>(simulation, name, 0)[0])) << name;
      EXPECT_FALSE(is_nan(values_of<double>(simulation, name, 1)[0])) << name;
    }
    EXPECT_THAT(values_of<int>(simulation, "eye.segmentation"), testing::Each(sky_segment));
    EXPECT_THAT(values_of<std::uint8_t>(simulation, "eye.colour"), testing::Each(0));
  }
}

TEST_F(Sensors, OneLaunchServesAllWorldsAndOutputsAndAllocatesNothing) {
  Simulation simulation = on_terrain(watched_blade, on("checked", 3));
  const Backend& backend = Inspector::backend(simulation.internals().batch());
  sensed_in(simulation, 0);
  simulation.step();
  const CheckedCounts before = checked_counts(backend);
  sensed_in(simulation, 0);
  const CheckedCounts after = checked_counts(backend);
  EXPECT_EQ(after.launches - before.launches, 4);
  EXPECT_EQ(after.uploads - before.uploads, 4);
  EXPECT_EQ(after.allocations, before.allocations);
}

TEST(SensorBuffers, OneIsReusedOnlyOnceItIsLetGoAndMayOutliveItsBackEnd) {
  std::shared_ptr<BufferPool::Buffer> kept;
  const std::byte* address = nullptr;
  {
    const std::unique_ptr<Backend> backend = make_backend({.kind = BackendKind::checked});
    BufferPool pool(*backend);
    kept = pool.take(256);
    kept->lent = true;
    address = kept->memory.get();
    const auto other = pool.take(256);
    EXPECT_NE(other->memory.get(), address);
    kept.reset();
    kept = pool.take(256);
    EXPECT_FALSE(kept->lent);
    EXPECT_EQ(checked_counts(*backend).allocations, 2);
  }
  EXPECT_EQ(kept->memory.get(), address);
}

TEST_F(Sensors, BadSensorsAreRefusedWithTheirKeyAndTheMend) {
  folder.write("far.asc", "ncols 2\nnrows 2\nxllcorner 90\nyllcorner 0\ncellsize 1\n1 1\n1 1\n");
  folder.write("small.asc", "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 1\n1 1\n");
  const std::vector<std::array<std::string, 2>> cases{
      {"a = { type = 'camra' }", "sensor.a.type: \"camra\" is unknown. Did you mean \"camera\"?"},
      {"a = { type = 'imu', body = 'arm' }", "sensor.a.body: \"arm\" is unknown"},
      {"a = { type = 'camera', width = 5000 }", "sensor.a.width: 5000 is out of range"},
      {"a = { type = 'camera', outputs = ['color'] }", "Did you mean \"colour\"?"},
      {"a = { type = 'camera', outputs = [] }", "sensor.a.outputs: the list is empty"},
      {"a = { type = 'camera', look_at = [0, 0, 0] }", "the camera is at this point"},
      {"a = { type = 'camera', look_at = [1, 0, 0], rotation_deg = [0, 0, 0] }", "Remove one"},
      {"a = { type = 'lidar', beams = [9, 1], azimuth_deg = [-200, 200] }",
       "more than a whole turn"},
      {"a = { type = 'lidar', beams = [9, 2], elevation_deg = [5, 5] }", "all point one way"},
      {"a = { type = 'height_map', size = [1, 1] }", "the key \"cells\" is missing"},
      {"'a.b' = { type = 'imu' }", "no dot or slash"},
      {"payload = { type = 'imu' }", "sensor.payload: every scene has a channel of this name"},
      {"a = { type = 'cut_fill' }", "it has no target"},
      {"a = { type = 'cut_fill', height = 0, depth = 1 }", "height gives the target already"},
      {"a = { type = 'cut_fill', depth = 1, slope_deg = [1, 1] }", "it goes with height"},
      {"a = { type = 'cut_fill', depth = 1, region = [[0, 0], [7, 1]] }",
       "reaches outside the map"},
      {"a = { type = 'cut_fill', depth = 1, region = [[0, 0], [0, 1]] }", "it has no area"},
      {"a = { type = 'cut_fill', height_map = 'far.asc' }", "it lies off the map"},
      {"a = { type = 'cut_fill', height_map = 'small.asc' }",
       "covers only [[0.000, 0.000], [2.000"},
  };
  for (const auto& item : cases) {
    const std::string refusal = refusal_of([&] { on_level("[sensor]\n" + item[0]); });
    EXPECT_THAT(refusal, HasSubstr("scene.toml:8: "));
    EXPECT_THAT(refusal, HasSubstr(item[1]));
  }
}

TEST_F(Sensors, EachWorldHasItsOwnEpisodesSensorsAndGround) {
  folder.write("design.asc", "ncols 1\nnrows 1\nxllcorner -9\nyllcorner -9\ncellsize 18\n2.0\n");
  const std::string scene = R"(slope_deg = [{ uniform = [5, 15] }, 0]
      [sensor]
      eye = { type = "camera", position = [1, 0, { uniform = [2, 4] }], rotation_deg = [0, 90, 0], width = 1, height = 1 }
      design = { type = "cut_fill", region = [[0, 0], [2, 1]], height_map = "design.asc" })";
  for (const char* backend : {"cpu", "checked"}) {
    Simulation simulation = on_level(scene, on(backend, 3));
    std::filesystem::rename(folder / "design.asc", folder / "moved.asc");
    simulation.reset();
    std::filesystem::rename(folder / "moved.asc", folder / "design.asc");
    const int of_sensor = simulation.variables()[0].starts_with("sensor") ? 0 : 1;
    for (int world = 0; world < 3; ++world) {
      const std::vector<double> drawn = values_of<double>(simulation, "variables", world);
      const double ground = std::tan(drawn[1 - of_sensor] * std::numbers::pi / 180);
      EXPECT_NEAR(values_of<float>(simulation, "eye.depth", world)[0], drawn[of_sensor] - ground,
                  1e-4);
      EXPECT_NEAR(values_of<double>(simulation, "design.fill", world)[0], 2 * (2 - ground), 1e-4);
    }
  }
}

TEST_F(Sensors, TheShapeOfAReadingMayNotBeLeftToChance) {
  for (const char* key :
       {"width = { choice = [16, 32] }", "outputs = [{ choice = ['depth', 'colour'] }]"}) {
    const std::string scene = std::string("[sensor.eye]\ntype = 'camera'\n") + key;
    EXPECT_THAT(refusal_of([&] { on_level(scene, on("cpu", 16)); }), HasSubstr("sensors"));
  }
}

}  // namespace
}  // namespace berm::test
