// Meshfree solids on every back end, in batches, through snapshots, and when they fail.
#include "bench/cases/parity.hpp"
#include "host/model/archive.hpp"
#include "tests/mls/fixtures.hpp"

namespace berm::test {
namespace {

using testing::HasSubstr;

Model briefly_busy() {
  Model model = bench::busy_solids();
  model.simulation.duration = 0.03;
  return model;
}

TEST(SolidBits, AreTheSameOnEveryBackEnd) {
  const Model model = briefly_busy();
  const bench::Trace reference = bench::reference_trace(model);
  ASSERT_GT(reference.most_contacts, 30);
  std::vector<BackendKind> kinds{BackendKind::cpu, BackendKind::checked};
  if (!cuda_status().gpus.empty()) kinds.push_back(BackendKind::cuda);
  for (const BackendKind kind : kinds) {
    const BackendOptions backend{.kind = kind, .threads = 2, .products = Products::matrix_free};
    for (const bench::Variant& variant : {bench::Variant{{.backend = backend}, false, true},
                                          bench::Variant{{.backend = backend, .worlds = 2}}}) {
      EXPECT_EQ(bench::compare_with(reference, model, variant).difference, "");
    }
  }
}

TEST(SolidBits, GoOnFromASavedStateAndStartAgainAfterAReset) {
  const auto model = std::make_shared<const Model>(bench::busy_solids());
  Batch unbroken(model, {.backend = one_thread});
  Batch broken(model, {.backend = one_thread});
  for (int step = 0; step < 12; ++step) {
    broken.reset(std::array{Restart{0, model}});
    broken.restore({0, model}, unbroken.save(0), snapshot_version);
    unbroken.step();
    broken.step();
    ASSERT_EQ(broken.state_hash(0), unbroken.state_hash(0)) << step;
  }
  broken.reset(std::array{Restart{0, model}});
  broken.step(12);
  EXPECT_EQ(broken.state_hash(0), unbroken.state_hash(0));
}

TEST(SolidBits, OfAWorldDoNotDependOnItsNeighbours) {
  const std::array models{std::make_shared<const Model>(on_clay(stamp)),
                          std::make_shared<const Model>(on_clay(
                              stamp, {"soil.own.cohesion=8000", "terrain.slope_deg=[-3, 0]"})),
                          std::make_shared<const Model>(on_clay(stamp, {"terrain.depth=0.6"}))};
  Batch together([&](int world) { return models.at(world); },
                 {.backend = {.kind = BackendKind::cpu, .threads = 2}, .worlds = 3});
  together.step(8);
  for (int world = 0; world < 3; ++world) {
    Batch alone(models.at(world), {.backend = one_thread});
    alone.step(8);
    EXPECT_EQ(together.state_hash(world), alone.state_hash(0)) << world;
  }
  together.reset(std::array{Restart{0, models[2]}});
  const std::uint64_t deep = together.state_hash(2);
  together.step(8);
  EXPECT_EQ(together.state_hash(0), deep);
}

TEST(SolidStep, AgreesWithADirectSolveOfMachinesAndSolids) {
  EXPECT_LT(bench::coupled_error(one_thread), 0.01);
}

TEST(SolidStep, IsTheSameWithStoredProducts) {
  for (const BackendKind kind : {BackendKind::cpu, BackendKind::checked}) {
    EXPECT_LT(bench::stored_products_error(briefly_busy(), {.kind = kind, .threads = 1}), 0.02);
  }
}

/// World 0 has these overrides and fails; world 1 has none, and goes on.
void expect_fault(const std::vector<std::string>& overrides, FaultCode code, const char* message) {
  const std::array models{std::make_shared<const Model>(on_clay(stamp, overrides)),
                          std::make_shared<const Model>(on_clay(stamp))};
  Batch simulation([&](int world) { return models.at(world); },
                   {.backend = one_thread, .worlds = 2});
  simulation.step(30);
  EXPECT_EQ(simulation.fault_code(0), code);
  EXPECT_THAT(simulation.fault(0), HasSubstr(message));
  EXPECT_EQ(simulation.steps(1), 30);
  for (const PseudoParticle& particle : simulation.solids(0).particles) {
    ASSERT_TRUE(particle.position.allFinite() && particle.stress.allFinite());
  }
  EXPECT_TRUE(simulation.body(0, 0).soil_force.allFinite());

  Batch restored(models[0], {.backend = one_thread});
  restored.restore({0, models[0]}, simulation.save(0), snapshot_version);
  EXPECT_EQ(restored.fault(0), simulation.fault(0));
  simulation.reset(std::array{Restart{0, models[1]}});
  simulation.step(2);
  EXPECT_EQ(simulation.fault(0), "");
}

TEST(SolidFaults, ASolidThatIsCrushedInsideOutStopsItsWorldAlone) {
  expect_fault({"body.stamp.path[1]={ time = 0.1, position = [0, 0, -0.6] }"},
               FaultCode::solid_inverted, "inside out at (");
}

TEST(SolidFaults, AStepWithTooFewIterationsStopsItsWorldAlone) {
  expect_fault({"simulation.solid_iterations=2"}, FaultCode::solid_unbalanced, "no balance at (");
}

}  // namespace
}  // namespace berm::test
