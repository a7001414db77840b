#include "host/sensors/imu.hpp"

#include <limits>

namespace berm {
namespace {

// A step changes the velocities at the poses that it starts from, so the mount is taken there too.
// At the new pose, the centripetal part would lag by the angle turned.
Vector3 specific_force(const BodyState& before, const BodyState& now, const Pose& mount,
                       const Stepping& stepping) {
  const double rate = stepping.steps_per_second;
  const Vector3 arm = before.pose.position + before.pose.rotation * mount.position - before.centre;
  const Vector3 spin = (before.angular_velocity + now.angular_velocity) / 2;
  const Vector3 spin_rate = (now.angular_velocity - before.angular_velocity) * rate;
  const Vector3 acceleration =
      (now.velocity - before.velocity) * rate + spin_rate.cross(arm) + spin.cross(spin.cross(arm));
  return (before.pose.rotation * mount.rotation).conjugate() * (acceleration - stepping.gravity);
}

}  // namespace

Vector3 measure_imu(const Batch& batch, int world, const Sensor& sensor, Reading reading) {
  if (batch.fault_code(world) != FaultCode::no_fault) {
    return Vector3::Constant(std::numeric_limits<double>::quiet_NaN());
  }
  const BodyState now = sensor.body == world_body ? BodyState{} : batch.motion(world, sensor.body);
  if (reading == Reading::angular_velocity) {
    return (now.pose.rotation * sensor.pose.rotation).conjugate() * now.angular_velocity;
  }
  const bool has_moved = sensor.body != world_body && batch.steps(world) > 0;
  return specific_force(has_moved ? batch.motion_before(world, sensor.body) : now, now, sensor.pose,
                        batch.model(world).simulation);
}

}  // namespace berm
