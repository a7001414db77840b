// Whole machines in joint coordinates, on each kind of soil.
#include "bench/cases/scenes.hpp"
#include "bench/cases/solid_scenes.hpp"
#include "host/multibody/response.hpp"
#include "host/simulation/batch_parts.hpp"
#include "tests/coordinates/fixtures.hpp"
#include "tests/resolved/fixtures.hpp"

namespace berm::test {
namespace {

TEST(ReducedMachines, DigAndDriveAsInTheBodiesCoordinates) {
  for (const char* scene : {"trench", "load"}) {
    std::vector<std::vector<double>> positions;
    for (const std::string kind : both_coordinates) {
      Batch simulation = start(bench::shipped_scene(scene, {"simulation.coordinates=" + kind}));
      run_until(simulation, 3.0);
      std::vector<double>& own = positions.emplace_back();
      for (int body = 0; body < std::ssize(simulation.model().bodies); ++body) {
        if (simulation.model().bodies[body].group == no_group) continue;
        const Vector3 centre = simulation.motion(0, body).centre;
        own.insert(own.end(), centre.begin(), centre.end());
      }
    }
    ASSERT_GT(positions[0].size(), 15U);
    EXPECT_THAT(positions[1], testing::Pointwise(testing::DoubleNear(0.05), positions[0])) << scene;
  }
}

TEST(ReducedMachines, AnswerImpulsesAsTheirJointsRowsWould) {
  for (const char* machine : {"excavator", "loader"}) {
    const Model model = machine_on("gravel-1", machine, {"simulation.coordinates=joints"});
    Batch simulation = start(model);
    simulation.step(5);
    struct : Ground {
      [[nodiscard]] GroundSample surface(double /*x*/, double /*y*/) const override { return {}; }
      [[nodiscard]] GroundSample bedrock(double /*x*/, double /*y*/) const override { return {}; }
      [[nodiscard]] double spacing() const override { return 1; }
    } const nothing{};
    Multibody& machines = simulation.parts().state_of(0).machines;
    machines.begin_step(simulation.time(), nothing);
    machines.predict();
    std::vector<multibody::Handle> handles;
    handles.reserve(6 * model.bodies.size());
    for (int port = 0; port < 6 * std::ssize(model.bodies); ++port) {
      handles.push_back({port / 6, multibody::Vector6::Unit(port % 6)});
    }
    const auto mobility = [&](const std::vector<multibody::Lump>& ballasts) {
      multibody::Responder responder;
      std::vector<multibody::BoundedRow> rows;
      responder.factor(machines, ballasts);
      return responder.mobility(handles, {}, rows);
    };
    // Any ballasts, even empty ones, take the way through the rows.
    const Eigen::MatrixXd by_rows = mobility(std::vector<multibody::Lump>(model.bodies.size()));
    EXPECT_LT((mobility({}) - by_rows).norm(), 1e-4 * by_rows.norm()) << machine;
  }
}

TEST(ReducedMachines, StallAgainstGrainsAtTheirMotorsLimit) {
  Batch simulation = start(on_grains(
      sliding_plate, {"joint.slide.motor.max_effort=150", "simulation.coordinates=joints"}));
  step_to(simulation, 1.0);
  const double stalled = simulation.joint(0, 0).position;
  step_to(simulation, 1.2);
  EXPECT_NEAR(simulation.body(0, 0).soil_force.x(), -150, 3);
  EXPECT_NEAR(simulation.joint(0, 0).position, stalled, 1e-3);
}

TEST(ReducedMachines, PressOnAMeshfreeSolid) {
  Model model = bench::busy_solids();
  Batch bodies = start(model);
  model.simulation.joint_coordinates = true;
  Batch joints = start(model);
  step_to(bodies, 0.3);
  step_to(joints, 0.3);
  const int ram = joint_named(joints, {"ram"});
  EXPECT_NEAR(joints.joint(0, ram).effort, 150, 1e-6);
  EXPECT_NEAR(joints.joint(0, ram).position, bodies.joint(0, ram).position, 3e-3);
}

}  // namespace
}  // namespace berm::test
