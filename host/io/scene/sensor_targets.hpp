// Reads the region and the target surface of a `cut_fill` sensor.
#pragma once

#include <filesystem>

#include "host/io/scene/entry.hpp"
#include "host/sensors/sensor_set.hpp"

namespace berm {

/// A raster is read from its file only if no model holds it already. Several threads may ask at
/// once.
CutFillSensor read_target(const Entry& table, const std::filesystem::path& folder,
                          const Model& model);

}  // namespace berm
