#include "host/io/scene/sensors.hpp"

namespace berm {

void read_sensors(const Entry& scene, const std::filesystem::path& /*folder*/, Model& /*model*/) {
  if (const Entry* table = scene.find("sensor"))
    table->refuse_as_unavailable("A sensor", "Remove it.");
}

}  // namespace berm
