// Trees and loops in joint coordinates, against theory and against the bodies' own coordinates.
#include <fstream>
#include <numbers>

#include "bench/cases/linkages.hpp"
#include "host/model/archive.hpp"
#include "host/multibody/bodies.hpp"
#include "host/multibody/partition.hpp"
#include "host/simulation/batch_parts.hpp"
#include "tests/coordinates/fixtures.hpp"
#include "tests/io/scratch.hpp"

namespace berm::test {
namespace {

using testing::HasSubstr;

/// Every kind of joint, on skew axes, and one that the tree crosses from its child.
constexpr const char* tumbling_chain = R"(
  [body]
  a = { mass = 4.0, position = [0, 0, 20], angular_velocity = [1, -2, 1.5], shapes = [{ box = [0.3, 0.2, 0.1] }] }
  b = { mass = 2.0, position = [0.6, 0.1, 20], rotation_deg = [10, 20, 30], shapes = [{ box = [0.3, 0.1, 0.05] }] }
  c = { mass = 1.0, position = [1.2, 0, 20.2], shapes = [{ box = [0.1, 0.2, 0.05], position = [0.1, 0, 0] }] }
  d = { mass = 1.5, position = [-0.6, 0.2, 20], shapes = [{ box = [0.1, 0.1, 0.2] }] }
  e = { mass = 0.5, position = [-0.6, 0.6, 20.1], shapes = [{ sphere = 0.05 }] }
  [joint]
  ab = { type = "hinge", parent = "a", child = "b", anchor = [0.3, 0, 20], axis = [1, 2, 3], spring = { stiffness = 2.0, rest = 1.0 } }
  cb = { type = "prismatic", parent = "c", child = "b", axis = [2, 0, 1], spring = { stiffness = 30.0, rest = 0.1 } }
  ad = { type = "ball", parent = "a", child = "d", anchor = [-0.3, 0, 20.05] }
  de = { type = "lock", parent = "d", child = "e" }
)";

/// A loop out of plane, through a rod, with a geared wheel; all on a base that a path swings.
constexpr const char* swung_loop = R"(
  [body]
  base = { path = [{ time = 0, position = [0, 0, 3] }, { time = 0.2, position = [0.1, 0, 3], rotation_deg = [10, 0, 20] }, { time = 1, position = [0, 0.3, 3], rotation_deg = [0, 30, 0] }] }
  crank = { mass = 2.0, position = [0.1, 0, 3], shapes = [{ box = [0.2, 0.05, 0.05] }] }
  rocker = { mass = 3.0, position = [1, 0.2, 3.5], shapes = [{ box = [0.05, 0.6, 0.05] }] }
  wheel = { mass = 5.0, position = [-1, 0.05, 3], shapes = [{ cylinder = [0.15, 0.05] }] }
  [joint]
  crank = { type = "hinge", parent = "base", child = "crank", anchor = [0, 0, 3], axis = [0, 1, 0], motor.effort = 1.0 }
  rocker = { type = "hinge", parent = "base", child = "rocker", anchor = [1, -0.1, 3.5], axis = [0, 0, 1] }
  rod = { type = "cylinder", parent = "crank", child = "rocker", anchor = [0.2, 0, 3], child_anchor = [1, 0.5, 3.5] }
  wheel = { type = "hinge", parent = "base", child = "wheel", anchor = [-1, 0, 3], axis = [0, 0, 1], follows = { joint = "crank", ratio = -2.0 } }
)";

double widest_gap(const Batch& simulation) {
  double widest = 0;
  for (int joint = 0; joint < std::ssize(simulation.model().joints); ++joint) {
    widest = std::max(widest, simulation.parts().state_of(0).machines.joint_error(joint));
  }
  return widest;
}

/// How far any body ends from where the bodies' own coordinates take it, m.
double disagreement(const char* tables, double rate,
                    const std::vector<std::string>& overrides = {}) {
  Batch joints = start(in_coordinates("joints", tables, rate, overrides));
  Batch bodies = start(in_coordinates("bodies", tables, rate));
  step_to(joints, 0.6);
  step_to(bodies, 0.6);
  EXPECT_LT(widest_gap(joints), 1e-10);
  double farthest = 0;
  for (int body = 0; body < std::ssize(joints.model().bodies); ++body) {
    farthest =
        std::max(farthest, (joints.motion(0, body).centre - bodies.motion(0, body).centre).norm());
  }
  return farthest;
}

