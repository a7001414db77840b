// Reads the table `[dataset]`.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "host/io/scene/entry.hpp"

namespace berm {

struct Model;

/// What `berm generate` records. Names stay entries, since only a batch knows which channels exist.
struct DatasetPlan {
  std::optional<std::vector<Entry>> channels;  ///< Texts. Without a list, all are recorded.
  double sensors_every = 0.1;                  ///< s: the rate of a common lidar.
  std::vector<Entry> every;                    ///< Periods in seconds, keyed by sensor or channel.
  bool particles = false;
  double particles_every = sensors_every;  ///< s
  int episodes_per_shard = 0;              ///< Zero lets it rise.
};

/// Null if the scene has no such table.
std::shared_ptr<const DatasetPlan> read_dataset(const Entry& scene, const Model& model);

}  // namespace berm
