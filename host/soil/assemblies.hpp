// Sorts a model's bodies into the sets that move together, and gives each its ports.
#pragma once

#include <vector>

#include "device/world.hpp"
#include "host/model/model.hpp"

namespace berm {

/// Dynamic bodies that joints, gears and drivelines tie together, as far as soil can push them.
struct AssemblyPlan {
  std::vector<int> bodies;  ///< Those with shapes. Each has six ports.
  std::vector<int> tracks;  ///< Running gear; each has one.
  std::vector<int> joints;  ///< Those with a motor or stops.
  int first_port = 0;
  int first_entry = 0;
};

/// Sets the counts of assemblies, ports and tableau entries in `census`.
std::vector<AssemblyPlan> plan_assemblies(const Model& model, Census& census);

}  // namespace berm
