// All that decides what a dataset holds: its arrays, its shards, and the hash that names it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "berm/array.hpp"

namespace berm {

class EpisodeBatch;

inline constexpr int dataset_format = 1;

enum class TrackKind { action, signal, sensor, particles };

/// The tracks of particles come last, in this order.
enum class ParticleTrack { count, position, velocity, radius };

/// One array of every episode.
struct DataTrack {
  TrackKind kind = TrackKind::signal;
  Channel channel;  ///< Its shape is that of a row.
  int source = 0;   ///< The index of the batch's channel, or a ParticleTrack.
  std::string path;
  std::int64_t every = 1;  ///< Steps between rows.

  [[nodiscard]] std::size_t row_bytes() const;
};

/// Which episodes each shard holds. Their number doubles now and then, from `first` up to `most`.
struct ShardMap {
  std::int64_t first = 1;
  std::int64_t most = 1;

  [[nodiscard]] std::int64_t start_of(std::int64_t shard) const;
  [[nodiscard]] std::int64_t shard_of(std::int64_t episode) const;
  /// How many a shard holds, in a dataset of `episodes`.
  [[nodiscard]] std::int64_t length_of(std::int64_t shard, std::int64_t episodes) const;
};

struct Blueprint {
  std::vector<DataTrack> tracks;
  ShardMap shards;
  std::uint64_t seed = 0;
  std::uint64_t fingerprint = 0;  ///< Of the scene, with its duration and sensors.
  std::uint64_t identity = 0;     ///< Of all the above, and of berm's version.
  double episode_bytes = 0;       ///< A guess, before compression.
};

/// From the `[dataset]` of the batch's scene. Throws InputError.
Blueprint make_blueprint(const EpisodeBatch& batch);

const char* name_of(TrackKind kind);
/// As NumPy has it.
const char* name_of(ElementType type);

}  // namespace berm
