// A batch whose worlds run the episodes of one scene. `Simulation`, `berm run` and `berm generate`
// are all built on it.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "berm/array.hpp"
#include "berm/snapshot.hpp"
#include "host/episodes/scene_source.hpp"
#include "host/sensors/channels.hpp"
#include "host/sensors/sensor_bank.hpp"
#include "host/simulation/batch.hpp"

namespace berm {

struct EpisodeRequest {
  int world = 0;
  std::uint64_t seed = 0;
  std::int64_t number = 0;
  std::vector<double> pinned{};
};

class EpisodeBatch {
 public:
  /// World i starts with episode `first_episode` + i.
  EpisodeBatch(std::shared_ptr<const SceneSource> source, const BatchOptions& options,
               std::uint64_t seed, std::int64_t first_episode);
  /// World i starts with episode `first_of(i)`, which is called from several threads.
  EpisodeBatch(std::shared_ptr<const SceneSource> source, const BatchOptions& options,
               std::uint64_t seed, const std::function<std::int64_t(int)>& first_of);

  [[nodiscard]] const SceneSource& source() const { return *source_; }
  Batch& batch() { return batch_; }
  [[nodiscard]] const Batch& batch() const { return batch_; }
  [[nodiscard]] const Episode& episode(int world) const { return episodes_.at(world); }

  /// If an episode is no valid scene, this throws InputError and changes nothing.
  void reset(std::span<const EpisodeRequest> requests);
  [[nodiscard]] Snapshot snapshot(std::span<const int> worlds) const;
  /// `worlds` has an item for each of the snapshot's, or the snapshot has one.
  void restore(const Snapshot& snapshot, std::span<const int> worlds);

  /// The signals come first, and then the sensors' channels.
  [[nodiscard]] const std::vector<Channel>& channels() const { return channels_; }
  /// Throws InputError, with the nearest name.
  [[nodiscard]] int find_channel(std::string_view name) const;
  /// For all worlds. `in_place` leaves it on the GPU, if it is made there.
  Array read(int channel, bool in_place = false);

 private:
  std::shared_ptr<const SceneSource> source_;
  std::vector<Episode> episodes_;
  std::vector<Channel> channels_;
  Batch batch_;
  SensorBank sensors_;
};

}  // namespace berm
