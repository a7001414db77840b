#include "host/soil/assemblies.hpp"

#include <algorithm>

#include "host/model/queries.hpp"
#include "host/model/topology.hpp"
#include "host/multibody/response.hpp"

namespace berm {
namespace {

bool body_moves(const Model& model, int body) {
  return body != world_body && is_dynamic(model.bodies[body]);
}

}  // namespace

std::vector<AssemblyPlan> plan_assemblies(const Model& model, Census& census) {
  const std::vector<int> heads = tie_bodies(
      model, [](const Joint& /*joint*/) { return true; }, true);
  std::vector<AssemblyPlan> plans(heads.size());
  for (int body = 0; body < std::ssize(heads); ++body) {
    if (body_moves(model, body) && !model.bodies[body].shapes.empty()) {
      plans[heads[body]].bodies.push_back(body);
    }
  }
  for (int gear = 0; gear < std::ssize(model.running_gear); ++gear) {
    const int sprocket = model.running_gear[gear].sprocket;
    if (body_moves(model, sprocket)) plans[heads[sprocket]].tracks.push_back(gear);
  }
  for (int joint = 0; joint < std::ssize(model.joints); ++joint) {
    const int body = moved_by(model, joint);
    if (body_moves(model, body) && (model.joints[joint].motor || model.joints[joint].range)) {
      plans[heads[body]].joints.push_back(joint);
    }
  }
  std::erase_if(
      plans, [](const AssemblyPlan& plan) { return plan.bodies.empty() && plan.tracks.empty(); });
  for (AssemblyPlan& plan : plans) {
    const auto ports = static_cast<int>(6 * plan.bodies.size() + plan.tracks.size() +
                                        multibody::Responder::rows_per_joint * plan.joints.size());
    plan.first_port = census.ports;
    plan.first_entry = census.tableau;
    census.ports += ports;
    census.tableau += ports * ports;
    ++census.assemblies;
  }
  return plans;
}

}  // namespace berm
