// The public interface, as a program meets it: this file includes nothing else of berm's.
#include "berm/simulation.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <limits>

namespace berm {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr int arm = 2;
constexpr int bucket = 3;

Simulation excavator(int worlds, std::vector<std::string> overrides = {}) {
  overrides.emplace_back("terrain.resolution=0.2");
  return Simulation(BERM_SOURCE_DIR "/scenes/excavate.toml",
                    {.worlds = worlds, .backend = "cpu", .overrides = overrides});
}

/// A disc of 2 kg m² on an upright axle, clear of the ground.
Simulation flywheel(int worlds, const std::string& motor) {
  return Simulation(
      BERM_SOURCE_DIR "/scenes/excavate.toml",
      {.worlds = worlds,
       .backend = "cpu",
       .overrides = {
           "body={ disc = { mass = 4.0, position = [0, 0, 2], shapes = [{ cylinder = [1.0, 0.1] }] "
           "} }",
           "joint={ axle = { type = 'hinge', parent = 'world', child = 'disc', anchor = [0, 0, 2], "
           "axis = [0, 0, 1], motor = " +
               motor + " } }"}});
}

template <class T = double>
std::vector<T> values_of(Simulation& simulation, std::string_view channel) {
  const Array array = simulation.read(channel);
  const std::span<T> values = array.values<T>();
  return {values.begin(), values.end()};
}

TEST(Api, EveryChannelHasItsShapeWithTheWorldsFirst) {
  Simulation simulation = excavator(3);
  EXPECT_THAT(simulation.joints(), ElementsAre("slew", "boom", "arm", "wrist"));
  for (const Channel& channel : simulation.channels()) {
    const Array array = simulation.read(channel.name);
    EXPECT_EQ(array.type, channel.type);
    EXPECT_EQ(array.shape[0], 3);
    EXPECT_EQ(std::vector(array.shape.begin() + 1, array.shape.end()), channel.shape);
  }
  EXPECT_THAT(simulation.read("body_rotation").shape, ElementsAre(3, 4, 4));
  const std::vector<double> positions = values_of(simulation, "body_position");
  EXPECT_NEAR(positions[3 * bucket], -2, 1e-12);
  EXPECT_NEAR(positions[3 * bucket + 2], 0.136, 1e-12);
}

TEST(Api, ACommandGivesTheBitsOfTheSameSchedule) {
  Simulation scheduled = excavator(1, {"joint.arm.motor.speed=[[0.0, 0.8], [0.5, 0.3]]"});
  Simulation driven = excavator(2, {"joint.arm.motor.speed=0.3"});
  driven.set_speed("arm", {0.8});
  driven.step(30);
  driven.release("arm", {false, true});
  driven.step(10);
  scheduled.step(40);
  EXPECT_EQ(driven.state_hash(1), scheduled.state_hash(0));
  EXPECT_NE(driven.state_hash(0), scheduled.state_hash(0));
  EXPECT_EQ(values_of(driven, "joint_command")[arm], 0.8);
  EXPECT_EQ(driven.particles(1).shape[0], values_of<std::int32_t>(driven, "particle_count")[1]);
}

TEST(Api, AMotorTakesEffortSpeedAndPositionInTurn) {
  Simulation simulation = flywheel(2, "{ speed = 0.0, max_effort = 50.0 }");
  simulation.set_effort("axle", {4, 500});
  simulation.step(60);
  std::vector<double> speeds = values_of(simulation, "joint_velocity");
  EXPECT_NEAR(speeds[0], 4.0 / 2, 1e-4);
  EXPECT_NEAR(speeds[1], 50.0 / 2, 1e-3);
  // Work is taken at each step's last speed, which adds one part in the count of steps.
  EXPECT_NEAR(values_of(simulation, "joint_work")[0], 0.5 * 2 * 2 * 2 * (1 + 1.0 / 60), 1e-3);
  simulation.set_speed("axle", {-1});
  simulation.step(90);
  EXPECT_NEAR(values_of(simulation, "joint_velocity")[1], -1, 1e-4);
  simulation.set_position("axle", {0.5, 20});
  simulation.step(300);
  EXPECT_THAT(values_of(simulation, "joint_position"),
              ElementsAre(testing::DoubleNear(0.5, 1e-4), testing::DoubleNear(20, 1e-4)));
  EXPECT_THAT(values_of<std::int32_t>(simulation, "joint_mode"), ElementsAre(1, 1));
}

TEST(Api, AcrossAChangeOfModeTheDeadTimeHolds) {
  Simulation simulation = flywheel(1, "{ speed = 2.0, dead_time = 0.25 }");
  simulation.step(30);
  simulation.set_effort("axle", {6});
  simulation.step(14);
  EXPECT_NEAR(values_of(simulation, "joint_velocity")[0], 2, 1e-4);
  simulation.step(61);
  EXPECT_NEAR(values_of(simulation, "joint_velocity")[0], 2 + 6.0 / 2, 1e-3);
}

TEST(Api, TheMotorsWorkGoesIntoTheSoilAndTheArmsHeight) {
  Simulation simulation = excavator(
      1, {"joint.arm.motor.speed=0.3", "body.outer_boom.mass=1.0", "body.bucket.mass=1.0"});
  simulation.step(150);
  const double on_soil = values_of(simulation, "soil_work")[bucket];
  EXPECT_GT(on_soil, 5000);
  EXPECT_NEAR(values_of(simulation, "joint_work")[arm], on_soil, 0.01 * on_soil);
}

TEST(Api, AThrottleDrivesATruckAndABrakeHoldsIt) {
  Simulation simulation(BERM_SOURCE_DIR "/scenes/trench.toml",
                        {.worlds = 3, .backend = "cpu", .overrides = {"terrain.resolution=0.2"}});
  const std::string drive = simulation.drivelines().at(0);
  simulation.set_throttle(drive, {0.7, 0, 7});
  simulation.set_brake(drive, {0, 1, 0});
  simulation.set_gear(drive, {1, 1, -9});
  const std::vector<double> before = values_of(simulation, "body_position");
  simulation.step(150);
  const std::vector<double> after = values_of(simulation, "body_position");
  const std::vector<std::string> bodies = simulation.bodies();
  const auto ahead = [&](std::size_t world) {
    const std::size_t at =
        3 * (world * bodies.size() + (std::ranges::find(bodies, "truck.bed") - bodies.begin()));
    return before[at] - after[at];
  };
  EXPECT_GT(ahead(0), 0.5);
  EXPECT_NEAR(ahead(1), 0, 0.05);
  EXPECT_LT(ahead(2), -0.5);
  EXPECT_EQ(values_of(simulation, "driveline_command")[6], 1);
}

TEST(Api, ANanActionFlagsThatWorldAloneAndItCanBeReset) {
  Simulation simulation = excavator(4, {"joint.arm.motor={ speed = 0.8 }"});
  Simulation alone = excavator(1, {"joint.arm.motor={ speed = 0.8 }"});
  simulation.step(20);
  simulation.set_speed("arm", {0.8, not_a_number, 1e300, 0.8});
  simulation.step(10);
  alone.step(30);
  EXPECT_THAT(values_of<std::int32_t>(simulation, "fault"), ElementsAre(0, 1, 2, 0));
  EXPECT_THAT(values_of<std::int64_t>(simulation, "step"), ElementsAre(30, 20, 20, 30));
  EXPECT_THAT(simulation.fault_message(1), HasSubstr("\"arm\" was NaN"));
  EXPECT_EQ(simulation.state_hash(3), alone.state_hash(0));
  simulation.reset({false, true, true, false});
  simulation.step(30);
  EXPECT_EQ(simulation.state_hash(1), alone.state_hash(0));
  EXPECT_EQ(simulation.state_hash(2), alone.state_hash(0));
  EXPECT_THAT(values_of<std::int64_t>(simulation, "episode"), ElementsAre(0, 5, 6, 3));
}

TEST(Api, OneSnapshotGoesIntoManyWorldsWithItsControls) {
  Simulation simulation = excavator(3);
  simulation.set_speed("arm", {0.2, 0.8, 0.4});
  simulation.step(25);
  const Snapshot all = simulation.snapshot();
  const Snapshot one = simulation.snapshot({1});
  simulation.step(10);
  const std::array hashes{simulation.state_hash(0), simulation.state_hash(1),
                          simulation.state_hash(2)};
  simulation.restore(one, {0, 2});
  simulation.step(10);
  EXPECT_EQ(simulation.state_hash(0), hashes[1]);
  EXPECT_EQ(simulation.state_hash(2), hashes[1]);
  simulation.reset();
  EXPECT_THAT(values_of<std::int64_t>(simulation, "episode"), ElementsAre(3, 4, 2));
  simulation.restore(all);
  simulation.step(10);
  for (int world = 0; world < 3; ++world) EXPECT_EQ(simulation.state_hash(world), hashes[world]);
}

TEST(Api, BadInputIsNamedAndChangesNothing) {
  Simulation simulation = excavator(2);
  const auto refused = [](const char* words) {
    return ThrowsMessage<InputError>(HasSubstr(words));
  };
  EXPECT_THAT([&] { simulation.set_speed("arn", {1}); }, refused("\"arm\""));
  EXPECT_THAT([&] { simulation.set_speed("arm", {1, 2, 3}); }, refused("3 values"));
  EXPECT_THAT([&] { simulation.set_speed("arm", {1}, {true}); }, refused("mask"));
  EXPECT_THAT([&] { simulation.set_throttle("engine", {1}); }, refused("has none"));
  EXPECT_THAT([&] { simulation.read("paylod"); }, refused("payload"));
  EXPECT_THAT([&] { simulation.state_hash(2); }, refused("from 0 to 1"));
  EXPECT_THAT([&] { simulation.reset({}, {.episodes = {4, -1}}); }, refused("episode"));
  EXPECT_THAT([&] { simulation.restore(excavator(3).snapshot()); }, refused("no world 2"));
  EXPECT_THAT([&] { simulation.restore(simulation.snapshot(), {1, 1}); }, refused("twice"));
  EXPECT_THAT([&] { simulation.restore(excavator(2, {"terrain.soil=sand-1"}).snapshot()); },
              refused("another scene"));
  EXPECT_THAT([] { Simulation("excavate", {.backend = "gpu"}); }, refused("cpu"));
  simulation.step(5);
  Simulation untouched = excavator(1);
  untouched.step(5);
  EXPECT_EQ(simulation.state_hash(1), untouched.state_hash(0));
  EXPECT_THAT(values_of<std::int64_t>(simulation, "episode"), ElementsAre(0, 1));
}

}  // namespace
}  // namespace berm
