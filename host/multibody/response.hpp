// How the machines, as last predicted, would answer further impulses from outside.
#pragma once

#include <span>
#include <vector>

#include "host/multibody/bodies.hpp"
#include "host/multibody/mover_factor.hpp"
#include "host/multibody/multibody.hpp"
#include "host/multibody/reduced_factor.hpp"

namespace berm::multibody {

/// One way to push: a force and a torque about the centre of `body`, and the opposite on `other`.
struct Handle {
  int body = 0;
  Vector6 direction = Vector6::Zero();
  int other = world_body;
};

/// A motor or a stop.
struct BoundedRow {
  Bound bound = Bound::inside;
  double slack = 0;
  double impulse = 0;
  double low = 0;
  double high = 0;
};

/// Whether the closed contacts within a machine, such as a chain's on its wheels, count as joints.
enum class Chains : std::uint8_t { hang, hold };

/// Joints and gears hold. Other contacts, clutches and brakes keep their predicted impulses, which
/// can only make a machine seem easier to move than it is. It keeps only scratch.
class Responder {
 public:
  /// The most bounded rows that a joint has.
  static constexpr int rows_per_joint = 3;

  /// After `Multibody::predict`. Good until the machines are next changed. `ballasts` is empty, or
  /// has a mass for each body to carry.
  void factor(const Multibody& machines, std::span<const Lump> ballasts = {},
              Chains chains = Chains::hang);

  /// The speeds at the handles, and then the slacks of the joints' bounded rows, from a unit of
  /// impulse at each. Those rows are put in `rows`.
  Eigen::MatrixXd mobility(std::span<const Handle> handles, std::span<const int> joints,
                           std::vector<BoundedRow>& rows);

 private:
  void weigh_ballasts(std::span<const Lump> ballasts);
  void keep_locks(Chains chains);

  const Stepper* stepper_ = nullptr;
  std::vector<int> joint_blocks_;
  std::vector<Matrix6> ballasts_;  ///< For each mover.
  Problem locks_;                  ///< The rows that hold.
  Equations equations_;
  MoverFactor factor_{{}};
  bool is_reduced_ = false;
  ReducedFactor reduced_;
};

}  // namespace berm::multibody
