// The HDF5 part of a shard, made in memory so that a failing disk never concerns that library.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "host/dataset/series.hpp"

namespace berm {

/// Empty in a build without HDF5, where the functions below throw.
std::string hdf5_version();

/// What HDF5's filters shuffle and deflate can undo. Several threads may call it at once.
std::vector<std::byte> compress_chunk(std::span<const std::byte> chunk, std::size_t element_bytes);

/// The same episodes, in order, always give the same bytes. It takes their series from them.
std::string shard_image(const Blueprint& blueprint, std::span<PackedEpisode> episodes);

}  // namespace berm
