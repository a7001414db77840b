// The keys of meshfree solids.
#include "host/model/solid_material.hpp"
#include "tests/io/scratch.hpp"
#include "tests/mls/fixtures.hpp"

namespace berm::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST(SolidScenes, TheWholeGroundIsSolidUnlessAPatchIsGiven) {
  const Model whole = on_clay("");
  ASSERT_EQ(whole.terrain.patches.size(), 1U);
  EXPECT_TRUE(
      (nodes_of(whole.terrain.patches[0], whole.terrain) == Eigen::Array3i(13, 11, 5)).all());
  EXPECT_EQ(whole.simulation.steps_per_second, 100);
  const Model part =
      on_clay("[patch.a]\nregion = [[-9, -0.2], [0, 0.2]]\ndepth = 0.2\nresolution = 0.05");
  ASSERT_EQ(part.terrain.patches.size(), 1U);
  EXPECT_TRUE((nodes_of(part.terrain.patches[0], part.terrain) == Eigen::Array3i(13, 9, 5)).all());
}

TEST(SolidScenes, EveryLibrarySoilIsAMaterial) {
  for (const std::string& soil : library_soil_names()) {
    Batch simulation = start(on_clay("", {"terrain.soil=" + soil}));
    EXPECT_LT(run_until(simulation, 0.05), 5e-3) << soil;
  }
}

TEST(SolidScenes, ACapKeepsTheValuesThatAreGiven) {
  const SolidMaterial material =
      material_of(on_clay("", {"soil.own.cap={ max_compaction = 0.1, hardening = 2e-6 }"}).soil);
  const CompressionCap cap = material.cap.value_or(CompressionCap{});
  EXPECT_EQ(cap.pressure, 1e4);
  EXPECT_EQ(cap.max_compaction, 0.1);
  EXPECT_EQ(cap.hardening, 2e-6);
  EXPECT_FALSE(material_of(on_clay("", {"soil.own.cap=false"}).soil).cap);
}

TEST(SolidScenes, TheUsualCapSuitsAnyStrength) {
  for (const double angle : {0.0, 0.1, 0.4, 0.8, 1.3}) {
    for (const double cohesion : {1.0, 900.0, 8e3, 1e4, 3e5}) {
      for (const double pressure : {0.0, 1e4, 1e6}) {
        Soil soil = library_soil("dirt-1");
        soil.friction_angle = angle;
        soil.dilatancy_angle = 0;
        soil.cohesion = cohesion;
        soil.preconsolidation = pressure;
        EXPECT_NO_THROW(elastoplastic_of<float>(material_of(soil)))
            << angle << ' ' << cohesion << ' ' << pressure;
      }
    }
  }
}

TEST(SolidScenes, AMistakeIsRefusedWithItsKeyAndTheReason) {
  const std::string patch = "patch.a.region=[[-0.4, -0.4], [0.4, 0.4]]";
  const std::vector<std::tuple<std::vector<std::string>, const char*, const char*>> mistakes{
      {{"soil.own.poissons_ratio=0.5"}, "soil.own.poissons_ratio", "0.5"},
      {{"soil.own.friction_angle_deg=0", "soil.own.cohesion=0"}, "soil.own", "a liquid"},
      {{"soil.own.cap.tension=1e5"}, "soil.own.cap", "where the cone ends"},
      {{"soil.own.cap={ pressure = 10, aspect = 50 }"}, "soil.own.cap", "caps overlap"},
      {{"soil.own.cap.presure=1e4"}, "soil.own.cap.presure", "pressure"},
      {{"soil.own.yield=tresca"}, "soil.own.yield", "mohr_coulomb"},
      {{"terrain.sides=free"}, "terrain.sides", "plane"},
      {{"terrain.size=[200.0, 200.0]"}, "terrain.model", "million pseudo-particles"},
      {{"patch.a.region=[[5, 5], [6, 6]]"}, "patch.a.region", "no column of the map"},
      {{patch, "patch.b.region=[[0, 0], [1, 1]]"}, "patch.b.region", "overlaps patch.a"},
      {{patch, "terrain.model=particles"}, "patch.a", "grains do not meet"},
      {{"solid.a={ box = [1, 1, 1], holds.top = 'fixed' }"}, "solid.a.holds.top", "z_high"},
      {{"simulation.solid_iterations=0"}, "simulation.solid_iterations", "1"}};
  for (const auto& mistake : mistakes) {
    EXPECT_THAT(refusal_of([&] { on_clay("", std::get<0>(mistake)); }),
                AllOf(HasSubstr(std::get<1>(mistake)), HasSubstr(std::get<2>(mistake))));
  }
}

TEST(SolidScenes, WarnOfABlockThatIsBuriedOrCannotStand) {
  const auto warnings = [](const std::string& keys) {
    return on_clay("[solid.a]\nbox = [0.4, 0.4, 0.4]\n" + keys).warnings;
  };
  EXPECT_THAT(warnings("position = [0, 0, 0.2]"), testing::IsEmpty());
  EXPECT_THAT(warnings(""), testing::ElementsAre(HasSubstr("0.20 m into the ground")));
  EXPECT_THAT(warnings("position = [0, 0, 0.2]\nsoil = 'sand-1'"),
              testing::ElementsAre(HasSubstr("too little cohesion")));
}

TEST(SolidScenes, GroundEndsWhereItsSurveyHasNoData) {
  const Scratch folder;
  std::string grid =
      "ncols 12\nnrows 10\nxllcorner 512000\nyllcorner 6400000\ncellsize 0.1\n"
      "NODATA_value -9999\n";
  for (int cell = 0; cell < 120; ++cell) {
    grid +=
        cell % 12 > 7 && cell / 12 < 4 ? "-9999 " : std::to_string(310 + 0.01 * (cell % 12)) + " ";
  }
  folder.write("site.asc", grid);
  folder.write("scene.toml",
               "[terrain]\nmodel = 'mls'\nsoil = 'dirt-1'\ndepth = 0.4\n"
               "height_map = 'site.asc'");
  if (!BERM_READS_RASTERS) GTEST_SKIP();
  Batch simulation = start(read_scene(folder / "scene.toml"));
  EXPECT_LT(run_until(simulation, 0.2), 5e-3);
  EXPECT_NEAR(simulation.mass(0).final_kg / simulation.model().soil.density, 1.04 * 0.4, 0.01);
}

}  // namespace
}  // namespace berm::test
