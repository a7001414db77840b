// A world's meshfree solids as the host describes them, particle by particle.
#pragma once

#include <vector>

#include "device/mls/solid.hpp"

namespace berm {

struct SolidPlan {
  std::vector<SolidPoint> points;
  std::vector<Elastoplastic<float>> materials;
  std::vector<SolidSite> sites;
  std::vector<SolidState> states;  ///< At the start.
  /// Particle i's neighbours, itself included, run from `starts[i]` to `starts[i + 1]`. They rise.
  std::vector<int> starts{0};
  std::vector<int> neighbours;
  std::vector<ShapeWeights<float>> weights;  ///< Of each neighbour in the particle.
  std::vector<SolidPart> parts;
  std::vector<SolidFacet> facets;

  [[nodiscard]] int size() const { return static_cast<int>(points.size()); }
};

}  // namespace berm
