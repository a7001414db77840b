// How joints tie a model's bodies into trees, and which joints close loops in them.
#pragma once

#include <vector>

#include "host/model/model.hpp"

namespace berm {

inline constexpr int no_joint = -1;

/// A joint on the way round a loop. The sign is +1 from its parent to its child.
struct Passage {
  int joint = 0;
  int sign = 1;
};

using JointTest = bool (*)(const Joint&);

/// Bodies that no force moves count as the world.
struct Forest {
  /// No tree takes in a joint that `is_barred`.
  Forest(const Model& model, JointTest is_barred);

  /// For each body, the next joint and body towards the root of its tree; a root has `no_joint`.
  std::vector<int> inboard_joint;
  std::vector<int> inboard_body;
  std::vector<int> depth;     ///< For each body, the joints between it and its root.
  std::vector<int> outwards;  ///< The dynamic bodies, each after its inboard body.
};

struct Topology : Forest {
  explicit Topology(const Model& model);

  /// The loop that a joint closes, itself included; empty if the joint is part of a tree.
  [[nodiscard]] std::vector<Passage> loop_closed_by(const Model& model, int joint) const;

  /// The joints, in rising sets that loops and gears make depend on each other. A joint on no loop
  /// and with no gear is a linkage of its own.
  std::vector<std::vector<int>> linkages;
  std::vector<int> linkage_of;  ///< For each joint.
};

/// For each body, the first of the dynamic ones that it is tied to: by joints for which `ties`
/// holds, by gears, and perhaps by drivelines.
std::vector<int> tie_bodies(const Model& model, JointTest ties, bool by_drivelines);

/// The child, or the parent if no force moves that.
int moved_by(const Model& model, int joint);

/// In joint coordinates.
inline bool is_in_no_tree(const Joint& joint) {
  return joint.type == JointType::cylinder || joint.cut;
}

/// A cylinder that nothing lets slide.
inline bool is_rod(const Joint& joint) {
  return joint.type == JointType::cylinder && !joint.motor && !joint.range && !joint.spring;
}

/// Whether the joint has one position, which a motor or a range may act on.
inline bool has_coordinate(const Joint& joint) {
  return joint.type != JointType::ball && joint.type != JointType::lock && !is_rod(joint);
}

/// Whether no load can stall the motor.
inline bool never_stalls(const Motor& motor) {
  return motor.mode != MotorMode::effort && motor.max_effort == unlimited &&
         motor.max_reverse_effort == unlimited && motor.max_power == unlimited;
}

}  // namespace berm
