#include "host/io/scene/dataset.hpp"

namespace berm {

std::shared_ptr<const DatasetPlan> read_dataset(const Entry& scene, const Model& /*model*/) {
  if (const Entry* table = scene.find("dataset"))
    table->refuse_as_unavailable("A dataset", "Remove it.");
  return nullptr;
}

}  // namespace berm
