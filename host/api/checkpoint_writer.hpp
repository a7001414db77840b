// Writes one checkpoint over and over, with a history that grows and a state that is replaced.
#pragma once

#include <memory>

#include "host/api/checkpoint_format.hpp"

namespace berm {

/// A short history is written anew each time, and the file renamed into place. For a long one that
/// would take quadratic time, so the file is added to and then its header is changed. It is written
/// anew only when the superseded states outweigh the history. Throws std::system_error.
class CheckpointWriter {
 public:
  /// `workspace` is a folder on the same file system, which the caller clears away.
  CheckpointWriter(std::filesystem::path file, const std::filesystem::path& workspace);

  /// Where the file that is there now should go when it is first replaced.
  void spare_earlier_file(std::filesystem::path aside) { aside_ = std::move(aside); }
  /// These sections will be in every later checkpoint.
  void add_history(std::span<const std::byte> sections);
  /// Wherever this fails or the process dies, the file is the earlier checkpoint or the new one.
  void write(std::span<const std::byte> state);

 private:
  [[nodiscard]] CheckpointExtent extend(const BinaryFile& file, CheckpointExtent extent,
                                        std::uint64_t history_from,
                                        std::span<const std::byte> state) const;
  void write_anew(std::span<const std::byte> state);
  void add_in_place(std::span<const std::byte> state);

  std::filesystem::path path_;
  std::filesystem::path draft_;
  std::filesystem::path aside_;
  BinaryFile history_;
  std::uint64_t history_bytes_ = 0;
  std::unique_ptr<BinaryFile> file_;  ///< The last checkpoint, which the next two describe.
  CheckpointExtent extent_;
  std::uint64_t history_written_ = 0;
};

}  // namespace berm
