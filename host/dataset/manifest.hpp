// The text of `manifest.json`. Its list of episodes comes last, so that it can be left unread.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "host/dataset/series.hpp"

namespace berm {

class SceneSource;

inline constexpr const char* manifest_name = "manifest.json";
inline constexpr std::string_view manifest_ending = "\n  ]\n}\n";

struct ListedShard {
  std::int64_t first_episode = 0;
  std::int64_t episodes = 0;
  std::uint64_t bytes = 0;
  std::uint32_t crc32 = 0;
};

/// The part of a manifest that changes as a dataset grows.
struct ManifestContents {
  std::int64_t episode_count = 0;
  std::map<std::int64_t, ListedShard> shards;
  std::set<std::int64_t> damaged;
  bool cut_short = false;  ///< The file has lost its end.
};

class Manifest {
 public:
  Manifest(const SceneSource& source, const Blueprint& blueprint);

  /// Nothing if there is no file. Throws InputError if it is not this dataset's.
  [[nodiscard]] std::optional<ManifestContents> read(const std::filesystem::path& file) const;
  /// All that comes before the first episode's record.
  [[nodiscard]] std::string opening(const ManifestContents& contents) const;
  /// One line, with no ending.
  [[nodiscard]] std::string record_of(const PackedEpisode& episode) const;

 private:
  const Blueprint& blueprint_;
  std::string description_;                  ///< A JSON object of what never changes.
  std::vector<std::string> variable_names_;  ///< As JSON.
};

/// The number in a shard's name; nothing for any other name.
std::optional<std::int64_t> shard_number(const std::string& name);

}  // namespace berm
