#include "host/model/topology.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "host/model/queries.hpp"

namespace berm {
namespace {

constexpr int unreached = -1;

int node_of(const Model& model, int body) {
  return body != world_body && is_dynamic(model.bodies[body]) ? body : world_body;
}

/// Grows the trees breadth first. Cylinders come last, so that they close loops where they can.
class Forester {
 public:
  Forester(const Model& model, JointTest is_barred, Forest& forest)
      : model_(model), forest_(forest), pins_(model.bodies.size()) {
    for (int index = 0; index < std::ssize(model.joints); ++index) {
      const Joint& joint = model.joints[index];
      if (is_barred(joint)) continue;
      if (joint.type == JointType::cylinder) {
        cylinders_.push_back(index);
        continue;
      }
      for (const int body : {joint.parent, joint.child}) {
        (node_of(model, body) == world_body ? grounded_ : pins_[body]).push_back(index);
      }
    }
  }

  void grow_all() {
    for (const int joint : grounded_) cross(joint);
    grow();
    // A free machine is rooted in the body that is no joint's child, if it has one.
    for (const bool any_body : {false, true}) {
      for (int body = 0; body < std::ssize(pins_); ++body) {
        const auto carries = [&](int joint) { return model_.joints[joint].child == body; };
        if (reached(body) || (!any_body && std::ranges::any_of(pins_[body], carries))) continue;
        forest_.depth[body] = 0;
        forest_.outwards.push_back(body);
        grow();
      }
    }
  }

 private:
  [[nodiscard]] bool reached(int body) const {
    return node_of(model_, body) == world_body || forest_.depth[body] != unreached;
  }

  // Takes the joint into a tree if it leads to a new body.
  bool cross(int index) {
    const Joint& joint = model_.joints[index];
    if (reached(joint.parent) == reached(joint.child)) return false;
    const int body = reached(joint.parent) ? joint.child : joint.parent;
    const int from = node_of(model_, body == joint.child ? joint.parent : joint.child);
    forest_.inboard_joint[body] = index;
    forest_.inboard_body[body] = from;
    forest_.depth[body] = 1 + (from == world_body ? 0 : forest_.depth[from]);
    forest_.outwards.push_back(body);
    return true;
  }

  void grow() {
    do {
      for (; next_ < std::ssize(forest_.outwards); ++next_) {
        for (const int joint : pins_[forest_.outwards[next_]]) cross(joint);
      }
    } while (std::ranges::any_of(cylinders_, [&](int joint) { return cross(joint); }));
  }

  const Model& model_;
  Forest& forest_;
  std::vector<std::vector<int>> pins_;  ///< Each body's joints, but for cylinders.
  std::vector<int> grounded_;
  std::vector<int> cylinders_;
  int next_ = 0;
};

}  // namespace

int moved_by(const Model& model, int joint) {
  const Joint& given = model.joints[joint];
  return node_of(model, given.child) != world_body ? given.child : given.parent;
}

std::vector<int> tie_bodies(const Model& model, JointTest ties, bool by_drivelines) {
  std::vector<int> heads(model.bodies.size());
  std::iota(heads.begin(), heads.end(), 0);
  const auto tie = [&](int a, int b) {
    if (node_of(model, a) == world_body || node_of(model, b) == world_body) return;
    const auto [low, high] = std::minmax({heads[a], heads[b]});
    std::ranges::replace(heads, high, low);
  };
  for (int index = 0; index < std::ssize(model.joints); ++index) {
    const Joint& joint = model.joints[index];
    if (ties(joint)) tie(joint.parent, joint.child);
    if (joint.follows) tie(moved_by(model, index), moved_by(model, joint.follows->joint));
  }
  for (const Driveline& driveline :
       std::span(model.drivelines).first(by_drivelines ? model.drivelines.size() : 0)) {
    for (const int joint : driveline.joints) {
      tie(moved_by(model, joint), moved_by(model, driveline.joints.front()));
    }
  }
  return heads;
}

Forest::Forest(const Model& model, JointTest is_barred)
    : inboard_joint(model.bodies.size(), no_joint),
      inboard_body(model.bodies.size(), world_body),
      depth(model.bodies.size(), unreached) {
  Forester(model, is_barred, *this).grow_all();
}

Topology::Topology(const Model& model)
    : Forest(model, [](const Joint& /*joint*/) { return false; }), linkage_of(model.joints.size()) {
  // Each joint points to an earlier one of its linkage, and the first to itself.
  std::vector<int> earlier(model.joints.size());
  std::iota(earlier.begin(), earlier.end(), 0);
  const auto first_of = [&](int joint) {
    while (earlier[joint] != joint) joint = earlier[joint] = earlier[earlier[joint]];
    return joint;
  };
  const auto unite = [&](int one, int other) {
    const auto [low, high] = std::minmax({first_of(one), first_of(other)});
    earlier[high] = low;
  };
  for (int index = 0; index < std::ssize(model.joints); ++index) {
    for (const Passage& passage : loop_closed_by(model, index)) unite(index, passage.joint);
    if (const auto& gear = model.joints[index].follows) unite(index, gear->joint);
  }
  for (int index = 0; index < std::ssize(model.joints); ++index) {
    const int first = first_of(index);
    linkage_of[index] = first == index ? static_cast<int>(linkages.size()) : linkage_of[first];
    if (first == index) linkages.emplace_back();
    linkages[linkage_of[index]].push_back(index);
  }
}

std::vector<Passage> Topology::loop_closed_by(const Model& model, int joint) const {
  // The loop goes on from the child down its tree, and then up the tree to the parent.
  int ahead = node_of(model, model.joints[joint].child);
  int behind = node_of(model, model.joints[joint].parent);
  for (const int body : {ahead, behind}) {
    if (body != world_body && inboard_joint[body] == joint) return {};
  }
  const auto depth_of = [&](int body) { return body == world_body ? 0 : depth[body]; };
  std::vector<Passage> loop{{joint, 1}};
  while (ahead != behind) {
    const bool descends = depth_of(ahead) >= depth_of(behind);
    int& body = descends ? ahead : behind;
    const bool is_child = model.joints[inboard_joint[body]].child == body;
    loop.push_back({inboard_joint[body], is_child == descends ? -1 : 1});
    body = inboard_body[body];
  }
  return loop;
}

}  // namespace berm
