// Meshfree ground, and the bodies on it and in it.
#include "tests/mls/fixtures.hpp"

namespace berm::test {
namespace {

TEST(SolidGround, StartsAtRestUnderItsOwnWeight) {
  for (const char* lie : {"terrain.slope_deg=[0, 0]", "terrain.slope_deg=[12, -6]",
                          "terrain.roughness={ height = 0.03, wavelength = 0.8 }"}) {
    Batch simulation = start(on_clay("", {lie}));
    EXPECT_LT(run_until(simulation, 0.5), 5e-3) << lie;
    EXPECT_EQ(column_count(simulation.disturbed(0)), 0) << lie;
  }
}

TEST(SolidGround, BearsEachLayersWeight) {
  Batch simulation =
      start(on_clay("layers = [{ soil = 'peat', thickness = 0.2 }]\n[soil.peat]\n"
                    "based_on = 'own'\ndensity = 900"));
  run_until(simulation, 0.1);
  EXPECT_NEAR(simulation.mass(0, 1).final_kg, 1.2 * 0.2 * 900, 2);
  EXPECT_NEAR(simulation.mass(0).final_kg, 1.2 * 0.2 * (900 + 1800), 2);
  const double load = gravity * (0.2 * 900 + 0.1 * 1800);
  int checked = 0;
  for (const PseudoParticle& particle : simulation.solids(0).particles) {
    if (std::abs(particle.position.z() + simulation.model().origin.z() + 0.3) > 0.01) continue;
    ++checked;
    ASSERT_NEAR(particle.stress[2], -load, gravity * 1800 * 0.1 / 3)
        << "a third of a cell's weight";
  }
  EXPECT_EQ(checked, 13 * 11);
}

TEST(SolidGround, KeepsAPrintUnlessItIsElastic) {
  Batch plastic = start(on_clay(stamp));
  run_until(plastic, 0.8);
  EXPECT_THAT(sinkage_at(plastic, 0, 0), testing::AllOf(testing::Gt(0.04), testing::Lt(0.06)));
  EXPECT_LT(sinkage_at(plastic, 0.4, 0), 0) << "soil heaves beside it";
  Batch elastic = start(on_clay(stamp, {"soil.own.yield=never"}));
  run_until(elastic, 0.8);
  EXPECT_NEAR(sinkage_at(elastic, 0, 0), 0, 1e-3);
}

TEST(SolidGround, BearsABodyFarHeavierThanTheSoilUnderIt) {
  Batch simulation =
      start(on_clay("[body.block]\nmass = 3000\nposition = [0, 0, 0.1]\n"
                    "shapes = [{ box = [0.6, 0.6, 0.2] }]",
                    {"soil.own.yield=never", "soil.own.youngs_modulus=2e7"}));
  run_until(simulation, 1.0);
  while (simulation.time() < 1.1) {
    bench::advance(simulation);
    EXPECT_NEAR(simulation.body(0, 0).soil_force.z(), 3000 * gravity, 30 * gravity);
  }
  EXPECT_NEAR(simulation.body(0, 0).pose.position.z() + simulation.model().origin.z(), 0.1, 3e-3);
}

TEST(SolidGround, StallsAWeakMotorAtItsLimit) {
  Batch simulation = start(on_clay(R"(
    [body.ram]
    mass = 2.0
    position = [0, 0, 0.05]
    shapes = [{ box = [0.4, 0.4, 0.1] }]
    [joint.ram]
    type = "prismatic"
    parent = "world"
    child = "ram"
    axis = [0, 0, -1]
    motor = { speed = 0.2, max_effort = 1500.0 })"));
  run_until(simulation, 0.6);
  const double stalled = simulation.joint(0, 0).position;
  EXPECT_LT(stalled, 0.02);
  while (simulation.time() < 0.8) {
    bench::advance(simulation);
    EXPECT_NEAR(simulation.joint(0, 0).effort, 1500, 1e-6);
    EXPECT_NEAR(simulation.body(0, 0).soil_force.z(), 1500 + 2 * gravity, 15);
  }
  EXPECT_NEAR(simulation.joint(0, 0).position, stalled, 5e-4);
}

TEST(SolidGround, HoldsABodyOnASlopeByFriction) {
  const auto slide = [](const std::string& friction) {
    Batch simulation =
        start(on_clay("[body.box]\nmass = 40\nposition = [0, 0, 0.05]\n"
                      "shapes = [{ box = [0.4, 0.4, 0.1] }]",
                      {"simulation.gravity=[3, 0, -9]", "body.box.friction=" + friction,
                       "soil.own.cohesion=2e4"}));
    run_until(simulation, 0.4);
    return simulation.motion(0, 0).velocity.x();
  };
  EXPECT_NEAR(slide("0.4"), 0, 2e-3);
  EXPECT_NEAR(slide("0.1"), (3 - 0.1 * 9) * 0.4, 0.04);
}

TEST(SolidGround, HasNoKerbAtAPatchsRim) {
  for (const double clearance : {1e-3, 5e-3}) {
    Model model = bench::on_solid(soft_clay, R"(
      size = [4.0, 1.0]
      depth = 0.3
      [body.sledge]
      shapes = [{ box = [0.5, 0.5, 0.2] }]
      path = [{ time = 0, position = [-0.8, 0, 0.1] }, { time = 1, position = [-0.3, 0, 0.1] }]
      [patch.soft]
      region = [[-0.5, -0.5], [0.7, 0.5]])");
    Body& sledge = model.bodies[0];
    sledge.pose.position.z() += clearance;
    for (Keyframe& key : sledge.path) key.pose.position.z() += clearance;
    Batch simulation = start(model);
    while (simulation.time() < 1) {
      bench::advance(simulation);
      ASSERT_EQ(simulation.body(0, 0).soil_force.norm(), 0) << clearance;
    }
  }
}

TEST(SolidGround, HoldsABuriedRock) {
  Batch simulation = start(
      on_clay("[body.rock]\nmass = 40\nposition = [0, 0, -0.2]\nshapes = [{ sphere = 0.15 }]"));
  run_until(simulation, 0.5);
  EXPECT_NEAR(simulation.body(0, 0).soil_force.z(), 40 * gravity, 0.02 * 40 * gravity);
  EXPECT_NEAR(simulation.body(0, 0).pose.position.z() + simulation.model().origin.z(), -0.2, 2e-3);
  EXPECT_LT(simulation.mass(0).final_kg, 1800 * (1.2 * 0.4 - 0.01)) << "it takes the soil's place";
}

TEST(SolidGround, IsAPatchInGroundThatCanBeDug) {
  Batch simulation = start(bench::on_solid(soft_clay, std::string(R"(
    size = [6.0, 2.0]
    depth = 0.4
    [patch.soft]
    region = [[-0.6, -0.5], [0.6, 0.5]]
    [body.blade]
    shapes = [{ box = [0.04, 1, 0.4], position = [-0.02, 0, 0.2] }]
    path = [{ time = 0, position = [1.2, 0, -0.1] }, { time = 0.8, position = [2, 0, -0.1] }]
    tool.cutting_edge = [[0, -0.5, 0], [0, 0.5, 0]]
    tool.top_edge = [[0, -0.5, 0.4], [0, 0.5, 0.4]]
    tool.plate_normal = [1, 0, 0])") + stamp,
                                           {"terrain.model=multiscale"}));
  run_until(simulation, 0.8);
  EXPECT_NEAR(sinkage_at(simulation, 0, 0), 0.05, 0.01);
  EXPECT_NEAR(sinkage_at(simulation, 1.5, 0), 0.1, 0.02);
  Model plain = simulation.model();
  plain.terrain.patches.clear();
  EXPECT_NEAR(simulation.mass(0).initial_kg, start(plain).mass(0).initial_kg, 0.01);
}

TEST(SolidGround, CarriesATrackOnFromRigidGround) {
  Batch simulation = start(bench::on_solid(soft_clay, R"(
    size = [6.0, 2.0]
    depth = 0.3
    [patch.soft]
    region = [[-0.6, -0.5], [0.6, 0.5]]
    [body.hull]
    mass = 400.0
    position = [-1.0, 0, 0.12]
    shapes = [{ box = [0.5, 0.3, 0.1] }]
    [track.belt]
    body = "hull"
    length = 0.6
    radius = 0.12
    width = 0.45
    mass = 20.0
    motor = { speed = 8.0, max_effort = 400.0 })"));
  run_until(simulation, 2.3);
  EXPECT_GT(simulation.body(0, 0).pose.position.x() + simulation.model().origin.x(), 0.9);
  EXPECT_GT(sinkage_at(simulation, 0, 0), 1e-3);
  EXPECT_NEAR(sinkage_at(simulation, -1, 0), 0, 1e-5);
}

TEST(SolidGround, OfSandStaysTogetherUnderAHeavyWheel) {
  Batch simulation = start(bench::on_solid("based_on = 'sand-1'", R"(
    size = [2.4, 1.4]
    depth = 0.6
    resolution = 0.2
    [body.wheel]
    friction = 1.0
    shapes = [{ cylinder = [0.55, 0.45], rotation_deg = [90, 0, 0] }]
    path = [{ time = 0, position = [-0.5, 0, 0.55] },
            { time = 0.3, position = [-0.2, 0, 0.42], rotation_deg = [0, 40, 0] },
            { time = 0.8, position = [0.4, 0, 0.42], rotation_deg = [0, 120, 0] }])"));
  run_until(simulation, 0.8);
  for (const PseudoParticle& particle : simulation.solids(0).particles) {
    ASSERT_LT(particle.displacement.z(), 0.3) << "over twice as high as the wheel is deep";
  }
}

TEST(FreeSolid, SlidesOnTheGroundByCoulombsLaw) {
  EXPECT_NEAR(bench::relative_slide(one_thread), 1, 0.02);
}

TEST(FreeSolid, RestsOnAFixedBodyAndUnderAnother) {
  Batch simulation = start(on_clay(R"(
    [body.table]
    fixed = true
    position = [0, 0, 0.4]
    shapes = [{ box = [0.8, 0.8, 0.2] }]
    [solid.lower]
    box = [0.5, 0.5, 0.2]
    position = [0, 0, 0.61]
    [solid.upper]
    box = [0.3, 0.3, 0.2]
    position = [0.03, 0, 0.82]
    rotation_deg = [0, 0, 30])",
                                   {"terrain.model=multiscale", "soil.own.yield=never"}));
  run_until(simulation, 0.8);
  const double weight = 1800 * gravity * 0.2 * (0.25 + 0.09);
  EXPECT_NEAR(simulation.body(0, 0).soil_force.z(), -weight, 0.02 * weight);
  EXPECT_NEAR(mean_over(simulation, 1, &PseudoParticle::displacement).z(), -0.02, 3e-3);
}

TEST(FreeSolid, KeepsItsMomentumWithABodyThatHitsIt) {
  Batch simulation = start(on_clay(R"(
    [solid.block]
    box = [0.3, 0.3, 0.3]
    position = [0, 0, 3.0]
    [body.ball]
    mass = 20.0
    position = [-0.31, 0, 3.0]
    shapes = [{ sphere = 0.15 }]
    [joint.rail]
    type = "prismatic"
    parent = "world"
    child = "ball"
    axis = [1, 0, 0]
    motor = { effort = [[0, 400.0], [0.1, 0.0]] })",
                                   {"terrain.model=multiscale", "simulation.gravity=[0, 0, -0.1]",
                                    "simulation.steps_per_second=100", "body.ball.friction=0",
                                    "simulation.solid_tolerance=1e-4"}));
  run_until(simulation, 0.3);
  const double block = 1800 * 0.027 * mean_over(simulation, 0, &PseudoParticle::velocity).x();
  EXPECT_GT(block, 20);
  EXPECT_NEAR(block + 20 * simulation.joint(0, 0).velocity, 400 * 0.1, 0.4);
}

TEST(FreeSolid, HangsFromAFixedFaceAndSlidesAlongAPlaneOne) {
  const auto fall = [](const std::string& hold) {
    Batch simulation = start(on_clay(
        "[solid.block]\nbox = [0.2, 0.2, 0.2]\nposition = [0, 0, 2]\nholds.x_low = '" + hold + "'",
        {"terrain.model=multiscale", "soil.own.yield=never"}));
    run_until(simulation, 0.3);
    return mean_over(simulation, 0, &PseudoParticle::velocity).z();
  };
  EXPECT_NEAR(fall("fixed"), 0, 5e-3);
  EXPECT_NEAR(fall("plane"), -0.3 * gravity, 0.03);
}

}  // namespace
}  // namespace berm::test