TEST(JointCoordinates, AgreeWithTheBodiesOnASwungLoopAsTheStepShrinks) {
  const double fine = disagreement(swung_loop, 4000);
  EXPECT_LT(fine, 2e-3);
  EXPECT_LT(fine, disagreement(swung_loop, 1000) / 3);
}

TEST(JointCoordinates, AgreeWithTheBodiesOnATumblingChainWhereverItIsCut) {
  for (const char* cut : {"[]", "['ab']", "['cb', 'ad']", "['de']"}) {
    EXPECT_LT(disagreement(tumbling_chain, 3000, {std::string("simulation.cut=") + cut}), 2e-3)
        << cut;
  }
}

TEST(JointCoordinates, KeepAFreeChainsAngularMomentum) {
  Batch simulation =
      start(in_coordinates("joints", tumbling_chain, 4000, {"simulation.gravity=[0, 0, -1e-9]"}));
  const auto momentum = [&] {
    Vector3 sum = Vector3::Zero();
    for (int index = 0; index < 5; ++index) {
      const BodyState& state = simulation.motion(0, index);
      const multibody::Lump lump = multibody::lump_of(simulation.model().bodies[index], state);
      sum += lump.inertia * state.angular_velocity +
             lump.mass *
                 (state.centre - simulation.model().bodies[0].pose.position).cross(state.velocity);
    }
    return sum;
  };
  bench::advance(simulation);
  const Vector3 first = momentum();
  step_to(simulation, 1.0);
  EXPECT_LT((momentum() - first).norm(), 0.01 * first.norm());
}

TEST(JointCoordinates, ABallBouncesByNewtonsLaw) {
  Batch simulation = start(in_coordinates("joints", R"(
    [body]
    floor = { fixed = true, position = [0, 0, 0.5], shapes = [{ box = [1, 1, 0.2] }] }
    ball = { mass = 1.0, restitution = 0.6, position = [0, 0, 1.2], shapes = [{ sphere = 0.1 }] })",
                                          2000));
  const auto height = [&] {
    return simulation.motion(0, 1).centre.z() + simulation.model().origin.z() - 0.7;
  };
  step_to(simulation, 0.3);
  EXPECT_NEAR(height(), 0.5 - gravity * 0.3 * 0.3 / 2, 1e-9)
      << "the midpoint rule is exact in free fall";
  step_to(simulation, 1.6 * std::sqrt(2 * 0.5 / gravity));
  EXPECT_NEAR(height(), 0.6 * 0.6 * 0.5, 2e-3);
  step_to(simulation, 2.0);
  EXPECT_NEAR(height(), 0, 1e-5);
}

TEST(Partition, TakesTheWishedColumnUnlessItIsNearlySingular) {
  const auto dependent = [](double pivot) {
    Eigen::MatrixXd rows(2, 3);
    rows << 1, pivot, 0.5, 2, 2 * pivot, 1;
    return multibody::Partition::of(rows, Eigen::Vector3d(1, 100, 1)).dependent;
  };
  EXPECT_EQ(dependent(0.1), std::vector{1});
  EXPECT_EQ(dependent(1e-3), std::vector{0});
}

TEST(JointCoordinates, PassThePosesInWhichTheWishedPartitionIsSingular) {
  const std::vector<std::string> quick{"simulation.steps_per_second=2000"};
  const bench::CrankRun usual = bench::run_crank(bench::four_bar("joints", quick), one_thread);
  // The rocker turns back twice in each turn of the crank.
  const bench::CrankRun awkward = bench::run_crank(
      bench::four_bar("joints", {quick[0], "simulation.independent=['foot']"}), one_thread);
  EXPECT_GT(usual.angles.back(), 2 * std::numbers::pi);
  EXPECT_LT(awkward.widest_gap, 1e-10);
  EXPECT_LT(bench::widest_difference(usual.angles, awkward.angles), 0.05 * usual.angles.back());
}

