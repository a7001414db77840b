// Makes a lattice one of the solids of a plan.
#pragma once

#include <Eigen/Core>

#include "device/mls/plan.hpp"
#include "host/model/solid_material.hpp"
#include "host/soil/mls/shape_functions.hpp"

namespace berm {

struct PartSettings {
  double step = 0.01;        ///< s. The contacts' springs follow from it.
  double stabilisation = 1;  ///< The stress for a unit of roughness, in shear moduli.
  double friction = 0;
  bool is_free = true;  ///< Else it is ground, and only its top has panels.
};

/// With nothing held, at rest and unstressed. `material_at` takes the lattice's own indices. Throws
/// InputError.
void add_part(const Lattice& lattice, const ShapeFunctions& functions,
              const std::function<const SolidMaterial&(int)>& material_at,
              const PartSettings& settings, SolidPlan& plan);

/// Holds a particle along a unit vector, which is square to or the same as any earlier one.
void hold_along(const Eigen::Vector3d& direction, SolidPoint& point);
inline void hold_fast(SolidPoint& point) { point.freedom = {}; }

}  // namespace berm
