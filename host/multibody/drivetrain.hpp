// The rows of a driveline: its engine, converter or clutch, differentials and brakes.
#pragma once

#include <span>
#include <vector>

#include "host/model/powertrain.hpp"
#include "host/multibody/controls.hpp"
#include "host/multibody/joints.hpp"

namespace berm::multibody {

struct ShaftState {
  double torque = 0;               ///< N m, that it took in during the last step.
  Bound friction = Bound::inside;  ///< Of its brake, or of its differential's lock.
};

/// What a driveline keeps from step to step.
struct DrivelineState {
  DrivelineReading reading;
  double gear_time = 0;  ///< s since the last shift.
  Bound governor = Bound::inside;
  Bound clutch = Bound::inside;
  std::vector<ShaftState> shafts;
};

/// One driveline of the model. Its engine is a mover, and its gears and shafts have no mass: they
/// are the weights of rows on the joints' speeds. It holds only this step's scratch.
class Drivetrain {
 public:
  explicit Drivetrain(const Driveline& driveline);

  /// Adds what a driveline may need.
  static void add_room(const Driveline& driveline, Capacity& capacity);

  /// Idling in neutral.
  [[nodiscard]] DrivelineState first_state() const;

  DrivelineCommand read_commands(double time, double step, const DrivelineControls& held);
  void shift(double step, DrivelineState& state) const;

  /// Adds a mover and several blocks to the problem.
  void add_rows(const Instant& now, std::span<const Coupling> couplings,
                const DrivelineState& state, Problem& problem);

  /// Takes the torques and active set from the solved problem, and adds to the joints' efforts.
  void read(const Problem& problem, double step, DrivelineState& state,
            std::span<JointState> joints) const;

  /// Of a shaft, by default the gearbox's output.
  [[nodiscard]] double speed(std::span<const JointState> joints, int shaft = 0) const;

 private:
  static constexpr int no_row = -1;

  void add_engine(double step, const DrivelineState& state, Problem& problem);
  void add_coupling(double step, const DrivelineState& state, Problem& problem);
  void add_friction(int index, double step, const ShaftState& state, Problem& problem);
  /// Adds a multiple of a shaft's speed to the last open row.
  void extend_row(int index, double factor, Problem& problem) const;

  const Driveline* driveline_;
  const Powertrain* powertrain_;

  double throttle_ = 0;
  int selected_gear_ = 0;
  std::vector<double> brakes_;  ///< For each shaft, from 0 to 1.

  std::vector<Rate> rates_;         ///< For each of the driveline's joints.
  int rotor_ = 0;                   ///< The engine's mover.
  int engine_row_ = 0;              ///< The coupling's row comes next.
  double multiplication_ = 0;       ///< The output's torque for each unit in the coupling's row.
  std::vector<int> friction_rows_;  ///< For each shaft.
};

}  // namespace berm::multibody
