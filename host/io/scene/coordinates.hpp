// Reads the keys of `[simulation]` that put machines in joint coordinates.
#pragma once

#include "host/io/scene/entry.hpp"
#include "host/model/model.hpp"

namespace berm {

/// Once all the bodies and joints are known.
void read_coordinates(const Entry& scene, Model& model);

}  // namespace berm
