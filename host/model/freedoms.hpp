// The motions that a linkage's loops and gears leave free, to first order, in the starting pose.
#pragma once

#include <map>
#include <vector>

#include "host/model/topology.hpp"

namespace berm {

/// A motion is a list of the rates of the linkage's joints, with lengths in units of its size.
class Freedoms {
 public:
  /// A misalignment of this many radians resists with about 1 kN m through the joints' compliance.
  /// Less, such as that of writing 1.5708 for a right angle, does not bind a loop.
  static constexpr double tolerance = 3e-4;

  Freedoms(const Model& model, const Topology& topology, int linkage);

  /// How much each of the free motions moves a joint that has a coordinate: its rate, projected
  /// onto them. Shorter than `tolerance` if the joint cannot move.
  [[nodiscard]] Eigen::VectorXd mobility(int joint) const;

  /// How far from repeating the others the loops' rows were that were taken to, rad.
  [[nodiscard]] double misalignment() const { return misalignment_; }

  /// Takes away the freedom that moves the joint.
  void hold(int joint);

 private:
  /// Each is the spin, and the velocity at the linkage's middle. The coordinate's comes first.
  using Twists = std::vector<Eigen::Matrix<double, 6, 1>>;

  [[nodiscard]] Twists twists_of(const Joint& joint) const;
  void forbid(std::vector<Eigen::VectorXd> rows);

  Vector3 middle_ = Vector3::Zero();
  double size_ = 0;
  std::map<int, int> columns_;  ///< Of each joint's first rate.
  int rates_ = 0;
  double misalignment_ = 0;
  std::vector<Eigen::VectorXd> forbidden_;  ///< Orthonormal.
};

}  // namespace berm
