#include "host/sensors/channels.hpp"

#include <new>

namespace berm {
namespace {

struct ReadingForm {
  ElementType type;
  bool on_grid;
  int width;
  const char* unit;
  const char* meaning;
};

/// In the order of `Reading`.
constexpr std::array<ReadingForm, reading_count> reading_forms{{
    {ElementType::float32, true, 1, "m",
     "The height of the soil above the sensor's datum; rows run along its y and columns along its "
     "x"},
    {ElementType::float32, true, 1, "m",
     "Distance along the camera's axis, or its range where nothing is met; the first row is the "
     "top"},
    {ElementType::float32, true, 1, "m",
     "Distance along each beam, or the range where nothing is met; by rising elevation and "
     "azimuth"},
    {ElementType::uint8, true, 3, "", "Red, green and blue; the first row is the top"},
    {ElementType::int32, true, 1, "",
     "What each ray meets: 0 nothing, 1 ground, 2 loose soil, 3 moving soil, 4 + i body i"},
    {ElementType::float32, true, 3, "m",
     "Where each beam ends, in the lidar's frame; NaN where nothing is met"},
    {ElementType::float64, false, 3, "m/s²", "Specific force at the mount, in the sensor's axes"},
    {ElementType::float64, false, 3, "rad/s", "In the sensor's axes"},
    {ElementType::float64, false, 1, "m³", "Resting soil above the target, still to be removed"},
    {ElementType::float64, false, 1, "m³", "Room below the target, still to be filled"},
    {ElementType::float64, false, 1, "m³", "The loose volume of the moving soil over the region"},
    {ElementType::float32, true, 1, "m",
     "The resting surface less the target; rows run north and columns east"},
}};

}  // namespace

Channel channel_of(const Sensor& sensor, Reading reading) {
  const ReadingForm& form = reading_forms[static_cast<std::size_t>(reading)];
  Channel channel{sensor.name, form.type, {}, form.unit, form.meaning};
  if (!name_of(reading).empty()) channel.name.append(".").append(name_of(reading));
  if (form.on_grid) channel.shape = {sensor.rows, sensor.columns};
  if (form.width > 1) channel.shape.push_back(form.width);
  return channel;
}

std::size_t reading_bytes(const Channel& channel) {
  std::size_t bytes = size_of(channel.type);
  for (const std::int64_t extent : channel.shape) bytes *= static_cast<std::size_t>(extent);
  return bytes;
}

Array make_array(const Channel& channel, std::int64_t count) {
  Array array{channel.type, channel.shape, {}};
  array.shape.insert(array.shape.begin(), count);
  // DLPack asks for this alignment, and some of its users copy what lacks it.
  constexpr std::align_val_t alignment{256};
  array.data = {operator new(array.size() * size_of(channel.type), alignment),
                [](void* data) { operator delete(data, alignment); }};
  return array;
}

}  // namespace berm
