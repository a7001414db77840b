#include "host/api/checkpoint_writer.hpp"

#include <algorithm>

namespace berm {
namespace {

/// Copying less than this takes about as long as the extra flushes of adding in place.
constexpr std::uint64_t long_history_bytes = 4 << 20;
constexpr std::uint64_t copied_piece_bytes = 1 << 20;

}  // namespace

CheckpointWriter::CheckpointWriter(std::filesystem::path file,
                                   const std::filesystem::path& workspace)
    : path_(std::move(file)),
      draft_(workspace / "draft"),
      history_(workspace / "history", BinaryFile::Mode::create, workspace / "history") {}

void CheckpointWriter::add_history(std::span<const std::byte> sections) {
  history_.write(history_bytes_, sections);
  history_bytes_ += sections.size();
}

void CheckpointWriter::write(std::span<const std::byte> state) {
  const std::uint64_t superseded = extent_.length - history_written_;
  if (history_written_ > std::max(long_history_bytes, superseded) && file_->is_only_at(path_) &&
      file_->size() == extent_.length) {
    add_in_place(state);
  } else {
    write_anew(state);
  }
  history_written_ = history_bytes_;
}

CheckpointExtent CheckpointWriter::extend(const BinaryFile& file, CheckpointExtent extent,
                                          std::uint64_t history_from,
                                          std::span<const std::byte> state) const {
  const auto add = [&](std::span<const std::byte> bytes) {
    file.write(extent.length, bytes);
    extent.add(bytes);
  };
  Bytes piece;
  for (std::uint64_t offset = history_from; offset < history_bytes_; offset += piece.size()) {
    piece.resize(std::min(copied_piece_bytes, history_bytes_ - offset));
    history_.read(offset, piece);
    add(piece);
  }
  add(state);
  return extent;
}

void CheckpointWriter::write_anew(std::span<const std::byte> state) {
  auto draft = std::make_unique<BinaryFile>(draft_, BinaryFile::Mode::create, path_);
  const CheckpointExtent extent = extend(*draft, {}, 0, state);
  draft->write(0, checkpoint_header(extent));
  draft->flush();
  if (!file_ && !aside_.empty() && is_regular_file(path_)) rename(path_, aside_);
  rename(draft_, path_);
  flush_folder(absolute(path_).parent_path());
  file_ = std::move(draft);
  extent_ = extent;
}

void CheckpointWriter::add_in_place(std::span<const std::byte> state) {
  // The header lies within one sector, which a disk writes whole or not at all.
  file_->write(0, checkpoint_header(extent_, true));
  file_->flush();
  CheckpointExtent extent;
  try {
    extent = extend(*file_, extent_, history_written_, state);
    file_->flush();
  } catch (...) {
    file_->resize(extent_.length);
    file_->write(0, checkpoint_header(extent_));
    throw;
  }
  file_->write(0, checkpoint_header(extent));
  file_->flush();
  extent_ = extent;
}

}  // namespace berm
