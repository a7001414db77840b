// Trees of bodies in joint coordinates: their poses, velocities and mass matrix.
#pragma once

#include <span>
#include <vector>

#include "host/model/topology.hpp"
#include "host/multibody/bodies.hpp"
#include "host/multibody/joints.hpp"

namespace berm::multibody {

/// A hinge or a prismatic joint has one coordinate, and a ball three. A free root has six: its
/// centre's, and then its turns. A body that no force moves is a base.
///
/// Twists and wrenches are in the world's axes, about one point near the bodies. So those of a
/// chain simply add up.
class JointTree {
 public:
  /// Each of `bodies` comes after its inboard body. The model must outlive this.
  JointTree(const Model& model, const Forest& forest, std::span<const int> bodies);

  struct Coordinate {
    bool slides = false;
    Dependence role = Dependence::any;
    bool is_driven = false;
  };
  [[nodiscard]] std::span<const Coordinate> coordinates() const { return coordinates_; }
  [[nodiscard]] int size() const { return static_cast<int>(coordinates_.size()); }
  [[nodiscard]] bool has(int body) const {
    return body >= 0 && body < std::ssize(link_of_) && link_of_[body] != no_link;
  }

  /// Takes the coordinates from the bodies and joints, and returns their rates.
  Eigen::VectorXd read(std::span<BodyState> bodies, std::span<JointState> joints);
  /// Changes them, and moves the bodies to suit that and their bases.
  void move(const Eigen::VectorXd& change, std::span<BodyState> bodies,
            std::span<JointState> joints);
  void set_velocities(const Eigen::VectorXd& rates, std::span<BodyState> bodies) const;

  /// Finds the bodies' accelerations, with these changes of the rates and none of a base's
  /// velocity.
  void accelerate(const Eigen::VectorXd& changes, std::span<const BodyState> bodies);
  /// Of a point of a body, and of its spin.
  [[nodiscard]] Vector6 acceleration(int body, const Vector3& point) const;

  /// Adds what a force and a torque about `centre` do to each coordinate.
  void add_push(int body, const Vector3& centre, const Vector6& push,
                Eigen::Ref<Eigen::VectorXd> efforts) const;
  /// `lumps` has one for each body of the model.
  [[nodiscard]] Eigen::MatrixXd mass_matrix(std::span<const Lump> lumps) const;

 private:
  static constexpr int no_link = -1;

  struct Link {
    int body = 0;
    int inboard_body = world_body;
    int inboard = no_link;
    int joint = no_joint;
    double sign = 1;  ///< Negative where the tree goes from the joint's child to its parent.
    int first = 0;    ///< Of its coordinates.
    int count = 0;
    double travel = 0;                         ///< Of a hinge or a prismatic joint.
    Quaternion turn = Quaternion::Identity();  ///< Of a ball, as at the start.
    Vector6 twist = Vector6::Zero();
    Vector6 change = Vector6::Zero();  ///< Of that, in a second.
  };

  /// What has carried a body from where it started.
  [[nodiscard]] Pose shift_of(int body, std::span<const BodyState> bodies) const;
  [[nodiscard]] Vector6 twist_of(int body, std::span<const BodyState> bodies) const;
  void place_link(Link& link, std::span<BodyState> bodies, std::span<JointState> joints);
  [[nodiscard]] auto axes_of(const Link& link) const {
    return axes_.middleCols(link.first, link.count);
  }

  const Model* model_;
  std::vector<Link> links_;
  std::vector<int> link_of_;  ///< For each body.
  std::vector<Coordinate> coordinates_;
  Vector3 origin_ = Vector3::Zero();
  Eigen::Matrix<double, 6, Eigen::Dynamic>
      axes_;  ///< The twist for a unit rate of each coordinate.
};

}  // namespace berm::multibody
