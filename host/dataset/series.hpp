// An episode's arrays, compressed chunk by chunk as their rows arrive.
#pragma once

#include <cstdint>
#include <vector>

#include "berm/fault.hpp"
#include "host/dataset/blueprint.hpp"

namespace berm {

struct PackedSeries {
  std::int64_t rows = 0;
  std::int64_t chunk_rows = 0;
  std::vector<std::vector<std::byte>> chunks;
};

struct PackedEpisode {
  std::int64_t number = 0;
  std::int64_t steps = 0;
  FaultCode fault = FaultCode::no_fault;
  std::uint64_t state_hash = 0;
  std::vector<double> values;
  std::vector<PackedSeries> series;  ///< For each track.
};

class SeriesPacker {
 public:
  explicit SeriesPacker(const DataTrack& track);

  /// Room for the next row, good until the next call.
  std::byte* add_row();
  /// Leaves it empty, for the next episode.
  PackedSeries finish();

 private:
  void pack();

  std::size_t element_bytes_;
  std::size_t row_bytes_;
  std::size_t chunk_rows_;
  std::vector<std::byte> open_chunk_;
  PackedSeries packed_;
};

}  // namespace berm
