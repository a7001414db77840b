#include "host/model/mechanism.hpp"

#include <algorithm>

#include "host/model/queries.hpp"

namespace berm {
namespace {

void shift_body_indices(Model& model, int by) {
  const auto shift = [&](int& body) {
    if (body != world_body) body += by;
  };
  for (Joint& joint : model.joints) {
    shift(joint.parent);
    shift(joint.child);
  }
  for (RunningGear& gear : model.running_gear) {
    shift(gear.body);
    shift(gear.sprocket);
  }
  for (std::array<int, 2>& pair : model.contact_pairs) std::ranges::for_each(pair, shift);
}

}  // namespace

Pose compose(const Pose& outer, const Pose& inner) {
  return {place_point(outer, inner.position), outer.rotation * inner.rotation};
}

Pose inverse(const Pose& pose) {
  const Quaternion back = pose.rotation.conjugate();
  return {back * -pose.position, back};
}

void move_mechanism(Model& model, const Pose& frame) {
  for (Body& body : model.bodies) {
    body.pose = compose(frame, body.pose);
    body.velocity = frame.rotation * body.velocity;
    body.angular_velocity = frame.rotation * body.angular_velocity;
    for (Keyframe& keyframe : body.path) keyframe.pose = compose(frame, keyframe.pose);
  }
  for (Joint& joint : model.joints) {
    joint.anchor = place_point(frame, joint.anchor);
    joint.child_anchor = place_point(frame, joint.child_anchor);
    joint.axis = frame.rotation * joint.axis;
  }
}

void append_mechanism(Model& model, Model parts, const std::string& prefix) {
  const auto first_body = static_cast<int>(model.bodies.size());
  const auto first_joint = static_cast<int>(model.joints.size());
  shift_body_indices(parts, first_body);
  int first_group = first_body;
  for (const Body& body : model.bodies) first_group = std::max(first_group, body.group + 1);
  for (Body& body : parts.bodies) {
    body.name.insert(0, prefix);
    if (body.group != no_group) body.group += first_group;
  }
  for (Joint& joint : parts.joints) {
    joint.name.insert(0, prefix);
    if (joint.follows) joint.follows->joint += first_joint;
  }
  for (Driveline& driveline : parts.drivelines) {
    driveline.name.insert(0, prefix);
    for (int& joint : driveline.joints) joint += first_joint;
  }
  const auto append = [](auto& all, auto& more) {
    std::ranges::move(more, std::back_inserter(all));
  };
  append(model.bodies, parts.bodies);
  append(model.joints, parts.joints);
  append(model.drivelines, parts.drivelines);
  append(model.running_gear, parts.running_gear);
  append(model.contact_pairs, parts.contact_pairs);
  append(model.warnings, parts.warnings);
}

}  // namespace berm
