// A world's result depends on nothing but its input.
#include "bench/cases/bed.hpp"
#include "bench/cases/parity.hpp"
#include "bench/cases/scenes.hpp"
#include "bench/cases/worksite.hpp"
#include "tests/simulation/fixtures.hpp"

namespace berm::test {
namespace {

using bench::Variant;

/// Cuts, carries, fills the gap under its edge, spills, settles and avalanches, in 100 steps.
Model quick_scoop() {
  return bench::moved_across_grid(
      bench::shipped_scene("excavate",
                           {"joint.arm.motor.speed=[[0.0, 0.8]]", "simulation.duration=1.66",
                            "terrain.resolution=0.14", "terrain.soil=sand-1"}),
      0.3);
}

void expect_same(const Model& model, const Variant& variant) {
  const bench::Trace reference = bench::reference_trace(model);
  ASSERT_GT(reference.most_contacts, 100);
  const bench::Agreement agreement = bench::compare_with(reference, model, variant);
  EXPECT_EQ(agreement.difference, "");
  if (variant.options.buffer_scale < 1) {
    EXPECT_GT(agreement.growths, 10);
  }
}

Variant on(BackendKind kind, int threads = 1, Simd simd = Simd::widest) {
  return {{.backend = {.kind = kind, .threads = threads, .simd = simd}}};
}

TEST(SameBits, WithAvx2) {
  if (!simd_available(Simd::avx2)) GTEST_SKIP() << "This processor has no AVX2.";
  expect_same(quick_scoop(), on(BackendKind::cpu, 1, Simd::avx2));
}

TEST(SameBits, WithAvx512) {
  if (!simd_available(Simd::avx512)) GTEST_SKIP() << "This processor has no AVX-512.";
  expect_same(quick_scoop(), on(BackendKind::cpu, 1, Simd::avx512));
}

TEST(SameBits, WithTwoThreadsOnOneLargeWorld) {
  Model bed = bench::settled_bed(3, 3);
  bed.simulation.duration = 0.1;
  expect_same(bed, on(BackendKind::cpu, 2));
}

/// Ninety spheres in one spot: more contacts on each than there are colours.
TEST(SameBits, WhenColoursRunOut) {
  Model model = bench::poured_bed();
  model.simulation.duration = 0.1;
  model.grains.resize(90);
  for (Grain& grain : model.grains) grain.position = 0.03 * grain.position + Vector3(0, 0, 0.1);
  expect_same(model, on(BackendKind::cpu));
  expect_same(model, on(BackendKind::checked));
}

/// They lie too far apart for one copy of the heights, and their count fills no vector.
TEST(SameBits, WithGrainsStrewnOverTheSiteAndPastItsEdges) {
  Model model = quick_scoop();
  const Model bed = bench::poured_bed();
  model.grains.assign(bed.grains.begin(), bed.grains.begin() + 203);
  for (Grain& grain : model.grains) {
    grain.position = grain.position.cwiseProduct(Vector3(40, 20, 2)) - Vector3(0, 0, 0.06);
    grain.radius *= 2.5;
  }
  expect_same(model, on(BackendKind::cpu));
  expect_same(model, on(BackendKind::checked));
}

class SameBitsOn : public testing::TestWithParam<BackendKind> {
 protected:
  void SetUp() override {
    if (GetParam() == BackendKind::cuda && cuda_status().gpus.empty())
      GTEST_SKIP() << cuda_status().why_none;
  }
};

TEST_P(SameBitsOn, EveryStageAndTheWholeDevice) {
  Variant variant = on(GetParam(), 2);
  variant.by_stage = true;
  variant.whole_device = true;
  expect_same(quick_scoop(), variant);
}

TEST_P(SameBitsOn, ABatchWithTinyBuffers) {
  Variant variant = on(GetParam(), 2);
  variant.options.worlds = 3;
  variant.options.buffer_scale = 0.001;
  expect_same(quick_scoop(), variant);
}

TEST_P(SameBitsOn, AWorksiteWithEveryCoupling) {
  Variant variant = on(GetParam(), 2);
  variant.by_stage = true;
  variant.options.buffer_scale = 0.001;
  expect_same(bench::busy_worksite(), variant);
  variant = on(GetParam(), 2);
  variant.whole_device = true;
  expect_same(bench::busy_worksite(), variant);
}

TEST_P(SameBitsOn, RoomyBuffers) {
  Variant variant = on(GetParam());
  variant.options.buffer_scale = 20;
  expect_same(quick_scoop(), variant);
}

TEST_P(SameBitsOn, ABatchLargeEnoughToBeHalved) {
  Variant variant = on(GetParam(), 2);
  variant.options.worlds = 65;
  expect_same(on_ground("dirt-1", "[loose.lump]\nbox = [0.4, 0.4, 0.4]\nposition = [0, 0, 0.21]",
                        {"simulation.duration=0.3"}),
              variant);
}

TEST_P(SameBitsOn, APicture) {
  const Camera camera{.eye = {2, -4, 2}, .target = {0, 0, 0}, .width = 64, .height = 40};
  Batch reference = start(quick_scoop());
  Batch other = bench::start(quick_scoop(), on(GetParam(), 2).options);
  run_until(reference, 0.6);
  run_until(other, 0.6);
  EXPECT_EQ(reference.render(0, camera).rgb, other.render(0, camera).rgb);
}

INSTANTIATE_TEST_SUITE_P(Backends, SameBitsOn,
                         testing::Values(BackendKind::cpu, BackendKind::checked, BackendKind::cuda),
                         [](const testing::TestParamInfo<BackendKind>& kind) {
                           if (kind.param == BackendKind::cpu) return "cpu";
                           return kind.param == BackendKind::checked ? "checked" : "cuda";
                         });

TEST(SameBits, ButAnotherSeedGivesOthers) {
  Model model = quick_scoop();
  Batch one = start(model);
  model.simulation.seed = 1;
  Batch other = start(model);
  run_until(one, 0.5);
  run_until(other, 0.5);
  EXPECT_NE(one.state_hash(0), other.state_hash(0));
}

}  // namespace
}  // namespace berm::test
