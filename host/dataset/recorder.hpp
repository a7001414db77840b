// Keeps one device's worlds busy with episodes, and records them.
#pragma once

#include <functional>
#include <memory>

#include "host/dataset/series.hpp"
#include "host/dataset/work_board.hpp"

namespace berm {

struct DeviceWork {
  BackendOptions backend;
  int worlds = 1;
  bool chosen = false;  ///< The user gave the number of worlds.
  double memory_limit_mb = 0;
};

using EpisodeSink = std::function<void(PackedEpisode)>;

/// Returns when the board is empty or stopped. If memory runs out, it goes on with fewer worlds.
/// With an empty `sink` it steps and senses, but records nothing.
void record_episodes(const std::shared_ptr<const SceneSource>& source, const Blueprint& blueprint,
                     DeviceWork device, WorkBoard& board, const EpisodeSink& sink);

}  // namespace berm
