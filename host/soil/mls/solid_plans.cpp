#include "host/soil/mls/solid_plans.hpp"

#include <cmath>

#include "device/mls/constraints.hpp"
#include "host/soil/conversions.hpp"

namespace berm {
namespace {

/// A contact's spring, in the stiffness of a cell between two plates. A load sinks into it by as
/// much as it would squeeze the inverse of this in cells.
constexpr double contact_stiffness = 4;

ShapeWeights<float> narrowed(const Eigen::Vector4d& a) {
  const Eigen::Vector4f b = a.cast<float>();
  return {{b[0], b[1], b[2], b[3]}};
}

void add_facets(const Lattice& lattice, bool all_round, int first, SolidPlan& plan) {
  for (const std::array<int, 8>& cell : lattice.cells) {
    for (int face = all_round ? 0 : 5; face < 6; ++face) {
      const int axis = face / 2;
      const int far = face % 2;
      if (lattice.node_of(cell[0])[axis] != far * (lattice.counts[axis] - 2)) continue;
      const int base = far << axis;
      const int u = 1 << (axis + 2 - far) % 3;
      const int v = 1 << (axis + 1 + far) % 3;
      plan.facets.push_back({{first + cell[base], first + cell[base + u], first + cell[base + v],
                              first + cell[base + u + v]}});
    }
  }
}

}  // namespace

void add_part(const Lattice& lattice, const ShapeFunctions& functions,
              const std::function<const SolidMaterial&(int)>& material_at,
              const PartSettings& settings, SolidPlan& plan) {
  const int first = plan.size();
  const double spacing = lattice.mean_spacing();
  const auto part = static_cast<int>(plan.parts.size());
  plan.parts.push_back({static_cast<float>(spacing), static_cast<float>(settings.friction),
                        settings.is_free ? 1 : 0, static_cast<int>(plan.facets.size())});
  add_facets(lattice, settings.is_free, first, plan);
  for (int i = 0; i < lattice.size(); ++i) {
    Eigen::Vector4d reach = Eigen::Vector4d::Zero();
    for (int pair = functions.starts[i]; pair < functions.starts[i + 1]; ++pair) {
      reach += functions.weights[pair].cwiseAbs();
      plan.neighbours.push_back(first + functions.neighbours[pair]);
      plan.weights.push_back(narrowed(functions.weights[pair]));
    }
    plan.starts.push_back(static_cast<int>(plan.neighbours.size()));

    const SolidMaterial& stated = material_at(i);
    const Elastoplastic<float>& material =
        plan.materials.emplace_back(elastoplastic_of<float>(stated));
    const auto mass = static_cast<float>(stated.density * lattice.volumes[i]);
    plan.points.push_back({to_floats(lattice.positions[i]), static_cast<float>(lattice.volumes[i]),
                           mass, 1 / mass, to_floats(lattice.areas[i]), isotropic(1.0F), 0,
                           narrowed(reach),
                           static_cast<float>(settings.stabilisation) * material.shear_modulus,
                           static_cast<float>(stated.swell_factor)});
    const double surface = lattice.areas[i].norm();
    const double area = surface > 1e-3 * spacing * spacing ? surface : spacing * spacing;
    const double cell = longitudinal_modulus(material) * area / spacing;
    const double grip = contact_stiffness * (mass + settings.step * settings.step * cell);
    plan.sites.push_back({part, none, static_cast<float>(grip), static_cast<float>(area)});
    plan.states.emplace_back().hardening = first_hardening<float>(stated);
  }
}

void hold_along(const Eigen::Vector3d& direction, SolidPoint& point) {
  const Float3 n = to_floats(direction);
  if (length(times(whole(point.freedom), n)) < 0.5F) return;
  point.freedom = point.freedom - Symmetric<float>{n.x * n.x, n.y * n.y, n.z * n.z,
                                                   n.y * n.z, n.x * n.z, n.x * n.y};
  if (trace(point.freedom) < 0.5F) hold_fast(point);
}

}  // namespace berm
