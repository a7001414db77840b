#include "host/multibody/multibody.hpp"

#include <algorithm>
#include <vector>

#include "host/multibody/stepper.hpp"
#include "host/multibody/transfers.hpp"
#include "host/multibody/yielding_ground.hpp"

namespace berm {

using namespace multibody;

Multibody::Multibody(const Model& model, int max_aggregates, int max_soil_contacts)
    : stepper_(std::make_unique<Stepper>(model, max_aggregates, max_soil_contacts)) {}
Multibody::Multibody(Multibody&&) noexcept = default;
Multibody& Multibody::operator=(Multibody&&) noexcept = default;
Multibody::~Multibody() = default;

Controls& Multibody::controls() { return stepper_->controls; }

bool Multibody::controls_are_finite() const {
  const Controls& controls = stepper_->controls;
  return std::ranges::all_of(controls.motors,
                             [](const std::optional<MotorCommand>& command) {
                               return !command || std::isfinite(command->value);
                             }) &&
         std::ranges::all_of(controls.drivelines, [](const DrivelineControls& held) {
           return std::isfinite(held.throttle.value_or(0)) &&
                  std::isfinite(held.brake.value_or(0)) && std::isfinite(held.gear.value_or(0));
         });
}

void Multibody::begin_step(double time, const Ground& ground) {
  Stepper& stepper = *stepper_;
  stepper.time = time;
  stepper.read_commands();
  stepper.starts = stepper.memory.bodies;
  stepper.problem.movers.resize(mover_of(stepper.body_count()));
  stepper.aggregates.clear();
  stepper.soil_contacts.clear();
  std::fill(stepper.loads.begin(), stepper.loads.end(), Lump{});
  const double now = stepper.model.simulation.joint_coordinates ? stepper.go_to_midpoint() : time;
  for (int index = 0; index < stepper.body_count(); ++index) {
    const Body& body = stepper.model.bodies[index];
    if (body.path.empty()) continue;
    aim(body, pose_on_path(body, now + stepper.step), stepper.step, stepper.memory.bodies[index]);
  }
  std::fill(stepper.pushes.begin(), stepper.pushes.end(), Wrench{});
  stepper.rigid_contacts.clear();
  if (!stepper.memory.finite()) return;  // The ground must not be asked about NaN.
  stepper.collision.find(stepper.memory.bodies, ground, stepper.step, stepper.rigid_contacts);
  yield_to_tools(stepper.model, ground, stepper.rigid_contacts);
}

int Multibody::add_aggregate(double inertial_mass, double weight_mass, const Vector3& velocity) {
  std::vector<Mover>& movers = stepper_->problem.movers;
  const int index = static_cast<int>(movers.size()) - mover_of(0);
  Mover& mover = movers.emplace_back();
  mover.inverse_mass = 1 / inertial_mass;
  mover.velocity.head<3>() = velocity;
  stepper_->aggregates.push_back({weight_mass, mover_of(index)});
  return index;
}

void Multibody::add_load(int body, double mass, const Vector3& centre, const Matrix3& inertia) {
  stepper_->loads[body] = {mass, centre, inertia};
}

void Multibody::add_force(int body, const Vector3& force, const Vector3& torque) {
  stepper_->pushes[body].force += force;
  stepper_->pushes[body].torque += torque;
}

int Multibody::add_contact(const SoilContact& contact) {
  stepper_->soil_contacts.push_back({contact});
  return static_cast<int>(stepper_->soil_contacts.size()) - 1;
}

void Multibody::solve() {
  stepper_->pose();
  stepper_->solve_with_pushes();
  stepper_->read_solution();
}

void Multibody::predict(Care care) {
  Stepper& stepper = *stepper_;
  stepper.pose();
  stepper.posed = stepper.problem;
  stepper.solve_with_pushes(care);
  stepper.read_velocities();
  std::ranges::fill(stepper.pushes, Wrench{});
}

void Multibody::correct() {
  Stepper& stepper = *stepper_;
  stepper.problem = stepper.posed;
  stepper.solve_with_pushes();
  stepper.read_solution();
}

void Multibody::integrate() {
  Stepper& stepper = *stepper_;
  if (stepper.model.simulation.joint_coordinates) return stepper.go_from_midpoint();
  for (int index = 0; index < stepper.body_count(); ++index) {
    const Body& body = stepper.model.bodies[index];
    BodyState& state = stepper.memory.bodies[index];
    if (!body.path.empty()) {
      place(body, pose_on_path(body, stepper.time + stepper.step), state);
    } else if (!body.fixed) {
      advance(body, stepper.problem.movers[mover_of(index)], stepper.step, state);
    }
  }
  stepper.measure_joints(stepper.step);
}

const BodyState& Multibody::body(int index) const { return stepper_->memory.bodies[index]; }

const BodyState& Multibody::body_before(int index) const { return stepper_->starts[index]; }

MotorCommand Multibody::command(int joint) const { return stepper_->commands[joint]; }

JointReading Multibody::joint(int index) const { return stepper_->memory.joints[index].reading; }

DrivelineReading Multibody::driveline(int index) const {
  return stepper_->memory.drivelines[index].reading;
}

DrivelineCommand Multibody::driveline_command(int index) const {
  return stepper_->driveline_commands[index];
}

std::span<const GroundLoad> Multibody::ground_loads() const { return stepper_->ground_loads; }

Vector3 Multibody::aggregate_velocity(int aggregate) const {
  return stepper_->problem.movers[mover_of(aggregate)].velocity.head<3>();
}

Vector3 Multibody::contact_force(int contact) const {
  return stepper_->soil_contacts[contact].force;
}

Wrench Multibody::soil_wrench(int body) const { return stepper_->wrenches[body]; }

SolveReport Multibody::last_solve() const { return stepper_->report; }

bool Multibody::loops_closed() const { return stepper_->loops_closed; }

double Multibody::joint_error(int index) const {
  const Stepper& stepper = *stepper_;
  Problem rows;
  rows.movers.resize(mover_of(stepper.body_count()));
  std::vector<Closure> closures;
  stepper.couplings[index].add_locked_rows(
      {.bodies = stepper.memory.bodies, .velocities = {}, .exact = true, .closures = &closures},
      rows);
  double error = 0;
  for (const Closure& closure : closures) error = std::hypot(error, closure.error);
  return error;
}

bool Multibody::finite() const { return stepper_->forces_finite && stepper_->memory.finite(); }

std::uint64_t Multibody::hash() const {
  Archive archive;
  stepper_->memory.transfer(archive);
  return archive.hash();
}

void Multibody::transfer(Archive& archive) {
  Stepper& stepper = *stepper_;
  archive(stepper.memory, stepper.forces_finite);
  archive.fixed(stepper.controls.motors);
  archive.fixed(stepper.controls.drivelines);
  // Only readings need these.
  archive.fixed(stepper.commands);
  archive.fixed(stepper.driveline_commands);
  archive.fixed(stepper.starts);
  archive.fixed(stepper.wrenches);
}

}  // namespace berm
