// Runs a scene's episodes on one or more devices, and writes them as a dataset.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "device/runtime/options.hpp"

namespace berm {

class SceneSource;

inline constexpr std::int64_t most_episodes = 1'000'000'000;

struct GenerateOptions {
  std::filesystem::path out;
  std::int64_t episodes = 1;  ///< In the whole dataset.
  int job = 0;                ///< It makes every `jobs`th shard, from this one on.
  int jobs = 1;
  std::vector<BackendOptions> devices{BackendOptions{}};  ///< Each gets a batch of its own.
  int worlds = 0;                                         ///< On each device. Zero fits them.
  double memory_limit_mb = 0;                             ///< On each device.
  /// Without it, the same steps are taken and the same sensors read, but `out` is never touched.
  bool record = true;
};

/// Of one job's share of a dataset.
struct GenerateTally {
  std::int64_t kept = 0;      ///< Episodes that were whole already.
  std::int64_t wanted = 0;    ///< The others.
  std::int64_t finished = 0;  ///< Of those.
  double under_way = 0;       ///< The unfinished ones, each as the part of it that is done.
  std::int64_t faults = 0;    ///< Among the finished.
  std::int64_t written = 0;   ///< Episodes in the shards that were written.
  std::int64_t shards = 0;    ///< Written, as are the bytes.
  std::uint64_t bytes = 0;
  double simulated_seconds = 0;  ///< Of the finished episodes.
  double wall_seconds = 0;       ///< Since the shards were checked.
  bool stopped = false;          ///< On request, before the end.
};

/// All are called on the caller's thread, the last two about ten times a second.
struct GenerateListener {
  std::function<void(const std::string&)> note = [](const std::string&) {};
  std::function<void(const GenerateTally&)> progress = [](const GenerateTally&) {};
  std::function<bool()> wants_stop = [] { return false; };
};

/// The back end asked for or, if that may be CUDA, one for each of `gpus`; for every GPU if none is
/// listed. They share its threads. Throws InputError.
std::vector<BackendOptions> choose_devices(const BackendOptions& backend, std::vector<int> gpus);

/// Throws InputError if the scene's `[dataset]` names a channel that it lacks.
void check_dataset_plan(const std::shared_ptr<const SceneSource>& source);

/// Throws InputError for a bad plan or a folder that holds something else, before changing it.
/// Whatever is thrown, the shards that were finished are whole.
GenerateTally generate_dataset(const std::shared_ptr<const SceneSource>& source,
                               const GenerateOptions& options,
                               const GenerateListener& listener = {});

}  // namespace berm
