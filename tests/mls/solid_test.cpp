// Small meshfree solids. `berm validate mls` has the larger ones.
#include <gtest/gtest.h>

#include <cmath>

#include "bench/cases/solid_oracle.hpp"
#include "bench/cases/solids.hpp"
#include "berm/input_error.hpp"

namespace berm::test {
namespace {

const BackendOptions on_cpu{BackendKind::cpu, 0, 1};
const BackendOptions on_checked{BackendKind::checked};

TEST(Solid, ARigidTurnStrainsNothing) {
  EXPECT_LT(bench::strain_after_turning(4, 2.5, on_checked), 1e-5);
}

TEST(Solid, AStretchedCubeFollowsTheExactLaw) {
  const bench::Stretched cube = bench::stretch_cube(5, 0.25, 1.1, false, on_cpu);
  EXPECT_NEAR(cube.pressure / bench::stretched_modulus, 1.1 * 0.21 / 2, 1e-4);
  EXPECT_LT(cube.unevenness, 1e-3);
}

TEST(Solid, ACappedSoilStaysCompacted) {
  const SolidMaterial soil = bench::tested_soil(Yielding::mohr_coulomb, true);
  const double law = bench::compaction_under(bench::tested_cap, 300e3);
  EXPECT_NEAR(bench::compact_cube(soil, 300e3, on_cpu), law, -0.02 * law);
}

TEST(Solid, TheIterationAgreesWithADirectSolveOnTheCheckedBackEnd) {
  const SolidMaterial soil = bench::tested_soil(Yielding::mohr_coulomb, true);
  const SpecimenPlan block = bench::twisted_block(soil, on_cpu);
  EXPECT_LT(bench::jacobian_error(block), 1e-5);
  EXPECT_LT(bench::iteration_error(block, soil, on_checked), 1e-3);
}

TEST(Solid, OneTooLargeForOneTeamFallsFreely) {
  SolidSpecimen block({make_block({11, 11, 11}, 0.1), {1000, 1e5, 0.3}, {}}, {BackendKind::cpu});
  block.advance({.gravity = {0, 0, -10}}, 2);
  for (const SolidState& state : block.states()) ASSERT_NEAR(state.velocity.z, -0.2, 1e-3);
}

TEST(Solid, OneThatFailsSaysWhereAndStaysFinite) {
  const auto failure = [](const SolidSettings& settings) -> std::string {
    SpecimenPlan plan(make_block({3, 3, 3}, 0.5), {1000, 1e6, 0.3}, settings);
    for (SolidPoint& point : plan.points) {
      if (point.position.z == 0.5F) continue;
      hold_fast(point);
      point.driven = 1;
    }
    SolidSpecimen specimen(plan, on_checked);
    try {
      specimen.advance({.stretching = {{{0, 0, 0}, {0, 0, 0}, {0, 0, -15}}}}, 20);
    } catch (const SolidFailure& error) {
      for (const SolidState& state : specimen.states()) {
        EXPECT_TRUE(std::isfinite(length(state.displacement) + trace(state.stress)));
      }
      return error.what();
    }
    return "";
  };
  EXPECT_NE(failure({}).find("inside out at ("), std::string::npos);
  EXPECT_NE(failure({.most_iterations = 1}).find("no balance at ("), std::string::npos);
}

TEST(Solid, ALatticeThatIsTooThinOrFoldedIsRefused) {
  EXPECT_THROW(make_block({2, 5, 5}, 1), InputError);
  EXPECT_THROW(make_block({3, 3, 3}, -1), InputError);
}

}  // namespace
}  // namespace berm::test
