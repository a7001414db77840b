#include "host/soil/resolved/strong_coupling.hpp"

#include <algorithm>

#include "host/multibody/transfers.hpp"
#include "host/soil/bed_coupling.hpp"
#include "host/soil/scales.hpp"
#include "host/soil/wedges.hpp"

namespace berm {
StrongCoupling::StrongCoupling(const ResolvedSetup& setup, const World& exchange)
    : setup_(&setup),
      tracks_(belts_of_shapes(*setup.model)),
      loads_(*setup.model),
      readings_(setup.model->bodies.size()) {
  link_shapes(exchange);
}

void StrongCoupling::link_shapes(const World& exchange) const {
  const Model& model = *setup_->model;
  std::vector<ShapeLink> bodies(model.bodies.size(), {0, none, none, none, none, {}, {}});
  std::vector<std::pair<int, int>> belts(model.running_gear.size(), {none, none});
  for (int index = 0; index < std::ssize(setup_->assemblies); ++index) {
    const AssemblyPlan& plan = setup_->assemblies[index];
    int port = plan.first_port;
    for (const int body : plan.bodies) {
      bodies[body].assembly = index;
      bodies[body].port = std::exchange(port, port + 6);
    }
    for (const int gear : plan.tracks) belts[gear] = {index, port++};
  }
  for (int zone = 0; zone < std::ssize(setup_->tools); ++zone) {
    bodies[setup_->tools[zone].body].zone = zone;
  }
  for (int index = 0, shape = 0; index < std::ssize(model.bodies); ++index) {
    const Body& body = model.bodies[index];
    for (const int end = shape + static_cast<int>(body.shapes.size()); shape < end; ++shape) {
      ShapeLink& link = exchange.links[shape] = bodies[index];
      if (tracks_[shape] != none && belts[tracks_[shape]].first != none) {
        std::tie(link.assembly, link.belt) = belts[tracks_[shape]];
      }
      // What a bucket or a bed holds is weighed in every step.
      link.wakes = !body.fixed || body.tool || body.bed || link.belt != none ? 1 : 0;
    }
  }
}

void StrongCoupling::pose_zones(const Multibody& machines, const World& exchange) const {
  const Model& model = *setup_->model;
  ActiveZone* zone = exchange.zones.data;
  for (const ToolGeometry& tool : setup_->tools) {
    const ToolFrame frame(tool, machines.body(tool.body).pose);
    pose_zone(tool, frame, model.terrain.resolution, frame.rake, *zone);
    zone++->wedge_count = 1;
  }
  for (int body = 0; body < std::ssize(model.bodies); ++body) {
    if (!model.bodies[body].bed) continue;
    BedCoupling(model, body).follow_motion(machines.body(body).pose, *zone++);
  }
}

void StrongCoupling::pose_assemblies(const Multibody& machines, const World& exchange) {
  const Model& model = *setup_->model;
  const double step = step_of(model);
  response_.factor(machines);
  std::vector<multibody::Handle> handles;
  std::vector<multibody::BoundedRow> rows;
  std::fill_n(exchange.ports.data, exchange.ports.size, port_for(none, {}));
  for (int index = 0; index < std::ssize(setup_->assemblies); ++index) {
    const AssemblyPlan& plan = setup_->assemblies[index];
    Port* port = &exchange.ports[plan.first_port];
    handles.clear();
    for (const int body : plan.bodies) {
      for (int i = 0; i < 6; ++i) {
        handles.push_back({body, multibody::Vector6::Unit(i)});
        const double load =
            i < 3 ? loads_.on_bodies[body].force[i] : loads_.on_bodies[body].torque[i - 3];
        *port++ = port_for(index, {.impulse = step * load});
      }
    }
    for (const int gear : plan.tracks) {
      handles.push_back(belt_handle(model, machines, gear));
      *port++ = port_for(index, {.slack = belt_spin(model, machines, gear),
                                 .impulse = step * loads_.on_belts[gear]});
    }
    const Eigen::MatrixXd mobility = response_.mobility(handles, plan.joints, rows);
    for (const multibody::BoundedRow& row : rows) *port++ = port_for(index, row);

    const Assembly& assembly =
        exchange.assemblies[index] = {plan.first_port, static_cast<int>(mobility.rows()),
                                      static_cast<int>(handles.size()), plan.first_entry};
    std::copy_n(mobility.data(), mobility.size(), &exchange.tableau[plan.first_entry]);
    pivot_rows_inside({assembly, exchange.ports, exchange.tableau});
  }
}

void StrongCoupling::send(const Multibody& machines, const World& exchange) {
  setup_->shapes.pose(machines, exchange.shapes.data);
  for (int shape = 0; shape < exchange.shapes.size; ++shape) {
    ShapeLink& link = exchange.links[shape];
    link.centre = to_floats(machines.body(exchange.shapes[shape].body).centre);
    if (link.belt == none) continue;
    link.axle = to_floats(setup_->model->running_gear[tracks_[shape]].radius *
                          axle_of(*setup_->model, machines, tracks_[shape]));
  }
  pose_zones(machines, exchange);
  if (!setup_->assemblies.empty()) pose_assemblies(machines, exchange);
}

void StrongCoupling::read_report(const World& exchange) {
  const Model& model = *setup_->model;
  const double newtons = moment_mass(model) / impulse_steps / step_of(model);
  loads_.clear();
  std::ranges::fill(readings_, ToolReading{});
  for (int index = 0; index < exchange.shapes.size; ++index) {
    const MovingShape& shape = exchange.shapes[index];
    const ShapeLoad& load = exchange.shape_loads[index];
    const Vector3 at_edge = newtons * vector_of(load.carried.linear);
    const Vector3 force = newtons * vector_of(load.free.linear) + at_edge;
    const Vector3 arm = to_doubles(shape.position) - to_doubles(exchange.links[index].centre);
    loads_.on_bodies[shape.body].force += force;
    loads_.on_bodies[shape.body].torque +=
        newtons * (vector_of(load.free.angular) + vector_of(load.carried.angular)) +
        arm.cross(force);
    readings_[shape.body].penetration_force += at_edge;
    if (tracks_[index] != none)
      loads_.on_belts[tracks_[index]] += newtons * static_cast<double>(load.belt);
  }
  for (int zone = 0; zone < exchange.zones.size; ++zone) {
    readings_[exchange.zones[zone].body].payload +=
        moment_mass(model) * static_cast<double>(exchange.zone_reports[zone].in_cavity);
  }
}

void StrongCoupling::transfer(Archive& archive) {
  archive(loads_);
  for (ToolReading& reading : readings_) archive(reading.penetration_force, reading.payload);
}

}  // namespace berm
