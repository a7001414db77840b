// Reads the tables `[sensor.NAME]`.
#pragma once

#include <filesystem>

#include "host/io/scene/entry.hpp"
#include "host/model/model.hpp"

namespace berm {

/// Last, when the model is whole and in local coordinates. Paths start from `folder`.
void read_sensors(const Entry& scene, const std::filesystem::path& folder, Model& model);

}  // namespace berm
