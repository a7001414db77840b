#include "host/machines/assembly.hpp"

#include <algorithm>

#include "host/io/scene/mechanism.hpp"
#include "host/io/scene/motors.hpp"
#include "host/io/scene/values.hpp"
#include "host/machines/geometry_entries.hpp"
#include "host/machines/joint_plans.hpp"
#include "host/machines/linkage.hpp"
#include "host/machines/masses.hpp"
#include "host/machines/placeholders.hpp"
#include "host/machines/posing.hpp"
#include "host/machines/tables.hpp"
#include "host/machines/welds.hpp"

namespace berm::machines {
namespace {

/// The machine's own `fixed` is that of its base: the first body that is no joint's child.
void fix_base(Entry& tables) {
  const std::optional<Entry> fixed = take(tables, "fixed");
  if (!fixed) return;
  for (Entry& body : table_in(tables, "body").children) {
    const auto carries_it = [&](const Entry& joint) {
      return joint.require("child", "\"bucket\"").text() == body.key;
    };
    if (std::ranges::none_of(named_tables(tables, "joint", most_joints), carries_it)) {
      put(body, "fixed", *fixed);
      return;
    }
  }
  fixed->refuse("every body is the child of a joint, so none is the base. Remove it.");
}

/// A URDF's wheel may turn about any axis of its link, and its hinge says which.
void find_axle(Entry& wheel, const Description& description, const Model& machine) {
  const int body = read_body_index(wheel.require("body", "\"front_left\""), machine.bodies);
  if (body == world_body || wheel.find("axis") != nullptr) return;
  const Body& link = machine.bodies[body];
  for (const Entry& joint : named_tables(description.tables, "joint", most_joints)) {
    if (description.ratings.contains(joint.key) && joint.find("type")->text() == "hinge" &&
        joint.find("child")->text() == link.name) {
      const Vector3 axis = read_direction(joint.require("axis", "[0, 1, 0]"));
      put(wheel, "axis", vector_entry(link.pose.rotation.conjugate() * axis));
    }
  }
}

/// In the order of the joints. Those that a track adds have nothing planned.
std::vector<JointPlan> plans_in_order(JointPlans plans, const Model& machine) {
  std::vector<JointPlan> ordered;
  ordered.reserve(machine.joints.size());
  for (const Joint& joint : machine.joints) ordered.push_back(std::move(plans[joint.name]));
  return ordered;
}

/// Whatever drives a loop would have to fight the motors that merely hold its other joints.
void free_loop_joints(const Linkage& linkage, std::span<const JointPlan> plans, Model& machine) {
  for (const Loop& loop : linkage.loops) {
    for (const int joint : loop.joints) {
      if (plans[joint].idle) machine.joints[joint].motor.reset();
    }
  }
}

void refuse_lifted_bodies(const Entry& tables) {
  for (const Entry& body : named_tables(tables, "body", most_bodies)) {
    if (const Entry* flag = body.find("above_ground")) {
      flag->refuse("a machine's bodies lie in its own frame. Give this key to [machine.NAME].");
    }
  }
}

/// The keys that change every body or motor at once, tracks included.
void adjust_all_parts(const Entry& tables, Model& machine) {
  double scale = 1;
  tables.read("mass_scale", {1e-3, 1e3}, scale);
  for (Body& body : machine.bodies) {
    body.mass *= scale;
    body.inertia *= scale;
  }
  if (const Entry* entry = tables.find("dead_time")) {
    const double dead_time = entry->number(any_delay);
    for (Joint& joint : machine.joints) {
      if (joint.motor) joint.motor->dead_time = dead_time;
    }
  }
}

}  // namespace

Model assemble(const Entry& placing, Description description, const Stepping& stepping) {
  Entry& tables = description.tables;
  if (named_tables(tables, "body", most_bodies).empty()) {
    placing.refuse("the machine has no bodies. Give its file a [body.NAME] table, or a urdf.");
  }
  Model machine;
  machine.simulation = stepping;
  refuse_lifted_bodies(tables);
  fix_base(tables);
  read_weighed_bodies(description, machine);
  JointPlans named_plans = plan_joints(description, machine);
  weld_links(description, machine);
  for (Entry& wheel : table_in(tables, "wheel").children) find_axle(wheel, description, machine);
  read_tracks(tables, machine);
  read_wheels(tables, machine);
  read_joints(tables, machine);
  fill_massless_bodies(machine);
  adjust_all_parts(tables, machine);

  const std::vector<JointPlan> plans = plans_in_order(std::move(named_plans), machine);
  const Linkage linkage = linkage_of(machine);
  free_loop_joints(linkage, plans, machine);
  pose_machine(machine, linkage, plans);
  // This also judges the linkages, which the file may draw open or at a dead centre.
  read_drivelines(tables, machine);
  warn_of_placeholders(placing.path, description, linkage, plans, machine);

  const Entry* self_collision = tables.find("self_collision");
  if (self_collision == nullptr || !self_collision->flag()) {
    for (Body& body : machine.bodies) body.group = 0;
  }
  return machine;
}

}  // namespace berm::machines
