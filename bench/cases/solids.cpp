#include "bench/cases/solids.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "host/soil/mls/solid_field.hpp"

namespace berm::bench {
namespace {

constexpr float earth = 9.81F;

/// Holds the particles of a face along its normal.
void hold_face(const Lattice& lattice, int axis, bool far, bool driven, SpecimenPlan& plan) {
  for (int i = 0; i < lattice.size(); ++i) {
    if (lattice.node_of(i)[axis] != (far ? lattice.counts[axis] - 1 : 0)) continue;
    hold_along(Vector3::Unit(axis), plan.points[i]);
    if (driven) plan.points[i].driven = 1;
  }
}

/// The sum over the particles that `chosen` names.
template <class Chosen>
Eigen::Vector3d reaction_of(const SolidPlan& plan, SolidSpecimen& specimen, const Chosen& chosen) {
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  for (int i = 0; i < std::ssize(specimen.states()); ++i) {
    const Float3& force = specimen.states()[i].reaction;
    if (chosen(plan.points[i])) sum += Eigen::Vector3d(force.x, force.y, force.z);
  }
  return sum;
}

bool is_on_top(const SolidPoint& point) { return point.position.z > 0.999F; }
bool is_pushed(const SolidPoint& point) { return point.driven != 0; }

Lattice unit_cube(int count) { return make_block({count, count, count}, 1.0 / (count - 1)); }

/// Plane strain, as a slice of three particles between smooth walls.
SpecimenPlan slice_of(const Lattice& lattice, const SolidMaterial& material,
                      const SolidSettings& settings) {
  SpecimenPlan plan(lattice, material, settings);
  for (SolidPoint& point : plan.points) hold_along(Vector3::UnitY(), point);
  hold_face(lattice, 0, false, false, plan);
  hold_face(lattice, 0, true, false, plan);
  hold_face(lattice, 2, false, false, plan);
  return plan;
}

/// The time for a shear wave to go `distance`.
double crossing_time(const SolidMaterial& material, double distance) {
  return distance *
         std::sqrt(material.density * (2 + 2 * material.poissons_ratio) / material.youngs_modulus);
}

}  // namespace

double strain_after_turning(int count, double angle, const BackendOptions& backend) {
  const Lattice lattice = unit_cube(count);
  const SolidMaterial material{1000, stretched_modulus, 0.25};
  SpecimenPlan plan(lattice, material, {.step = 1e-5});
  const Eigen::AngleAxisd turn(angle, Eigen::Vector3d(1, 2, 3).normalized());
  for (int i = 0; i < lattice.size(); ++i) {
    const Eigen::Vector3f moved =
        (turn * lattice.positions[i] - lattice.positions[i]).cast<float>();
    plan.states[i].displacement = {moved.x(), moved.y(), moved.z()};
  }
  SolidSpecimen specimen(plan, backend);
  specimen.advance({});
  double most = 0;
  for (const SolidState& state : specimen.states()) {
    const Symmetric<float> strain = strain_of(plan.materials[0], state.stress);
    most = std::max<double>(most, std::sqrt(contracted(strain, strain)));
  }
  return most;
}

Stretched stretch_cube(int count, double poissons_ratio, double stretch, bool all_round,
                       const BackendOptions& backend) {
  constexpr int steps = 20;
  const Lattice lattice = unit_cube(count);
  const SolidMaterial material{1000, stretched_modulus, poissons_ratio};
  const double green = (stretch * stretch - 1) / 2;
  // Under a pressure past its shear modulus, a St. Venant-Kirchhoff solid wrinkles at every scale.
  // Only a stabilisation as strong as the paper's then keeps it even.
  const double squeeze =
      all_round ? -green * (2 + 2 * poissons_ratio) / (1 - 2 * poissons_ratio) : 0;
  const bool wrinkles = squeeze > stretch * stretch / 2;
  const SolidSettings settings{.step = crossing_time(material, 0.25),
                               .tolerance = 1e-3,
                               .most_iterations = 20000,
                               .stabilisation = wrinkles ? 2 * squeeze * count * count * count : 1};
  SpecimenPlan plan(lattice, material, settings);
  SolidLoads loads;
  for (int axis = all_round ? 0 : 2; axis < 3; ++axis) {
    hold_face(lattice, axis, false, true, plan);
    hold_face(lattice, axis, true, true, plan);
    loads.stretching.at[axis][axis] = static_cast<float>((stretch - 1) / steps / settings.step);
  }
  SolidSpecimen specimen(plan, backend);
  specimen.advance(loads, steps);
  specimen.advance({}, 2 * steps);

  Stretched found{reaction_of(plan, specimen, is_on_top).z(), 0};
  const double side = all_round ? green : -poissons_ratio * green;
  const Matrix3 exact = Vector3(side, side, green).asDiagonal();
  for (int i = 0; i < lattice.size(); ++i) {
    const Matrix3 moved = Matrix3::Identity() + displacement_gradient(plan, specimen.states(), i);
    const Matrix3 off = (moved.transpose() * moved - Matrix3::Identity()) / 2 - exact;
    found.unevenness = std::max(found.unevenness, off.norm() / exact.norm());
  }
  return found;
}

SolidMaterial tested_soil(Yielding yielding, bool capped) {
  const double friction = 22 * std::numbers::pi / 180;
  SolidMaterial soil{2000, 91e6, 0.3, yielding, friction, friction, 14e3};
  if (capped) soil.cap = tested_cap;
  return soil;
}

std::vector<double> shear_cube(const SolidMaterial& material, double pressure,
                               const BackendOptions& backend) {
  constexpr int steps = 200;
  const Lattice lattice = unit_cube(6);
  const SolidSettings settings{.step = crossing_time(material, 1)};
  SpecimenPlan plan(lattice, material, settings);
  for (int axis = 0; axis < 3; ++axis) hold_face(lattice, axis, false, false, plan);
  SolidSpecimen loose(plan, backend);
  SolidLoads loads;
  for (int step = 1; step <= 60; ++step) {
    loads.pressure = static_cast<float>(pressure * std::min(1.0, step / 40.0));
    loose.advance(loads);
  }
  plan.states.assign(loose.states().begin(), loose.states().end());
  hold_face(lattice, 2, true, true, plan);
  SolidSpecimen specimen(plan, backend);
  loads.drive.z = static_cast<float>(-0.01 / steps / settings.step);
  std::vector<double> stresses;
  for (int step = 0; step < steps; ++step) {
    specimen.advance(loads);
    const Float3& corner = specimen.states().back().displacement;
    const double area = (1.0 + corner.x) * (1.0 + corner.y);
    stresses.push_back(pressure - reaction_of(plan, specimen, is_on_top).z() / area);
  }
  return stresses;
}

double yield_in(const std::vector<double>& stresses) {
  const double half = (stresses[1] - stresses[0]) / 2;
  const auto bend = std::ranges::adjacent_find(
      stresses, [&](double before, double after) { return after - before < half; });
  return bend == stresses.end() ? stresses.back() : bend[1];
}

double compaction_under(const CompressionCap& cap, double pressure) {
  return cap.max_compaction * std::expm1(-3 * cap.hardening * (pressure - cap.pressure));
}

double compact_cube(const SolidMaterial& material, double pressure, const BackendOptions& backend) {
  constexpr int steps = 200;
  SolidSpecimen specimen({unit_cube(6), material, {.step = crossing_time(material, 1)}}, backend);
  for (int step = 0; step <= steps; ++step) {
    const double share = (1 - std::cos(2 * std::numbers::pi * step / steps)) / 2;
    specimen.advance({.pressure = static_cast<float>(share * pressure)});
  }
  specimen.advance({}, 20);
  const Float3 grown = specimen.states().back().displacement - specimen.states()[0].displacement;
  return std::log((1.0 + grown.x) * (1.0 + grown.y) * (1.0 + grown.z));
}

double footing_pressure(const SolidMaterial& material, int cells, const BackendOptions& backend) {
  constexpr int steps = 100;
  // The strip ends halfway between two particles.
  const double spacing = 1 / (cells + 0.5);
  const Lattice lattice = make_block({5 * cells + 1, 3, 3 * cells + 1}, spacing);
  const SolidSettings settings{.step = crossing_time(material, 1), .tolerance = 1e-5};
  SpecimenPlan plan = slice_of(lattice, material, settings);
  for (int i = 0; i < lattice.size(); ++i) {
    const Eigen::Array3i& node = lattice.node_of(i);
    if (node.x() > cells || node.z() < 3 * cells) continue;
    hold_along(Vector3::UnitZ(), plan.points[i]);
    plan.points[i].driven = 1;
  }
  SolidSpecimen specimen(plan, backend);
  const double sinkage = 60 * material.cohesion / material.youngs_modulus;
  specimen.advance({.drive = {0, 0, static_cast<float>(-sinkage / steps / settings.step)}}, steps);
  return -reaction_of(plan, specimen, is_pushed).z() / (2 * spacing);
}

double passive_thrust(const SolidMaterial& material, int cells, const BackendOptions& backend) {
  constexpr int steps = 200;
  const Lattice lattice = make_block({3 * cells + 1, 3, cells + 1}, 1.0 / cells);
  const SolidSettings settings{.step = crossing_time(material, 0.5)};
  SpecimenPlan plan = slice_of(lattice, material, settings);
  hold_face(lattice, 0, false, true, plan);
  SolidSpecimen specimen(plan, backend);
  SolidLoads loads{.gravity = {0, 0, -earth}};
  specimen.advance(loads, 40);
  const double weight = material.density * earth;
  const double travel = 3 * 8 * (weight + material.cohesion) / material.youngs_modulus;
  loads.drive.x = static_cast<float>(travel / steps / settings.step);
  specimen.advance(loads, steps);
  return reaction_of(plan, specimen, is_pushed).x() * cells / 2;
}

double relative_sag(int cells, const BackendOptions& backend) {
  constexpr double span = 5;
  const SolidMaterial material{1000, 1e9, 0};
  const Lattice lattice = make_block({5 * cells + 1, cells + 1, cells + 1}, 1.0 / cells);
  SpecimenPlan plan(
      lattice, material,
      {.step = crossing_time(material, 4 * span), .tolerance = 1e-3, .most_iterations = 20000});
  for (SolidPoint& point : plan.points) {
    if (point.position.x == 0) hold_fast(point);
  }
  SolidSpecimen specimen(plan, backend);
  specimen.advance({.gravity = {0, 0, -earth}}, 12);
  const double load = material.density * earth / material.youngs_modulus;
  const double sag = 1.5 * load * std::pow(span, 4) + 1.2 * load * span * span;
  return -specimen.states().back().displacement.z / sag;
}

}  // namespace berm::bench
