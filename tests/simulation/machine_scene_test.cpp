// The shipped scenes of whole machines do what they say.
#include "bench/cases/scenes.hpp"
#include "tests/simulation/fixtures.hpp"

namespace berm::test {
namespace {

TEST(Machines, TheExcavatorLoadsTheTruckWhichTipsItAllWithEverySoilAccountedFor) {
  Batch simulation = start(bench::shipped_scene("trench"));
  const int bed = body_named(simulation, "truck.bed");
  double most = 0;
  while (!bench::finished(simulation)) {
    bench::advance(simulation);
    most = std::max(most, simulation.body(0, bed).payload);
    if (simulation.steps() % 10 != 0) continue;
    ASSERT_EQ(simulation.mass(0, 0).error_kg, 0);
    ASSERT_EQ(simulation.mass(0, 1).error_kg, 0);
  }
  EXPECT_GT(most, 900);
  EXPECT_EQ(simulation.body(0, bed).payload, 0);
  const SoilVolume volume = simulation.volume(0);
  PerSoil tipped{};
  for (const VolumeColumn& column : volume.columns) {
    if (0.1 * column.x + simulation.model().origin.x() > -5) continue;
    for (int i = std::max(-column.first_layer, 0); i < column.layers; ++i) {
      for (const int soil : {0, 1}) tipped[soil] += volume.voxels[column.first_voxel + i][soil];
    }
  }
  EXPECT_NEAR(tipped[0] + tipped[1], most, 0.05 * most);
  EXPECT_GT(std::min(tipped[0], tipped[1]), 0.1 * most);
}

TEST(Machines, TheLoaderLiftsItsRearWheelsWhenItCannotBreakOut) {
  Batch simulation = start(bench::shipped_scene("load", {"terrain.resolution=0.2"}));
  const int wheel = body_named(simulation, "loader.rear_left");
  const int tool = bench::tool_body(simulation.model());
  run_until(simulation, 5);
  const double edge = simulation.body(0, tool).pose.position.z();
  run_until(simulation, 7.4);
  EXPECT_GT(simulation.body(0, wheel).pose.position.z(), 0.7 + 0.1);
  EXPECT_EQ(simulation.body(0, wheel).soil_force.norm(), 0);
  // Free, the edge would have risen 0.5 m.
  EXPECT_LT(simulation.body(0, tool).pose.position.z() - edge, 0.05);
  run_until(simulation, 16);
  EXPECT_LT(simulation.body(0, wheel).pose.position.z(), 0.7);
  EXPECT_GT(simulation.body(0, tool).payload, 2000);
}

TEST(Machines, TheDozerLevelsTheHeapsInItsWayWithLittleMemory) {
  Batch simulation = start(bench::shipped_scene("grade"));
  while (!bench::finished(simulation)) bench::advance(simulation);
  const int middle = static_cast<int>(std::lround(-simulation.model().origin.y() / 0.1));
  const int first = static_cast<int>(std::lround((3 - simulation.model().origin.x()) / 0.1));
  const SurfacePatch lane = simulation.surface(0, {first, middle - 10, first + 110, middle + 10});
  EXPECT_LT(std::ranges::max(lane.now), 0.05);
  EXPECT_EQ(simulation.mass(0).error_kg, 0);
  EXPECT_LT(simulation.soil_bytes(), 30e6);
}

}  // namespace
}  // namespace berm::test
