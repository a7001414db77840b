// The sensors of all the worlds of a batch. They run on demand, between steps, and change no world.
#pragma once

#include <memory>
#include <vector>

#include "berm/array.hpp"
#include "host/simulation/batch.hpp"

namespace berm {

/// Throws InputError if one of the model's sensors would have a channel named as one of `signals`.
std::vector<Channel> sensor_channels(const Model& model, const std::vector<Channel>& signals);

class SensorBank {
 public:
  /// Every world's sensors must always have the same layout. The batch must outlive this. Throws
  /// InputError if one reading of a sensor could not fit in memory.
  explicit SensorBank(Batch& batch);
  ~SensorBank();
  SensorBank(const SensorBank&) = delete;
  SensorBank& operator=(const SensorBank&) = delete;

  /// `channel` is a place in `sensor_channels`. `in_place` leaves it on the GPU, if it is made
  /// there. A sensor makes all its readings at once, and keeps the others until a world changes.
  Array read(int channel, bool in_place);
  /// For when a world has changed other than by stepping.
  void forget();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace berm
