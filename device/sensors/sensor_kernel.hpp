// What the sensors' kernels share. Each world has a job, which says where its sensor is and where
// the readings go. No sensor writes to a world.
#pragma once

#include "device/world.hpp"

namespace berm {

enum class SensorKernelId : int { picture = stage_count, height_map, rays, cut_fill };

/// A `Job` has `blank`, which is set for a world with a fault. Such a world may not be read at all.
template <class Job>
struct SensorArguments {
  Span<const World> worlds;
  Span<const Job> jobs;
};

/// Rays and samples take some tens of nanoseconds each, or more.
inline constexpr int sensor_grain = 128;

}  // namespace berm
