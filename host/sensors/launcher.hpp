// Runs a sensor's kernel in every world of a batch.
#pragma once

#include <list>
#include <tuple>

#include "device/staging.hpp"
#include "host/sensors/jobs.hpp"
#include "host/simulation/batch_parts.hpp"

namespace berm {

/// Where kernels write one reading of all the worlds.
struct ReadingPlace {
  std::byte* data = nullptr;
  std::size_t bytes_per_world = 0;
};
using ReadingPlaces = std::array<ReadingPlace, reading_count>;

class SensorLauncher {
 public:
  explicit SensorLauncher(Batch::Parts& batch) : batch_(batch), rasters_(*batch.backend) {}

  /// `sensor` is a place in each world's set, and no IMU. The readings are whole on return.
  void run(int sensor, const ReadingPlaces& places);

 private:
  /// What one group needs while it runs. There are only as many as have run at once.
  struct Workspace {
    std::tuple<std::vector<HeightMapJob>, std::vector<RayJob>, std::vector<CutFillJob>> jobs;
    std::vector<RayArrays> arrays;
    Staging staging;
    Memory marks;
    std::size_t mark_count = 0;
  };

  template <class Kernel>
  void run_groups(int sensor, const ReadingPlaces& places);
  template <class Kernel>
  void run_group(const Group& group, int sensor, const ReadingPlaces& places, Workspace& space);
  [[nodiscard]] const Sensor& sensor_of(int world, int sensor) const;
  [[nodiscard]] Schedule schedule_for(const Sensor& sensor) const;

  Batch::Parts& batch_;
  TargetRasters rasters_;
  std::mutex mutex_;
  std::list<Workspace> idle_;
};

}  // namespace berm
