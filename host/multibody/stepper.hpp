// The stages of a step, and the storage that they share.
#pragma once

#include <vector>

#include "host/multibody/bodies.hpp"
#include "host/multibody/borrowed_solver.hpp"
#include "host/multibody/collision.hpp"
#include "host/multibody/inertia_gauge.hpp"
#include "host/multibody/joints.hpp"
#include "host/multibody/memory.hpp"
#include "host/multibody/reduced_machine.hpp"

namespace berm::multibody {

inline constexpr int no_block = -1;

struct Aggregate {
  double weight_mass = 0;
  int mover = 0;
};

struct SoilEntry {
  SoilContact contact;
  int block = no_block;
  Vector3 force = Vector3::Zero();
};

/// The problem's blocks are the rigid contacts, the joints that act, the gears, the drivelines, and
/// then the soil contacts. Its movers end with the engines.
struct Stepper {
  Stepper(const Model& source, int max_aggregates, int max_soil_contacts);

  void read_commands();
  /// All of the problem but the pushes.
  void pose();
  void set_movers();
  void run_motors();
  void add_rigid_contacts();
  void add_joints();
  void add_gears();
  void add_drivelines();
  void resolve_impacts();
  void add_soil_contacts();
  void apply_free_motion();
  void solve_with_pushes(Care care = Care::full);

  // With joint coordinates.
  /// Returns the time there.
  double go_to_midpoint();
  void pose_newtons_law();
  void pose_bias();
  void take_off_bias();
  void go_from_midpoint();
  void drift(double seconds, double until);

  void read_solution();
  void read_rigid_contacts();
  void read_joints();
  void read_drivelines();
  /// `seconds` is how long ago they were last measured, or zero if their velocities are exact.
  void measure_joints(double seconds);
  void read_soil_contacts();
  void read_velocities();
  void read_bodies();
  void add_ground_forces();
  void add_soil_force(int body, const Vector3& point, const Vector3& force);
  [[nodiscard]] int body_count() const { return static_cast<int>(memory.bodies.size()); }
  [[nodiscard]] Instant instant() const {
    return {step, memory.bodies, start_velocities, time, model.simulation.joint_coordinates};
  }

  const Model& model;
  double step;
  std::vector<Coupling> couplings;
  std::vector<Drivetrain> drivetrains;
  std::vector<ReducedMachine> reduced;
  std::vector<const ReducedMachine*> reduced_of;  ///< For each body; null for a loose one.
  Collision collision;
  Capacity capacity;
  BorrowedSolver solver;
  InertiaGauge gauge;
  Memory memory;
  Controls controls;

  // Rebuilt in every step.
  double time = 0;
  std::vector<MotorCommand> commands;  ///< For each joint's motor.
  std::vector<DrivelineCommand> driveline_commands;
  Problem problem;
  Problem posed;  ///< Kept from a prediction for its correction.
  SolveReport report;
  bool forces_finite = true;
  bool loops_closed = true;
  std::vector<BodyState> starts;          ///< With the last step's velocities.
  std::vector<Vector6> start_velocities;  ///< The same, for the movers of the world and bodies.
  std::vector<Lump> loads;
  std::vector<Lump> lumps;     ///< Each body with its load.
  std::vector<Wrench> pushes;  ///< From the soil, about each centre of mass.
  std::vector<Wrench> wrenches;
  std::vector<GroundLoad> ground_loads;
  std::vector<Aggregate> aggregates;
  std::vector<RigidContact> rigid_contacts;
  std::vector<RigidMemory> rigid_memories;
  std::vector<SoilEntry> soil_contacts;
  std::vector<Row> main_rows;  ///< Set aside during the impact stage.
};

}  // namespace berm::multibody
