// Springs and dampers on joints, against the oscillator's own equations.
#include <numbers>

#include "tests/coordinates/fixtures.hpp"

namespace berm::test {
namespace {

constexpr const char* level_slide = R"(
  [body]
  block = { mass = 2.0, position = [0, 0, 2], shapes = [{ sphere = 0.1 }] }
  [joint]
  slide = { type = "prismatic", parent = "world", child = "block", axis = [1, 0, 0] }
)";

TEST(Spring, RingsAndDiesAwayAsAnOscillatorDoes) {
  for (const char* kind : both_coordinates) {
    for (const double ratio : {0.0, 0.1}) {
      Batch simulation = start(in_coordinates(
          kind, level_slide, 2000,
          {"body.block.velocity=[1, 0, 0]", "joint.slide.spring={ stiffness = 200.0, damping = " +
                                                std::to_string(40 * ratio) + " }"}));
      const double pace = 10 * std::sqrt(1 - ratio * ratio);
      for (const double time : {0.4, 0.8, 1.4}) {
        step_to(simulation, time);
        EXPECT_NEAR(simulation.joint(0, 0).position,
                    std::exp(-10 * ratio * time) * std::sin(pace * time) / pace, 3e-4)
            << kind << ratio;
      }
    }
  }
}

TEST(Spring, FarTooStiffForTheStepStillBearsItsLoad) {
  for (const char* kind : both_coordinates) {
    Batch simulation = start(in_coordinates(kind, R"(
      [body]
      weight = { mass = 10.0, position = [0, 0, 2], shapes = [{ sphere = 0.1 }] }
      [joint.strut]
      type = "cylinder"
      parent = "world"
      child = "weight"
      anchor = [0, 0, 3]
      child_anchor = [0, 0, 2]
      spring = { stiffness = 1e7, damping = 1e5 })",
                                            60));
    step_to(simulation, 1.0);
    EXPECT_NEAR(simulation.joint(0, 0).position, 10 * gravity / 1e7, 1e-8) << kind;
    EXPECT_NEAR(simulation.joint(0, 0).effort, -10 * gravity, 0.01) << kind;
  }
}

TEST(Spring, SwingsNoWiderThanItWasPulledAtAnyStiffness) {
  for (const char* stiffness : {"1e2", "3e3", "1e4", "1e5", "1e8"}) {
    Batch simulation = start(in_coordinates(
        "bodies", level_slide, 60,
        {std::string("joint.slide.spring={ rest = 0.05, stiffness = ") + stiffness + " }"}));
    for (int step = 0; step < 60; ++step) {
      bench::advance(simulation);
      ASSERT_NEAR(simulation.joint(0, 0).position, 0.05, 0.051) << stiffness;
    }
  }
}

TEST(Spring, PushesAgainstItsDamperAndThenFollowsARamp) {
  for (const char* kind : both_coordinates) {
    Batch simulation = start(
        in_coordinates(kind, level_slide, 500,
                       {"joint.slide.spring={ effort = [[0, 100.0], [0.5, 0.0]], damping = 200.0, "
                        "stiffness = [[0.5, 5000.0]], rest = [[0.5, 0.25], [1.5, 0.05]] }"}));
    step_to(simulation, 0.45);
    EXPECT_NEAR(simulation.joint(0, 0).velocity, 100.0 / 200, 1e-6) << kind;
    step_to(simulation, 1.0);
    EXPECT_NEAR(simulation.joint(0, 0).position, 0.15 + 0.2 * 200 / 5000, 3e-4) << kind;
    step_to(simulation, 2.0);
    EXPECT_NEAR(simulation.joint(0, 0).position, 0.05, 1e-5) << kind;
  }
}

}  // namespace
}  // namespace berm::test
