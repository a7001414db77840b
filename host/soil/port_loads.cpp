#include "host/soil/port_loads.hpp"

#include <algorithm>

#include "device/exchange.hpp"
#include "host/multibody/transfers.hpp"

namespace berm {
namespace {

/// The track of a frame that is nearest to one of its shapes.
int track_of(const Model& model, int body, const Shape& shape) {
  int nearest = none;
  double least = unlimited;
  for (int index = 0; shape.sinks && index < std::ssize(model.running_gear); ++index) {
    const RunningGear& gear = model.running_gear[index];
    const double distance = (gear.pose.position - shape.pose.position).norm();
    if (gear.body != body || gear.sprocket == world_body || distance >= least) continue;
    nearest = index;
    least = distance;
  }
  return nearest;
}

}  // namespace

std::vector<int> belts_of_shapes(const Model& model) {
  std::vector<int> belts;
  for (int body = 0; body < std::ssize(model.bodies); ++body) {
    for (const Shape& shape : model.bodies[body].shapes) {
      belts.push_back(track_of(model, body, shape));
    }
  }
  return belts;
}

Vector3 axle_of(const Model& model, const Multibody& machines, int gear) {
  const RunningGear& track = model.running_gear[gear];
  return machines.body(track.body).pose.rotation * track.pose.rotation * Vector3::UnitY();
}

double belt_spin(const Model& model, const Multibody& machines, int gear) {
  const RunningGear& track = model.running_gear[gear];
  return axle_of(model, machines, gear)
      .dot(machines.body(track.sprocket).angular_velocity -
           machines.body(track.body).angular_velocity);
}

multibody::Handle belt_handle(const Model& model, const Multibody& machines, int gear) {
  const RunningGear& track = model.running_gear[gear];
  multibody::Handle handle{track.sprocket, multibody::Vector6::Zero(), track.body};
  handle.direction.tail<3>() = axle_of(model, machines, gear);
  return handle;
}

Port port_for(int assembly, const multibody::BoundedRow& row) {
  using multibody::Bound;
  const PortState held = row.bound == Bound::low ? PortState::low : PortState::high;
  return {assembly,  row.bound == Bound::inside ? PortState::inside : held,
          row.slack, row.impulse,
          row.low,   row.high,
          0,         0,
          0,         0};
}

void pivot_rows_inside(const Tableau& tableau) {
  for (int row = tableau.assembly.first_row; row < tableau.assembly.ports; ++row) {
    if (tableau.port(row).state == PortState::inside) pivot(tableau, row);
  }
}

void PortLoads::push(Multibody& machines) const {
  for (int body = 0; body < std::ssize(on_bodies); ++body) {
    machines.add_force(body, on_bodies[body].force, on_bodies[body].torque);
  }
  for (int gear = 0; gear < std::ssize(on_belts); ++gear) {
    const RunningGear& track = model->running_gear[gear];
    if (track.sprocket == world_body) continue;
    const Vector3 torque = on_belts[gear] * axle_of(*model, machines, gear);
    machines.add_force(track.sprocket, Vector3::Zero(), torque);
    machines.add_force(track.body, Vector3::Zero(), -torque);
  }
}

void PortLoads::clear() {
  std::ranges::fill(on_bodies, Wrench{});
  std::ranges::fill(on_belts, 0);
}

void PortLoads::transfer(Archive& archive) {
  archive.fixed(on_bodies);
  archive.fixed(on_belts);
}

}  // namespace berm
