// What a run's outputs have gathered, as sections of a checkpoint.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "host/api/checkpoint_writer.hpp"
#include "host/io/sample.hpp"
#include "host/series/time_series.hpp"

namespace berm {

struct Picture {
  double time = 0;
  Image image;
};

/// Samples are kept as they were read and not as they were written or plotted, so that they suit a
/// run of any duration.
class RunHistory {
 public:
  /// The writer must outlive the history.
  explicit RunHistory(CheckpointWriter& writer) : writer_(&writer) {}

  void add(Sample sample);
  void add(Picture picture);
  void add(SeriesFrame frame);
  /// Hands the writer the samples that are still held back.
  void flush();

  struct Listeners {
    std::function<void(const Sample&)> sample;
    std::function<void(Picture)> picture;
    std::function<void(const SeriesFrame&)> frame;
  };
  /// Takes over the history of a checkpoint of this model, and tells it again.
  void replay(const CheckpointReader& reader, const Model& model, const Listeners& listeners);

 private:
  CheckpointWriter* writer_;
  std::vector<Sample> samples_;
};

}  // namespace berm
