// Stands in for the shards' format in a build without HDF5.
#include <stdexcept>

#include "host/dataset/shard_format.hpp"

namespace berm {

std::string hdf5_version() { return ""; }

std::vector<std::byte> compress_chunk(std::span<const std::byte> /*chunk*/,
                                      std::size_t /*element_bytes*/) {
  throw std::logic_error("this build has no HDF5");
}

std::string shard_image(const Blueprint& /*blueprint*/, std::span<PackedEpisode> /*episodes*/) {
  throw std::logic_error("this build has no HDF5");
}

}  // namespace berm
