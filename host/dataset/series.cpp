#include "host/dataset/series.hpp"

#include <algorithm>
#include <utility>

#include "host/dataset/shard_format.hpp"

namespace berm {
namespace {

/// Twice deflate's window, so larger chunks gain little, and a reader of a few rows would pay.
constexpr std::size_t chunk_bytes = std::size_t{64} << 10;

}  // namespace

SeriesPacker::SeriesPacker(const DataTrack& track)
    : element_bytes_(size_of(track.channel.type)),
      row_bytes_(track.row_bytes()),
      chunk_rows_(std::max<std::size_t>(chunk_bytes / row_bytes_, 1)) {}

std::byte* SeriesPacker::add_row() {
  if (open_chunk_.size() == chunk_rows_ * row_bytes_) pack();
  open_chunk_.resize(open_chunk_.size() + row_bytes_);
  ++packed_.rows;
  return &open_chunk_[open_chunk_.size() - row_bytes_];
}

PackedSeries SeriesPacker::finish() {
  packed_.chunk_rows = std::min(packed_.rows, static_cast<std::int64_t>(chunk_rows_));
  // HDF5 stores the last chunk at its full size.
  open_chunk_.resize(packed_.chunk_rows * row_bytes_);
  if (!open_chunk_.empty()) pack();
  return std::exchange(packed_, {});
}

void SeriesPacker::pack() {
  packed_.chunks.push_back(compress_chunk(open_chunk_, element_bytes_));
  open_chunk_.clear();
}

}  // namespace berm
