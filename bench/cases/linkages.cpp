#include "bench/cases/linkages.hpp"

#include <algorithm>
#include <cmath>

#include "bench/cases/scenes.hpp"
#include "host/io/scene_reader.hpp"
#include "host/simulation/batch_parts.hpp"

namespace berm::bench {

double CrankRun::angle_at(double time) const { return angles.at(std::lround(time / step)); }

double CrankRun::time_of(double angle) const {
  const auto past = std::ranges::find_if(angles, [&](double at) { return at >= angle; });
  if (past == angles.begin() || past == angles.end()) return NAN;
  return step * (static_cast<double>(past - angles.begin()) - (*past - angle) / (*past - past[-1]));
}

CrankRun run_crank(const Model& model, const BackendOptions& backend) {
  Batch simulation = start(model, {.backend = backend});
  CrankRun run{1 / model.simulation.steps_per_second, {0}, {0}};
  while (!finished(simulation)) {
    advance(simulation);
    run.angles.push_back(simulation.joint(0, 0).position);
    run.heights.push_back(simulation.motion(0, 2).pose.position.z() -
                          model.bodies[2].pose.position.z());
    for (int joint = 0; joint < std::ssize(model.joints); ++joint) {
      run.widest_gap =
          std::max(run.widest_gap, simulation.parts().state_of(0).machines.joint_error(joint));
    }
  }
  return run;
}

double widest_difference(const std::vector<double>& a, const std::vector<double>& b) {
  double widest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) widest = std::max(widest, std::abs(a[i] - b.at(i)));
  return widest;
}

std::array<Model, 3> slider_cranks(const std::vector<std::string>& overrides) {
  const auto loop = [&](const std::string& dependent) {
    std::vector<std::string> all = overrides;
    all.emplace_back("simulation.cut=['pin']");
    all.push_back("simulation.dependent=['slider.x', '" + dependent + "']");
    return shipped_scene("slider-crank", all);
  };
  return {shipped_scene("slider-crank", overrides), loop("slider.z"), loop("crank")};
}

Model four_bar(const std::string& coordinates, std::vector<std::string> overrides) {
  overrides.push_back("simulation.coordinates=" + coordinates);
  return parse_scene(R"(
    simulation = { duration = 1.5, steps_per_second = 5000 }
    terrain = { soil = "gravel-1", size = [2.0, 1.0] }
    [body]
    crank = { mass = 1.0, position = [0.0, 0.0, 1.1], shapes = [{ box = [0.02, 0.02, 0.2] }] }
    coupler = { mass = 3.0, position = [0.3, 0.1, 1.2], shapes = [{ box = [0.6, 0.02, 0.02] }] }
    rocker = { mass = 2.0, position = [0.6, 0.2, 1.0], shapes = [{ box = [0.02, 0.02, 0.4] }] }
    [joint]
    crank = { type = "hinge", parent = "world", child = "crank", anchor = [0.0, 0.0, 1.0], axis = [0, 1, 0], spring.effort = 0.5 }
    elbow = { type = "hinge", parent = "crank", child = "coupler", anchor = [0.0, 0.0, 1.2], axis = [0, 1, 0] }
    knee = { type = "hinge", parent = "coupler", child = "rocker", anchor = [0.6, 0.1, 1.2], axis = [0, 1, 0] }
    foot = { type = "hinge", parent = "world", child = "rocker", anchor = [0.6, 0.2, 0.8], axis = [0, 1, 0] }
  )",
                     "four-bar.toml", overrides);
}

}  // namespace berm::bench
