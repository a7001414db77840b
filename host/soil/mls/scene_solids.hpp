// Lays out the pseudo-particles of a model's patches and free solids.
#pragma once

#include <memory>

#include "host/soil/mls/solid_plans.hpp"
#include "host/soil/surface_mirror.hpp"

namespace berm {

/// A lattice with its weights, which take long to find.
struct FittedLattice {
  std::vector<Vector3> positions;
  ShapeFunctions functions;
};
using FittedLattices = std::vector<std::shared_ptr<const FittedLattice>>;

struct SceneSolids {
  SolidPlan plan;  ///< The patches come first. Their pre-stress is a first guess.
  std::vector<std::array<int, 8>> cells;
  std::vector<PerSoil> mass_shares;  ///< Of each particle.
  FittedLattices fitted;
};

/// Takes the weights of any lattice in `known` that lies as its own does. Throws InputError.
SceneSolids lay_out_solids(const Model& model, const SurfaceMirror& first_surface,
                           const FittedLattices& known);

/// Takes away the mass of the particles that start inside a body, and ties them to it.
void tie_to_bodies(const Model& model, SolidPlan& plan);

}  // namespace berm
