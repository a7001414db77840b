#include "host/model/freedoms.hpp"

#include <algorithm>
#include <utility>

namespace berm {
namespace {

using Twist = Eigen::Matrix<double, 6, 1>;

constexpr double least_size = 0.01;  // m, for joints that all lie at one point.

}  // namespace

Freedoms::Freedoms(const Model& model, const Topology& topology, int linkage) {
  const std::vector<int>& joints = topology.linkages[linkage];
  Eigen::AlignedBox3d bounds;
  for (const int index : joints) {
    const Joint& joint = model.joints[index];
    bounds.extend(joint.anchor);
    if (joint.type == JointType::cylinder) bounds.extend(joint.child_anchor);
  }
  middle_ = bounds.center();
  size_ = std::max(bounds.diagonal().norm() / 2, least_size);
  for (const int index : joints) {
    columns_[index] = rates_;
    rates_ += static_cast<int>(twists_of(model.joints[index]).size());
  }

  const auto unit = [&](int joint) {
    return model.joints[joint].type == JointType::hinge ? 1 : size_;
  };
  std::vector<Eigen::VectorXd> rows;
  for (const int index : joints) {
    if (const std::optional<Gear>& gear = model.joints[index].follows) {
      Eigen::VectorXd& row = rows.emplace_back(Eigen::VectorXd::Zero(rates_));
      row[columns_[index]] = unit(index);
      row[columns_[gear->joint]] = -gear->ratio * unit(gear->joint);
      row.normalize();
    }
    const std::vector<Passage> loop = topology.loop_closed_by(model, index);
    if (loop.empty()) continue;
    // The twists round a loop add up to nothing.
    const std::size_t first = rows.size();
    rows.resize(first + Twist::SizeAtCompileTime, Eigen::VectorXd::Zero(rates_));
    for (const Passage& passage : loop) {
      int column = columns_[passage.joint];
      for (const Twist& twist : twists_of(model.joints[passage.joint])) {
        for (int at = 0; at < twist.size(); ++at)
          rows[first + at][column] = passage.sign * twist[at];
        ++column;
      }
    }
  }
  forbid(std::move(rows));
}

Freedoms::Twists Freedoms::twists_of(const Joint& joint) const {
  Twists twists;
  const auto slide = [&](const Vector3& axis) { twists.emplace_back() << Vector3::Zero(), axis; };
  const auto turn = [&](const Vector3& point, const Vector3& axis) {
    twists.emplace_back() << axis, axis.cross(middle_ - point) / size_;
  };
  const auto swivel = [&](const Vector3& point) {
    for (int axis = 0; axis < 3; ++axis) turn(point, Vector3::Unit(axis));
  };
  if (joint.type == JointType::hinge) turn(joint.anchor, joint.axis);
  if (joint.type == JointType::prismatic) slide(joint.axis);
  if (joint.type == JointType::ball) swivel(joint.anchor);
  if (joint.type == JointType::cylinder) {
    const Vector3 along = (joint.child_anchor - joint.anchor).normalized();
    if (!is_rod(joint)) slide(along);
    turn(joint.anchor, along.unitOrthogonal());
    turn(joint.anchor, along.cross(along.unitOrthogonal()));
    swivel(joint.child_anchor);
  }
  return twists;
}

// Gram-Schmidt, longest row first, so that what is left of a redundant row stays small.
void Freedoms::forbid(std::vector<Eigen::VectorXd> rows) {
  while (!rows.empty()) {
    const auto longest = std::ranges::max_element(
        rows, {}, [](const Eigen::VectorXd& row) { return row.squaredNorm(); });
    if (longest->norm() < tolerance) {
      misalignment_ = longest->norm();
      return;
    }
    const Eigen::VectorXd& unit = forbidden_.emplace_back(longest->normalized());
    rows.erase(longest);
    for (Eigen::VectorXd& row : rows) row -= row.dot(unit) * unit;
  }
}

Eigen::VectorXd Freedoms::mobility(int joint) const {
  Eigen::VectorXd rate = Eigen::VectorXd::Unit(rates_, columns_.at(joint));
  for (const Eigen::VectorXd& unit : forbidden_) rate -= rate.dot(unit) * unit;
  return rate;
}

void Freedoms::hold(int joint) { forbid({mobility(joint)}); }

}  // namespace berm
