#include "host/multibody/spring.hpp"

#include <algorithm>
#include <cmath>

#include "host/multibody/motor.hpp"

namespace berm::multibody {
namespace {

/// Straight from each setpoint to the next, and level before the first and after the last.
double ramped(std::span<const Setpoint> ramp, double time) {
  const auto next = std::ranges::upper_bound(ramp, time, {}, &Setpoint::time);
  if (next == ramp.begin()) return next->value;
  const Setpoint& last = *(next - 1);
  if (next == ramp.end()) return last.value;
  return std::lerp(last.value, next->value, (time - last.time) / (next->time - last.time));
}

}  // namespace

// The spring is taken at the mean of the last, this and the next position, weighted 1, 2, 1. That
// is stable at any stiffness, and takes no energy. But a spring that is too quick for the step
// would then swing ever wider than it was pulled, so for that the weight goes over to the next
// position.
void pose_spring(const Spring& spring, const JointReading& reading, double start, double time,
                 double step, double mobility, Row& row) {
  const double stiffness = scheduled(spring.stiffness, time, step);
  const double rest = spring.rest.empty() ? 0 : ramped(spring.rest, time) - start;
  const double quickness = std::pow(stiffness * step * step * mobility, 2);
  const double lag = step / 4 / (1 + quickness);
  const double lead = step - 3 * lag;
  const double effort = scheduled(spring.effort, time, step) -
                        stiffness * (reading.position - rest - lag * reading.velocity);
  const double drag = stiffness * lead + scheduled(spring.damping, time, step);
  if (drag == 0) {
    row.low = row.high = step * effort;
    return;
  }
  row.target = effort / drag;
  row.compliance = 1 / (step * drag);
}

}  // namespace berm::multibody
