// Worlds are reset, saved and restored one by one, and nothing of one reaches another.
#include <gmock/gmock.h>

#include <numeric>

#include "bench/cases/scenes.hpp"
#include "bench/cases/worksite.hpp"
#include "berm/input_error.hpp"
#include "device/runtime/checked/checked_counts.hpp"
#include "host/model/archive.hpp"
#include "host/simulation/inspector.hpp"
#include "tests/simulation/fixtures.hpp"

namespace berm::test {
namespace {

using SharedModel = std::shared_ptr<const Model>;

SharedModel shared(Model model) { return std::make_shared<const Model>(std::move(model)); }

/// It cuts from step 5 and is out of the ground by step 75.
SharedModel coarse_scoop(const std::vector<std::string>& more = {}) {
  std::vector<std::string> overrides{"joint.arm.motor.speed=[[0.0, 0.8]]",
                                     "terrain.resolution=0.2"};
  overrides.insert(overrides.end(), more.begin(), more.end());
  return shared(bench::shipped_scene("excavate", overrides));
}

std::uint64_t hash_alone(const SharedModel& model, int steps) {
  Batch alone(model, {.backend = one_thread});
  alone.step(steps);
  return alone.state_hash(0);
}

/// Everything that a program can read without stepping.
std::vector<double> readings_of(const Batch& batch, int world) {
  std::vector<double> all{batch.time(world), batch.soil(world).max_speed,
                          batch.mass(world).initial_kg, batch.mass(world).error_kg,
                          1.0 * batch.soil(world).particles};
  for (int body = 0; body < std::ssize(batch.model().bodies); ++body) {
    const BodyReading reading = batch.body(world, body);
    all.insert(all.end(), {reading.payload, reading.soil_force.sum(), reading.soil_torque.sum(),
                           reading.penetration_force.sum(), batch.soil_work(world, body),
                           batch.motion_before(world, body).velocity.sum()});
  }
  for (int joint = 0; joint < std::ssize(batch.model().joints); ++joint) {
    all.insert(all.end(), {batch.joint(world, joint).effort, batch.joint_work(world, joint),
                           batch.command(world, joint).value});
  }
  const SurfacePatch surface = batch.surface(world, batch.disturbed(world));
  all.insert(all.end(), surface.now.begin(), surface.now.end());
  return all;
}

class WorldsOn : public testing::TestWithParam<BackendKind> {
 protected:
  void SetUp() override {
    if (GetParam() == BackendKind::cuda && cuda_status().gpus.empty())
      GTEST_SKIP() << cuda_status().why_none;
  }
  static BatchOptions batch_of(int worlds) {
    return {.backend = {.kind = GetParam(), .threads = 2}, .worlds = worlds};
  }
};

TEST_P(WorldsOn, ResettingOneLeavesTheOthersTheirBits) {
  const SharedModel model = coarse_scoop();
  for (const std::array<int, 2> choice : {std::array{3, 8}, std::array{0, 1}}) {
    Batch batch(model, batch_of(choice[1]));
    batch.step(30);
    ASSERT_GT(batch.soil(0).particles, 10);
    batch.reset(std::array{Restart{choice[0], model}});
    EXPECT_EQ(batch.state_hash(choice[0]), hash_alone(model, 0));
    batch.step(15);
    for (int world = 0; world < batch.worlds(); ++world) {
      EXPECT_EQ(batch.state_hash(world), hash_alone(model, world == choice[0] ? 15 : 45)) << world;
    }
  }
}

TEST_P(WorldsOn, ADigInSlot37Of64IsTheDigAlone) {
  const SharedModel dig = coarse_scoop();
  const SharedModel other = coarse_scoop({"joint.arm.motor.speed=0.1", "terrain.soil=sand-1"});
  Batch batch([&](int world) { return world == 37 ? dig : other; }, batch_of(64));
  batch.step(25);
  ASSERT_GT(batch.soil(37).particles, 10);
  EXPECT_EQ(batch.state_hash(37), hash_alone(dig, 25));
  std::vector<int> worlds(64);
  std::iota(worlds.rbegin(), worlds.rend(), 0);
  std::vector<std::uint64_t> expected(64, hash_alone(other, 25));
  expected[63 - 37] = batch.state_hash(37);
  EXPECT_EQ(batch.state_hashes(worlds), expected);
}

TEST_P(WorldsOn, EachHasItsOwnSurveySoilsPilesAndBucket) {
  Model hilly =
      *coarse_scoop({"terrain.layers=[{ soil = 'sand-1', thickness = 0.2 }]",
                     "pile.heap={ position = [-1.0, 0.0], height = 0.3, soil = 'gravel-1' }",
                     "body.bucket.shapes[1].position=[-0.6, 0.0, 0.45]"});
  Survey& survey = hilly.terrain.survey;
  survey = {2, 1, survey.cell_x / 2, survey.cell_y, survey.west, survey.south, {-0.05F, 0.1F}};
  const std::array models{coarse_scoop(), shared(hilly)};
  Batch batch(models[0], batch_of(2));
  for (const int changed : {1, 0}) {
    batch.reset(std::array{Restart{changed, models[1]}, Restart{1 - changed, models[0]}});
    batch.step(30);
    EXPECT_EQ(batch.state_hash(changed), hash_alone(models[1], 30));
    EXPECT_EQ(batch.state_hash(1 - changed), hash_alone(models[0], 30));
    EXPECT_EQ(batch.mass(changed).error_kg, 0);
  }
  EXPECT_NE(batch.state_hash(0), batch.state_hash(1));
}

TEST_P(WorldsOn, AStateFromTheCpuGoesOnInAnySlotWithTinyBuffers) {
  const SharedModel model = shared(bench::busy_worksite());
  Batch first(model, {.backend = one_thread});
  first.step(30);
  BatchOptions options = batch_of(2);
  options.buffer_scale = 0.001;
  Batch second(model, options);
  second.restore({1, model}, first.save(0), snapshot_version);
  EXPECT_EQ(readings_of(second, 1), readings_of(first, 0));
  first.step(10);
  second.step(10);
  EXPECT_EQ(second.state_hash(1), first.state_hash(0));
  EXPECT_EQ(second.state_hash(0), hash_alone(model, 10));
  first.restore({0, model}, second.save(0), snapshot_version);
  first.step(5);
  EXPECT_EQ(first.state_hash(0), hash_alone(model, 15));
}

TEST_P(WorldsOn, AtTheMemoryLimitOneStopsAndNamesTheSetting) {
  const SharedModel idle = coarse_scoop({"joint.arm.motor.speed=0.0"});
  const SharedModel greedy =
      coarse_scoop({"loose.block={ box = [4.0, 3.0, 2.0], position = [0.0, 0.0, 3.0] }"});
  BatchOptions options = batch_of(2);
  options.memory_limit_mb = 1.2e-6 * static_cast<double>(Batch(idle, options).soil_bytes());
  Batch batch(idle, options);
  batch.reset(std::array{Restart{0, greedy}});
  batch.step(10);
  EXPECT_EQ(batch.fault_code(0), FaultCode::out_of_memory);
  EXPECT_THAT(batch.fault(0), testing::HasSubstr("memory_limit_mb"));
  EXPECT_EQ(batch.state_hash(1), hash_alone(idle, 10));
  batch.reset(std::array{Restart{0, idle}});
  batch.step(10);
  EXPECT_EQ(batch.state_hash(0), hash_alone(idle, 10));

  options.worlds = 3;
  EXPECT_THAT([&] { const Batch too_many(idle, options); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("memory_limit_mb")));
}

TEST_P(WorldsOn, ManyStepsAtOneGoAreSeenOneByOneAndStopAtTheLast) {
  const SharedModel model = coarse_scoop();
  Batch batch(model, batch_of(2));
  batch.set_last_step(1, 12);
  std::array<std::vector<std::int64_t>, 2> seen;
  batch.step(20, [&](int world) { seen[world].push_back(batch.steps(world)); });
  EXPECT_EQ(seen[0].size(), 20);
  EXPECT_EQ(seen[1].size(), 12);
  EXPECT_EQ(seen[1].back(), 12);
  Batch singly(model, {.backend = one_thread});
  while (singly.steps() < 12) singly.step();
  EXPECT_EQ(batch.state_hash(1), singly.state_hash(0));
}

INSTANTIATE_TEST_SUITE_P(Backends, WorldsOn,
                         testing::Values(BackendKind::cpu, BackendKind::checked, BackendKind::cuda),
                         [](const testing::TestParamInfo<BackendKind>& kind) {
                           if (kind.param == BackendKind::cpu) return "cpu";
                           return kind.param == BackendKind::checked ? "checked" : "cuda";
                         });

TEST(WorldState, AResetInMidDumpWithTwoMachinesForgetsEverything) {
  const SharedModel model = shared(bench::shipped_scene("trench", {"terrain.resolution=0.15"}));
  Batch used(model, {.backend = one_thread});
  const int bed = body_named(used, "truck.bed");
  while (used.body(0, bed).payload < 100 && !bench::finished(used)) used.step();
  ASSERT_GT(used.body(0, bench::tool_body(*model)).payload, 0);
  used.controls(0).motors[joint_named(used, {"excavator.swing"})] = {MotorMode::effort, 1e4};
  used.controls(0).drivelines[0].throttle = 1;
  used.step();
  used.reset(std::array{Restart{0, model}});
  Batch fresh(model, {.backend = one_thread});
  for (const int steps : {0, 1, 240}) {
    used.step(steps);
    fresh.step(steps);
    EXPECT_EQ(used.state_hash(0), fresh.state_hash(0));
    EXPECT_EQ(readings_of(used, 0), readings_of(fresh, 0));
  }
}

/// One run is unbroken. The other is made anew from its own saved state every few steps.
void expect_no_hidden_state(const Model& scene, int steps, int interval) {
  const SharedModel model = shared(scene);
  Batch unbroken(model, {.backend = one_thread});
  Batch broken(model, {.backend = one_thread});
  while (unbroken.steps() < steps) {
    unbroken.step(interval);
    broken.step(interval);
    ASSERT_EQ(unbroken.fault(0), "");
    broken.restore({0, model}, broken.save(0), snapshot_version);
    ASSERT_EQ(broken.state_hash(0), unbroken.state_hash(0)) << "step " << unbroken.steps();
    ASSERT_EQ(readings_of(broken, 0), readings_of(unbroken, 0)) << "step " << unbroken.steps();
  }
}

TEST(WorldState, NoneIsHiddenOnAWorksiteWithEveryCoupling) {
  expect_no_hidden_state(bench::busy_worksite(), 90, 1);
}

TEST(WorldState, NoneIsHiddenInWholeMachines) {
  expect_no_hidden_state(bench::shipped_scene("trench", {"terrain.resolution=0.2"}), 2800, 23);
  expect_no_hidden_state(bench::shipped_scene("load", {"terrain.resolution=0.25"}), 700, 13);
  expect_no_hidden_state(bench::shipped_scene("grade", {"terrain.resolution=0.2"}), 500, 13);
}

TEST(WorldState, OneThatIsCutShortIsRefusedAndLeavesAFreshWorld) {
  const SharedModel model = coarse_scoop();
  Batch batch(model, {.backend = one_thread});
  batch.step(30);
  const std::vector<std::byte> state = batch.save(0);
  for (const std::size_t kept : {std::size_t{10}, state.size() / 2, state.size() - 1}) {
    EXPECT_THROW(batch.restore({0, model}, std::span(state).first(kept), snapshot_version),
                 InputError);
    batch.step(20);
    EXPECT_EQ(batch.state_hash(0), hash_alone(model, 20));
  }
}

TEST(WorldState, ResettingWorldsOfAWarmBatchAllocatesNothingOnTheDevice) {
  const SharedModel model = coarse_scoop({"pile.heap={ position = [-1.0, 0.0], height = 0.3 }"});
  Batch batch(model, {.backend = {.kind = BackendKind::checked}, .worlds = 4});
  const CheckedCounts before = checked_counts(Inspector::backend(batch));
  batch.reset(std::array{Restart{0, model}, Restart{2, model}});
  EXPECT_EQ(checked_counts(Inspector::backend(batch)).allocations, before.allocations);
}

}  // namespace
}  // namespace berm::test
