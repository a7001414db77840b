// The text before a shard's HDF5 data, which says whose it is, what it holds and its checksums.
//
// It lies in the file's user block, so one rename publishes a shard together with its record, and a
// damaged shard is found without asking HDF5 to read it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace berm {

struct ShardLabel {
  std::uint64_t identity = 0;
  std::int64_t first_episode = 0;
  std::int64_t episodes = 0;
  std::string records;  ///< A line of JSON for each episode.
};

/// The user block that goes before `image`.
std::string label_block(const ShardLabel& label, std::string_view image);

struct ShardFile {
  enum class State {
    missing,
    foreign,     ///< A folder, or an HDF5 file with no label.
    unknown,     ///< Anything else that does not begin like a label.
    unreadable,  ///< Its label is damaged.
    damaged,     ///< Its label is whole, and its data are not.
    whole,
  };

  State state = State::missing;
  ShardLabel label{};
  std::uint64_t bytes = 0;  ///< What the label says of the whole file, as is the next.
  std::uint32_t crc32 = 0;
};

enum class ShardCheck { size, checksum };

/// Throws std::system_error for a file that is there and cannot be opened.
ShardFile examine_shard(const std::filesystem::path& file, ShardCheck check);

std::string shard_name(std::int64_t shard);

}  // namespace berm
