// The voxel terrain: heaps, walls, the mass ledger, and bodies on and in the ground.
#include "bench/cases/relief.hpp"
#include "bench/cases/scenes.hpp"
#include "host/simulation/inspector.hpp"
#include "tests/simulation/fixtures.hpp"

namespace berm::test {
namespace {

using bench::Relief;
using bench::relief_of;

/// A fixed box that leaves a pit 0.8 m deep, with vertical walls, as it rises out of the ground.
constexpr const char* pit = R"(
[body.plug]
shapes = [{ box = [1.6, 1.6, 1.0] }]
path = [{ time = 0.0, position = [0.0, 0.0, -0.3] }, { time = 0.5, position = [0.0, 0.0, 3.0] }]
)";

TEST(Terrain, APouredHeapIsALooseConeAtTheGivenAngleOfRepose) {
  Batch simulation =
      start(bench::shipped_scene("heap", {"terrain.soil=coarse", "soil.coarse.based_on=sand-1",
                                          "soil.coarse.repose_angle_deg=36"}));
  run_until(simulation, 12);
  const Relief relief = relief_of(simulation);
  for (const double bearing : {0.0, 22.5, 45.0, 200.0}) {
    EXPECT_NEAR(relief.flank_angle(bearing * one_degree) / one_degree, 36, 3) << bearing;
  }
  EXPECT_NEAR(relief.fill_volume(), 2, 0.02);
  EXPECT_EQ(simulation.soil(0).particles, 0);
  const DensityRange density = Inspector::density_range(simulation, 0);
  EXPECT_NEAR(density.least, 1474 / 1.12, 2);
  EXPECT_NEAR(density.greatest, 1474, 1e-6);
}

TEST(Terrain, CohesionHoldsAWallAndALumpLandingOnItChangesLittle) {
  Batch simulation = start(on_ground(
      "dirt-1",
      std::string(pit) + "[loose.lump]\nbox = [0.1, 0.1, 0.1]\nposition = [0.9, 0.0, 3.0]"));
  run_until(simulation, 4);
  const Relief relief = relief_of(simulation);
  EXPECT_NEAR(relief.cut_volume(), 1.6 * 1.6 * 0.8, 0.005);
  EXPECT_NEAR(relief.at(0, 0.75), -0.8, 1e-3);
  EXPECT_NEAR(relief.at(0, 0.85), 0, 1e-3);
  EXPECT_EQ(simulation.mass(0).moving_kg, 0);
}

TEST(Terrain, AWallOfSandSlumpsToNoMoreThanItsFrictionAngle) {
  Batch simulation = start(on_ground("sand-1", pit));
  run_until(simulation, 10);
  const Relief relief = relief_of(simulation);
  for (int i = 0; i < 20; ++i) {
    const double rise = relief.at(0.15 + 0.1 * i, 0.05) - relief.at(0.05 + 0.1 * i, 0.05);
    EXPECT_LT(std::atan2(rise, 0.1) / one_degree, 40) << i;
  }
  EXPECT_LT(relief.at(1.0, 0), -0.1);
  EXPECT_EQ(relief.at(2.0, 0), 0);
}

TEST(Terrain, AWallTooHighForItsCohesionFails) {
  // The critical height is 4c/γ · tan(45° + φ/2) = 0.3 m.
  Batch simulation = start(
      on_ground("weak", std::string(pit) + "[soil.weak]\nbased_on = \"dirt-1\"\ncohesion = 500.0"));
  run_until(simulation, 5);
  EXPECT_LT(relief_of(simulation).at(0, 0.85), -0.1);
}

TEST(Terrain, SoilThatSlidesDownASteepSlopeKeepsItsVolume) {
  Model model =
      on_ground("dirt-1", "[loose.lump]\nbox = [0.3, 0.3, 0.3]\nposition = [0.0, 0.0, 0.5]");
  model.terrain.survey = {2, 1, 8, 8, -8, -4, {-4, 4}};
  Batch simulation = start(model);
  run_until(simulation, 10);
  const Relief relief = relief_of(simulation);
  EXPECT_NEAR(relief.fill_volume(), 0.027, 0.001);
  EXPECT_EQ(relief.cut_volume(), 0);
}

TEST(Terrain, SoilThatFallsOffTheMapIsCountedAsLeft) {
  Batch simulation =
      start(on_ground("sand-1", "[loose.lump]\nbox = [0.8, 0.5, 0.5]\nposition = [3.6, 0.0, 1.0]"));
  run_until(simulation, 4);
  const MassLedger mass = simulation.mass(0);
  EXPECT_GT(mass.left_kg, 5);
  EXPECT_EQ(mass.moving_kg, 0);
  EXPECT_NEAR(relief_of(simulation).fill_volume() * 1474 / 1.12 + mass.left_kg, 0.2 * 1474 / 1.12,
              1);
}

TEST(Terrain, ABodyThatStartsInTheSoilTakesItsPlace) {
  const Batch simulation = start(on_ground(
      "dirt-1",
      "[body.ball]\nfixed = true\nposition = [0.03, 0.0, -0.2]\nshapes = [{ sphere = 0.5 }]"));
  const double buried = std::numbers::pi * 0.7 * 0.7 * (0.5 - 0.7 / 3);
  EXPECT_NEAR(64 * 1474 - simulation.mass(0).initial_kg, buried * 1474, 0.03 * buried * 1474);
}

TEST(Terrain, AFreeBoxRestsOnItOrInItsPitAndFeelsItsWeight) {
  for (const char* height : {"0.25", "0.0"}) {
    Batch simulation =
        start(on_ground("dirt-1", std::string("[body.box]\nmass = 200.0\nshapes = [{ box = [0.53, "
                                              "0.5, 0.5] }]\nposition = [0.02, 0.0, ") +
                                      height + "]"));
    run_until(simulation, 2);
    EXPECT_NEAR(simulation.body(0, 0).pose.position.z(), std::stod(height), 3e-3);
    EXPECT_NEAR(simulation.body(0, 0).soil_force.z(), 200 * gravity, 2);
    const double displaced = 0.53 * 0.5 * (0.25 - std::stod(height)) * 1474;
    EXPECT_NEAR(64 * 1474 - simulation.mass(0).initial_kg, displaced, 5);
  }
}

TEST(Terrain, APictureShowsTheSkyTheGroundAndABodyWhereTheyAre) {
  const Batch simulation = start(on_ground(
      "dirt-1",
      "[body.ball]\nfixed = true\nposition = [0.0, 0.0, 1.0]\nshapes = [{ sphere = 0.5 }]"));
  const Camera camera{
      .eye = {-3, 0, 1}, .target = {0, 0, 1}, .field_of_view = 1.2, .width = 100, .height = 100};
  const Image image = simulation.render(0, camera);
  int yellow = 0;
  for (std::size_t i = 0; i < image.rgb.size(); i += 3)
    yellow += image.rgb[i] > 4 * image.rgb[i + 2] ? 1 : 0;
  const double seen = 50 * std::tan(std::asin(0.5 / 3)) / std::tan(0.6);
  EXPECT_NEAR(yellow, std::numbers::pi * seen * seen, 20);
  EXPECT_GT(image.rgb[2], image.rgb[0]);
  EXPECT_LT(image.rgb.back(), image.rgb[image.rgb.size() - 3]);
}

}  // namespace
}  // namespace berm::test