TEST(JointCoordinates, GoOnFromASavedStateWithTheSameBits) {
  const auto model = std::make_shared<const Model>(in_coordinates("joints", swung_loop, 100));
  Batch unbroken(model, {.backend = one_thread});
  Batch broken(model, {.backend = {.kind = BackendKind::cpu, .threads = 2}, .worlds = 2});
  for (int step = 0; step < 30; ++step) {
    broken.restore({1, model}, unbroken.save(0), snapshot_version);
    unbroken.step();
    broken.step();
    ASSERT_EQ(broken.state_hash(1), unbroken.state_hash(0)) << step;
  }
}

TEST(JointCoordinates, ALoopThatIsPulledApartStopsItsWorldAndIsNamed) {
  Batch simulation = start(in_coordinates("joints", R"(
    [body]
    hand = { path = [{ time = 0, position = [1, 0, 2] }, { time = 1, position = [2, 0, 2] }] }
    upper = { mass = 1.0, position = [0.25, 0, 2.25], shapes = [{ sphere = 0.1 }] }
    lower = { mass = 1.0, position = [0.75, 0, 2.25], shapes = [{ sphere = 0.1 }] }
    [joint]
    shoulder = { type = "hinge", parent = "world", child = "upper", anchor = [0, 0, 2], axis = [0, 1, 0] }
    wrist = { type = "hinge", parent = "hand", child = "lower", anchor = [1, 0, 2], axis = [0, 1, 0] }
    elbow = { type = "hinge", parent = "upper", child = "lower", anchor = [0.5, 0, 2.5], axis = [0, 1, 0] })",
                                          100));
  simulation.step(60);
  EXPECT_EQ(simulation.fault_code(0), FaultCode::loop_open);
  EXPECT_THAT(simulation.fault(0), HasSubstr("\"elbow\""));
  EXPECT_NEAR(simulation.time(), std::numbers::sqrt2 - 1, 0.015);
  EXPECT_TRUE(simulation.motion(0, 2).centre.allFinite());
}

TEST(JointCoordinates, MistakesAreRefusedWithTheMend) {
  const std::vector<std::pair<std::vector<std::string>, const char*>> mistakes{
      {{"joint.knee.axis=[0.00002, 1, 0]"}, "cannot stay closed"},
      {{"simulation.cut=['nee']"}, "\"knee\""},
      {{"simulation.dependent=['knee']"}, "is no coordinate"},
      {{"simulation.dependent=['foot']", "simulation.independent=['foot']"}, "one list"},
      {{"simulation.theta=0.2"}, "simulation.theta"},
      {{"joint.knee.spring={ rest = 1.0 }"}, "it does nothing"},
      {{"joint.knee.spring.stiffness=-1"}, "joint.knee.spring.stiffness"}};
  for (const auto& mistake : mistakes) {
    EXPECT_THAT(refusal_of([&] { bench::four_bar("joints", mistake.first); }),
                HasSubstr(mistake.second));
  }
}

TEST(SliderCrank, AgreesWithThePlanarEquationsInEachFormulation) {
  const bench::CrankRun planar = bench::planar_slider_crank(5e-5, 0.07);
  for (const Model& model :
       bench::slider_cranks({"simulation.steps_per_second=20000", "simulation.duration=0.07"})) {
    const bench::CrankRun run = bench::run_crank(model, one_thread);
    EXPECT_LT(bench::widest_difference(planar.angles, run.angles), 0.02);
    EXPECT_LT(run.widest_gap, 1e-10);
  }
}

TEST(SliderCrank, FollowsTheWholeOfSiconossCurveWithItsStep) {
  std::ifstream file(outside_file("data/siconos/SliderCrankMoreauJeanCombinedProjectionOSI.ref"));
  if (!file) GTEST_SKIP() << "the curve is not there";
  const bench::CrankRun run =
      bench::run_crank(bench::slider_cranks(bench::siconos_step())[0], one_thread);
  int compared = 0;
  std::string rest;
  for (double time = 0, turns = 0; std::getline(file, rest) && file >> time >> turns && time < 0.14;
       ++compared) {
    ASSERT_NEAR(run.angle_at(time) / (2 * std::numbers::pi), turns, 0.01) << time;
  }
  EXPECT_GE(compared, 1400);
}

}  // namespace
}  // namespace berm::test
