// The commands that a program holds on motors and drivelines, in place of the scene's schedules.
#pragma once

#include <optional>
#include <vector>

#include "host/model/model.hpp"

namespace berm {

struct MotorCommand {
  MotorMode mode = MotorMode::speed;
  double value = 0;  ///< A position counts from the start.
};

struct DrivelineCommand {
  double throttle = 0;
  double brake = 0;
  double gear = 0;
};

struct DrivelineControls {
  std::optional<double> throttle;
  std::optional<double> brake;
  std::optional<double> gear;
};

/// Where there is none, the schedule rules.
struct Controls {
  std::vector<std::optional<MotorCommand>> motors;  ///< For each joint.
  std::vector<DrivelineControls> drivelines;
};

}  // namespace berm
