// The two reference scenes, where they lie beside the checkout.
#include <filesystem>

#include "bench/cases/relief.hpp"
#include "tests/simulation/fixtures.hpp"

namespace berm::test {
namespace {

std::filesystem::path reference_scene(const char* name) {
  return std::filesystem::path(BERM_SOURCE_DIR) / "../shared/scenes" / name;
}

TEST(ReferenceScenes, TheScoopFromARealSurveyBalances) {
  if (!std::filesystem::exists(reference_scene("dig-site.toml"))) GTEST_SKIP() << "No scene.";
  const Model model = read_scene(reference_scene("dig-site.toml"));
  Batch simulation = start(model);
  run_until(simulation, model.simulation.duration);
  const BodyReading bucket = simulation.body(0, 0);
  EXPECT_GT(bucket.payload, 500);
  EXPECT_LT(bucket.payload, 1200);
  EXPECT_NEAR(-bucket.soil_force.z() / gravity, bucket.payload, 0.02 * bucket.payload);

  const SurfacePatch patch = simulation.surface(0, simulation.disturbed(0));
  double taken = 0;
  for (std::size_t i = 0; i < patch.now.size(); ++i) {
    const double fall = patch.start[i] - patch.now[i];
    taken += 0.01 * fall * model.soil.density / (fall > 0 ? 1 : model.soil.swell_factor);
  }
  EXPECT_NEAR(taken, bucket.payload, 0.1 * bucket.payload);
  EXPECT_LT(simulation.soil_bytes(), 4U << 20U);
}

TEST(ReferenceScenes, ThePushLeavesAStripBermsAndAPile) {
  if (!std::filesystem::exists(reference_scene("push.toml"))) GTEST_SKIP() << "No scene.";
  const Model model = read_scene(reference_scene("push.toml"));
  Batch simulation = start(model);
  run_until(simulation, model.simulation.duration);
  const bench::Relief relief = bench::relief_of(simulation);
  for (const double x : {-2.0, -1.0, 0.0, 1.0}) EXPECT_NEAR(relief.at(x, 0.1), -0.05, 0.01);
  EXPECT_GT(relief.at(0.5, 0.95), 0.03);
  EXPECT_GT(relief.at(0.5, -0.95), 0.03);
  EXPECT_GT(relief.at(2, 0), 0.15);
}

}  // namespace
}  // namespace berm::test
