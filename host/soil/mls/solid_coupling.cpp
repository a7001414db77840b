#include "host/soil/mls/solid_coupling.hpp"

#include <algorithm>

#include "host/soil/conversions.hpp"
#include "host/soil/scales.hpp"

namespace berm {
namespace {

/// A body's change of speed in an iteration counts this many times in the residual, since its
/// ballast makes it move less than it is pushed.
constexpr double ballast_weighting = 10;

int padded(std::size_t ports) { return blocks_for(static_cast<int>(ports)) * block_particles; }

/// The bounded rows' own tableau. The first half of its ports add to the slacks of the second.
Assembly add_bounded_rows(const Eigen::MatrixXd& mobility, int assembly,
                          std::span<const multibody::BoundedRow> rows, SolidMachines& sent) {
  const auto count = static_cast<int>(rows.size());
  const Assembly made{static_cast<int>(sent.bounded_rows.size()), 2 * count, count,
                      static_cast<int>(sent.tableau.size())};
  sent.bounded_rows.insert(sent.bounded_rows.end(), count, port_for(assembly, {}));
  for (const multibody::BoundedRow& row : rows)
    sent.bounded_rows.push_back(port_for(assembly, row));
  sent.tableau.resize(sent.tableau.size() + 4 * rows.size() * rows.size());
  const Tableau tableau{made,
                        {sent.bounded_rows.data(), static_cast<int>(sent.bounded_rows.size())},
                        {sent.tableau.data(), static_cast<int>(sent.tableau.size())}};
  const Eigen::Index first = mobility.rows() - count;
  for (int i = 0; i < count; ++i) {
    tableau.at(count + i, i) = 1;
    for (int j = 0; j < count; ++j)
      tableau.at(count + i, count + j) = mobility(first + i, first + j);
  }
  pivot_rows_inside(tableau);
  return made;
}

void add_assembly(const Eigen::MatrixXd& mobility, std::span<const PortOf<float>> records,
                  std::span<const multibody::BoundedRow> rows, SolidMachines& sent) {
  const auto index = static_cast<int>(sent.assemblies.size());
  const auto first = static_cast<int>(sent.port_owners.size()) * block_particles;
  const int ports = padded(records.size());
  const std::size_t entry = sent.mobility.size();
  sent.assemblies.push_back(
      {first, ports, static_cast<int>(entry), add_bounded_rows(mobility, index, rows, sent)});
  sent.port_owners.insert(sent.port_owners.end(), ports / block_particles, index);
  sent.ports.resize(Blocks<PortOf>::size_for(first + ports));
  const Blocks<PortOf> blocks{{sent.ports.data(), static_cast<int>(sent.ports.size())}};
  for (int i = 0; i < std::ssize(records); ++i) store<float>(blocks, first + i, records[i]);

  sent.mobility.resize(entry + ports * (ports + rows.size()));
  Eigen::Map<Eigen::MatrixXf> columns(&sent.mobility[entry], ports, ports + std::ssize(rows));
  const Eigen::Index used = std::ssize(records);
  columns.topLeftCorner(used, used) = mobility.topLeftCorner(used, used).cast<float>();
  columns.topRightCorner(used, std::ssize(rows)) =
      mobility.topRightCorner(used, std::ssize(rows)).cast<float>();
}

}  // namespace

SolidCoupling::SolidCoupling(const SolidSetup& setup) : setup_(&setup), loads_(*setup.model) {}

void SolidCoupling::send_shapes(const Multibody& machines, SolidOrder& order) const {
  const Model& model = *setup_->model;
  order.shapes.resize(setup_->shapes.count());
  setup_->shapes.pose(machines, order.shapes.data());
  order.links.clear();
  for (const MovingShape& shape : order.shapes) {
    const int gear = setup_->belts[order.links.size()];
    SolidLink& link =
        order.links.emplace_back(SolidLink{is_dynamic(model.bodies[shape.body]) ? 1 : 0,
                                           none,
                                           none,
                                           0,
                                           to_floats(machines.body(shape.body).centre),
                                           {}});
    if (gear == none) continue;
    link.yields = 1;
    link.belt_spin = static_cast<float>(belt_spin(model, machines, gear));
    link.axle = to_floats(model.running_gear[gear].radius * axle_of(model, machines, gear));
  }
}

void SolidCoupling::read_ballasts(const Multibody& machines, std::span<const SolidBallast> ballasts,
                                  const SolidOrder& order) {
  const SolidRules& units = setup_->constants->view().rules;
  const double kilograms = 1 / static_cast<double>(units.per_mass_unit);
  const double metres = 1 / static_cast<double>(units.per_arm_unit);
  ballasts_.assign(setup_->model->bodies.size(), {});
  belt_ballasts_.assign(setup_->model->running_gear.size(), 0);
  for (std::size_t shape = 0; shape < ballasts.size(); ++shape) {
    const Moments& sum = ballasts[shape].moments;
    if (sum.mass == 0) continue;
    const auto mass = static_cast<double>(sum.mass);
    const Vector3 arm = vector_of(sum.first) / mass;
    const auto second = [&](int k) { return static_cast<double>(sum.second[k]); };
    Matrix3 spread;
    spread << second(0), second(3), second(4), second(3), second(1), second(5), second(4),
        second(5), second(2);
    spread = (spread - mass * arm * arm.transpose()) * (kilograms * metres * metres);
    const int body = order.shapes[shape].body;
    ballasts_[body] = multibody::merged(
        ballasts_[body], {mass * kilograms, machines.body(body).centre + metres * arm,
                          spread.trace() * Matrix3::Identity() - spread});
    if (const int gear = setup_->belts[shape]; gear != none) {
      belt_ballasts_[gear] +=
          static_cast<double>(ballasts[shape].belt) * kilograms * metres * metres;
    }
  }
}

// What bore a load in the last step needs its ports too, so that the device can take that off.
SolidCoupling::Ports SolidCoupling::open_ports(const Multibody& machines, const AssemblyPlan& plan,
                                               int first) {
  const Model& model = *setup_->model;
  Ports ports;
  const auto open = [&](const multibody::Handle& handle, double load, double reach) {
    ports.handles.push_back(handle);
    ports.records.push_back({static_cast<float>(step_of(model) * load),
                             static_cast<float>(ballast_weighting * reach), 0, 0, 0});
  };
  for (const int body : plan.bodies) {
    const multibody::Lump& ballast = ballasts_[body];
    const Wrench& load = loads_.on_bodies[body];
    if (ballast.mass == 0 && load.force.isZero(0) && load.torque.isZero(0)) continue;
    body_ports_[body] = first + static_cast<int>(ports.handles.size());
    const bool touches = ballast.mass > 0;
    const double arm = touches
                           ? std::sqrt((ballast.centre - machines.body(body).centre).squaredNorm() +
                                       std::max(ballast.inertia.trace(), 0.0) / ballast.mass / 2)
                           : 0;
    for (int i = 0; i < 3; ++i)
      open({body, multibody::Vector6::Unit(i)}, load.force[i], touches ? 1 : 0);
    for (int i = 0; i < 3; ++i) open({body, multibody::Vector6::Unit(3 + i)}, load.torque[i], arm);
  }
  for (const int gear : plan.tracks) {
    if (belt_ballasts_[gear] == 0 && loads_.on_belts[gear] == 0) continue;
    belt_ports_[gear] = first + static_cast<int>(ports.handles.size());
    ports.belts.emplace_back(ports.handles.size(), belt_ballasts_[gear]);
    open(belt_handle(model, machines, gear), loads_.on_belts[gear],
         model.running_gear[gear].radius);
  }
  return ports;
}

void SolidCoupling::send_machines(const Multibody& machines, std::span<const SolidBallast> ballasts,
                                  SolidOrder& order) {
  read_ballasts(machines, ballasts, order);
  body_ports_.assign(ballasts_.size(), none);
  belt_ports_.assign(belt_ballasts_.size(), none);
  SolidMachines& sent = order.machines;
  sent.clear();
  std::vector<multibody::BoundedRow> rows;
  for (const AssemblyPlan& plan : setup_->assemblies) {
    const Ports ports =
        open_ports(machines, plan, static_cast<int>(sent.port_owners.size()) * block_particles);
    if (ports.handles.empty()) continue;
    if (sent.assemblies.empty()) response_.factor(machines, ballasts_, multibody::Chains::hold);
    Eigen::MatrixXd mobility = response_.mobility(ports.handles, plan.joints, rows);
    for (const auto& [port, ballast] : ports.belts) {
      const Eigen::VectorXd column = mobility.col(port);
      mobility.noalias() -= ballast / (1 + ballast * column[port]) * column * column.transpose();
    }
    add_assembly(mobility, ports.records, rows, sent);
  }
  for (std::size_t shape = 0; shape < order.links.size(); ++shape) {
    order.links[shape].port = body_ports_[order.shapes[shape].body];
    if (setup_->belts[shape] != none) order.links[shape].belt = belt_ports_[setup_->belts[shape]];
  }
}

void SolidCoupling::read_loads(std::span<const SolidLoad> loads, const SolidOrder& order) {
  const double newtons =
      1 / (setup_->constants->view().rules.per_impulse_unit * step_of(*setup_->model));
  loads_.clear();
  for (std::size_t shape = 0; shape < loads.size(); ++shape) {
    Wrench& sum = loads_.on_bodies[order.shapes[shape].body];
    sum.force += newtons * vector_of(loads[shape].impulses.linear);
    sum.torque += newtons * vector_of(loads[shape].impulses.angular);
    if (const int gear = setup_->belts[shape]; gear != none) {
      loads_.on_belts[gear] += newtons * static_cast<double>(loads[shape].belt);
    }
  }
}

}  // namespace berm
