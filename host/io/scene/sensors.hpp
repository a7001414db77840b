// Reads the tables `[sensor.NAME]`.
#pragma once

#include <filesystem>

#include "host/io/scene/entry.hpp"
#include "host/model/model.hpp"

namespace berm {

/// Last, when the model is whole and in local coordinates. Paths start from `folder`.
void read_sensors(const Entry& scene, const std::filesystem::path& folder, Model& model);

/// Whether two sets, which may be null, have the same channels with the same shapes. The episodes
/// of a scene must.
bool same_layout(const SensorSet* one, const SensorSet* other);

}  // namespace berm
