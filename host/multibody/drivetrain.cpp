#include "host/multibody/drivetrain.hpp"

#include <algorithm>
#include <cmath>

#include "host/multibody/spook.hpp"
#include "host/multibody/transmission.hpp"

namespace berm::multibody {
namespace {

constexpr double least_gear_time = 1;   // s, in which the machine settles before another shift.
constexpr double clutch_reserve = 1.5;  // Its capacity over the engine's peak torque.
constexpr int rotor_axis = 5;           // The engine's place in its mover's velocity.

Row& add_friction_row(double limit, Bound guess, double step, Problem& problem) {
  Row& row = problem.add_open_row();
  row.compliance = rigid_fluidity / step;
  row.high = limit * step;
  row.low = -row.high;
  row.bound = guess;
  return row;
}

}  // namespace

Drivetrain::Drivetrain(const Driveline& driveline)
    : driveline_(&driveline),
      powertrain_(driveline.powertrain.get()),
      brakes_(powertrain_->shafts.size()),
      rates_(driveline.joints.size()),
      friction_rows_(powertrain_->shafts.size()) {}

void Drivetrain::add_room(const Driveline& driveline, Capacity& capacity) {
  const int rows = 2 + static_cast<int>(driveline.powertrain->shafts.size());
  const int joints = static_cast<int>(driveline.joints.size());
  capacity.movers += 1;
  capacity.blocks += rows;
  capacity.rows += rows;
  // The coupling and each of the differentials may reach both bodies of every joint.
  capacity.terms += joints * 2 * joints;
}

DrivelineState Drivetrain::first_state() const {
  return {.reading = {.engine_speed = powertrain_->engine.idle_speed},
          .shafts = std::vector<ShaftState>(powertrain_->shafts.size())};
}

DrivelineCommand Drivetrain::read_commands(double time, double step,
                                           const DrivelineControls& held) {
  const Powertrain& train = *powertrain_;
  throttle_ = std::clamp(held.throttle.value_or(scheduled(train.throttle, time, step)), 0.0, 1.0);
  selected_gear_ = static_cast<int>(
      std::clamp<double>(std::round(held.gear.value_or(scheduled(train.gear, time, step))),
                         -std::ssize(train.reverse), std::ssize(train.forward)));
  const double brake =
      std::clamp(held.brake.value_or(scheduled(train.brake, time, step)), 0.0, 1.0);
  for (int index = 0; index < std::ssize(brakes_); ++index) {
    brakes_[index] = std::max(brake, scheduled(powertrain_->shafts[index].brake, time, step));
  }
  return {throttle_, brake, static_cast<double>(selected_gear_)};
}

void Drivetrain::shift(double step, DrivelineState& state) const {
  int gear = allowed_gear(*powertrain_, state.reading.gear, selected_gear_);
  if (gear == state.reading.gear && state.gear_time >= least_gear_time) {
    gear = best_gear(*powertrain_, gear, selected_gear_, throttle_, state.reading.output_speed);
  }
  state.gear_time = gear == state.reading.gear ? state.gear_time + step : 0;
  state.reading.gear = gear;
}

void Drivetrain::add_rows(const Instant& now, std::span<const Coupling> couplings,
                          const DrivelineState& state, Problem& problem) {
  for (int place = 0; place < std::ssize(rates_); ++place) {
    rates_[place] = couplings[driveline_->joints[place]].rate(now, problem);
  }
  add_engine(now.step, state, problem);
  add_coupling(now.step, state, problem);
  for (int index = 0; index < std::ssize(state.shafts); ++index) {
    add_friction(index, now.step, state.shafts[index], problem);
  }
}

// The governor holds the set speed with whatever torque lies between drag and full load.
void Drivetrain::add_engine(double step, const DrivelineState& state, Problem& problem) {
  const Engine& engine = powertrain_->engine;
  const double speed = state.reading.engine_speed;
  rotor_ = static_cast<int>(problem.movers.size());
  problem.movers.push_back({1 / engine.inertia, Matrix3::Identity() / engine.inertia,
                            Vector3::Zero(), speed * Vector6::Unit(rotor_axis)});
  engine_row_ = static_cast<int>(problem.rows.size());
  Row& row = add_friction_row(full_load_torque(engine, speed), state.governor, step, problem);
  row.low = -engine.drag * std::max(speed, 0.0) / engine.governed_speed * step;
  row.target = set_speed(engine, throttle_);
  problem.extend_row(rotor_, Vector6::Unit(rotor_axis));
}

// Its impulse is that which the engine gives up.
void Drivetrain::add_coupling(double step, const DrivelineState& state, Problem& problem) {
  const Engine& engine = powertrain_->engine;
  const double speed = state.reading.engine_speed;
  multiplication_ = gear_ratio(*powertrain_, state.reading.gear);
  Row& row = add_friction_row(0, state.clutch, step, problem);
  if (multiplication_ != 0 && powertrain_->converter) {
    const FluidCoupling fluid =
        coupling_at(*powertrain_->converter, speed, multiplication_ * state.reading.output_speed);
    multiplication_ *= fluid.ratio;
    if (fluid.viscosity > 0) row = {.compliance = 1 / (fluid.viscosity * step)};
  } else if (multiplication_ != 0) {
    const double capacity = clutch_reserve * peak_torque(engine) * step;
    const double to_spare =
        full_load_torque(engine, speed) * step + engine.inertia * (speed - engine.idle_speed);
    row.low = -capacity;
    row.high = std::clamp(to_spare, 0.0, capacity);
  }
  problem.extend_row(rotor_, -Vector6::Unit(rotor_axis));
  extend_row(0, multiplication_, problem);
}

void Drivetrain::add_friction(int index, double step, const ShaftState& state, Problem& problem) {
  const Shaft& shaft = powertrain_->shafts[index];
  const double limit =
      shaft.joint ? brakes_[index] * shaft.brake_torque
                  : (shaft.preload + shaft.locking * std::abs(shaft.ratio * state.torque)) / 2;
  friction_rows_[index] = limit > 0 ? static_cast<int>(problem.rows.size()) : no_row;
  if (friction_rows_[index] == no_row) return;
  add_friction_row(limit, state.friction, step, problem);
  if (shaft.joint) {
    rates_[*shaft.joint].extend_row(1, problem);
  } else {
    extend_row(shaft.outputs[0], 1, problem);
    extend_row(shaft.outputs[1], -1, problem);
  }
}

void Drivetrain::extend_row(int index, double factor, Problem& problem) const {
  const Shaft& shaft = powertrain_->shafts[index];
  if (shaft.joint) {
    rates_[*shaft.joint].extend_row(factor * shaft.ratio, problem);
    return;
  }
  extend_row(shaft.outputs[0], factor * shaft.ratio * shaft.share, problem);
  extend_row(shaft.outputs[1], factor * shaft.ratio * (1 - shaft.share), problem);
}

double Drivetrain::speed(std::span<const JointState> joints, int shaft) const {
  const Shaft& own = powertrain_->shafts[shaft];
  if (own.joint) return own.ratio * joints[driveline_->joints[*own.joint]].reading.velocity;
  return own.ratio * (own.share * speed(joints, own.outputs[0]) +
                      (1 - own.share) * speed(joints, own.outputs[1]));
}

void Drivetrain::read(const Problem& problem, double step, DrivelineState& state,
                      std::span<JointState> joints) const {
  const Row& engine = problem.rows[engine_row_];
  const Row& coupling = problem.rows[engine_row_ + 1];
  state.governor = engine.bound;
  state.clutch = coupling.bound;
  state.reading.engine_speed = problem.movers[rotor_].velocity[rotor_axis];
  state.reading.engine_torque = engine.impulse / step;
  state.reading.output_torque = multiplication_ * coupling.impulse / step;

  state.shafts[0].torque = state.reading.output_torque;
  for (int index = 0; index < std::ssize(state.shafts); ++index) {
    const Shaft& shaft = powertrain_->shafts[index];
    const int row = friction_rows_[index];
    const double friction = row == no_row ? 0 : problem.rows[row].impulse / step;
    state.shafts[index].friction = row == no_row ? Bound::inside : problem.rows[row].bound;
    const double torque = shaft.ratio * state.shafts[index].torque;
    if (shaft.joint) {
      joints[driveline_->joints[*shaft.joint]].reading.effort += torque + friction;
    } else {
      state.shafts[shaft.outputs[0]].torque = shaft.share * torque + friction;
      state.shafts[shaft.outputs[1]].torque = (1 - shaft.share) * torque - friction;
    }
  }
}

}  // namespace berm::multibody
