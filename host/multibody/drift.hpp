// What a step adds to a joint's error because its bodies turn, beyond what its rows' speeds say.
//
// Each drift is half a step times the error's second derivative at constant velocities.
#pragma once

#include <algorithm>

#include "host/multibody/problem.hpp"

namespace berm::multibody {

/// The part of the drift that a locked row takes off in advance. The estimate is a step old, so
/// with more than this, a joint's gap would run ahead of its load and a swinging body would gain
/// energy. It follows from SPOOK's damping time of two steps.
inline constexpr double foreseen_share = 0.64;

class Drift {
 public:
  Drift(const Mover& child, const Mover& parent, double step) : child_(child), parent_(parent) {
    // The estimate grows with the square of the spin, and would feed a body that whirls.
    constexpr double widest_turn = 1;  // rad in a step, at which it has faded away.
    const double turns = step * step / (widest_turn * widest_turn) *
                         std::max(spin(child).squaredNorm(), spin(parent).squaredNorm());
    weight_ = std::max(1 - turns, 0.0) * step / 2;
  }

  /// Its drifts are the second derivatives themselves.
  Drift(const Mover& child, const Mover& parent) : child_(child), parent_(parent), weight_(1) {}

  /// Of a point of the child, as the parent sees it.
  [[nodiscard]] Vector3 of_point(const Vector3& point) const {
    const Vector3 sliding = velocity(child_, point) - velocity(parent_, point);
    return weight_ * (centripetal(child_, point) - centripetal(parent_, point) -
                      2 * spin(parent_).cross(sliding));
  }

  /// Of the child's rotation, as the parent sees it.
  [[nodiscard]] Vector3 of_rotation() const { return weight_ * spin(child_).cross(spin(parent_)); }

  /// Of the distance between a point of the parent and a point of the child.
  [[nodiscard]] double of_distance(const Vector3& base, const Vector3& tip) const {
    const double length = (tip - base).norm();
    if (length == 0) return 0;
    const Vector3 along = (tip - base) / length;
    const Vector3 swing = along.cross(velocity(child_, tip) - velocity(parent_, base));
    return weight_ * (along.dot(centripetal(child_, tip) - centripetal(parent_, base)) +
                      swing.squaredNorm() / length);
  }

 private:
  static Vector3 spin(const Mover& mover) { return mover.velocity.tail<3>(); }
  static Vector3 velocity(const Mover& mover, const Vector3& point) {
    return mover.velocity.head<3>() + spin(mover).cross(point - mover.centre);
  }
  static Vector3 centripetal(const Mover& mover, const Vector3& point) {
    return spin(mover).cross(spin(mover).cross(point - mover.centre));
  }

  const Mover& child_;
  const Mover& parent_;
  double weight_;
};

}  // namespace berm::multibody
