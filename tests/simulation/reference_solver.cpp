#include "tests/simulation/reference_solver.hpp"

#include <algorithm>

namespace berm::test {
namespace {

/// Six rows over all velocities: the normal, two tangents, and three relative spins.
struct Contact {
  Eigen::MatrixXd rows;
  double gap;
  double radius;
  Eigen::VectorXd impulse = Eigen::VectorXd::Zero(6);
};

void add_side(Contact& contact, Eigen::Index grain, const Vector3& normal, const Vector3& arm,
              double sign) {
  const Vector3 tangent = normal.unitOrthogonal();
  int row = 0;
  for (const Vector3& direction : {normal, tangent, Vector3(normal.cross(tangent))}) {
    contact.rows.block<1, 3>(row, 6 * grain) = sign * direction;
    contact.rows.block<1, 3>(row++, 6 * grain + 3) = sign * arm.cross(direction);
  }
  contact.rows.block<3, 3>(3, 6 * grain + 3) = sign * Matrix3::Identity();
}

std::vector<Contact> contacts_of(const std::vector<Grain>& grains) {
  const auto count = static_cast<Eigen::Index>(grains.size());
  const Eigen::MatrixXd empty = Eigen::MatrixXd::Zero(6, 6 * count);
  std::vector<Contact> contacts;
  for (Eigen::Index a = 0; a < count; ++a) {
    const Grain& one = grains[a];
    contacts.push_back({empty, one.position.z() - one.radius, one.radius});
    add_side(contacts.back(), a, Vector3::UnitZ(), -one.radius * Vector3::UnitZ(), 1);
    for (Eigen::Index b = 0; b < a; ++b) {
      const Grain& other = grains[b];
      const Vector3 apart = one.position - other.position;
      const double radii = one.radius + other.radius;
      contacts.push_back({empty, apart.norm() - radii, 2 * one.radius * other.radius / radii});
      add_side(contacts.back(), a, apart.normalized(), -one.radius * apart.normalized(), 1);
      add_side(contacts.back(), b, apart.normalized(), other.radius * apart.normalized(), -1);
    }
  }
  return contacts;
}

}  // namespace

std::vector<Vector3> reference_velocities(const std::vector<Grain>& grains,
                                          const ParticleMaterial& material,
                                          const Stepping& stepping) {
  const double step = 1 / stepping.steps_per_second;
  const auto count = static_cast<Eigen::Index>(grains.size());
  Eigen::VectorXd velocity = Eigen::VectorXd::Zero(6 * count);
  Eigen::VectorXd inverse_mass(6 * count);
  for (Eigen::Index i = 0; i < count; ++i) {
    const double radius = grains[i].radius;
    const double mass = radius * radius * radius;  // The density cancels.
    velocity.segment<3>(6 * i) = grains[i].velocity + step * stepping.gravity;
    inverse_mass.segment<3>(6 * i).setConstant(1 / mass);
    inverse_mass.segment<3>(6 * i + 3).setConstant(1 / (0.4 * mass * radius * radius));
  }

  std::vector<Contact> contacts = contacts_of(grains);
  // Relaxes `size` rows from `first`, towards `target`, and keeps their impulse within `limit`.
  const auto relax = [&](Contact& contact, int first, int size, double target, double limit) {
    const Eigen::MatrixXd rows = contact.rows.middleRows(first, size);
    const double response = rows.row(0).cwiseAbs2().dot(inverse_mass);
    const Eigen::VectorXd old = contact.impulse.segment(first, size);
    Eigen::VectorXd next = old + (target - rows.lazyProduct(velocity).array()).matrix() / response;
    if (first == 0) next[0] = std::max(next[0], 0.0);
    if (next.norm() > limit) next *= limit / next.norm();
    velocity += inverse_mass.cwiseProduct(rows.transpose().lazyProduct(next - old));
    contact.impulse.segment(first, size) = next;
  };
  for (int sweep = 0; sweep < 2000; ++sweep) {
    for (Contact& contact : contacts) {
      relax(contact, 0, 1, -contact.gap / step, INFINITY);
      relax(contact, 1, 2, 0, material.friction * contact.impulse[0]);
      relax(contact, 3, 3, 0, material.rolling_resistance * contact.radius * contact.impulse[0]);
    }
  }
  std::vector<Vector3> velocities(count);
  for (Eigen::Index i = 0; i < count; ++i) velocities[i] = velocity.segment<3>(6 * i);
  return velocities;
}

}  // namespace berm::test
