// Reads the table `[dataset]`.
#pragma once

#include <memory>

#include "host/io/scene/entry.hpp"
#include "host/model/model.hpp"

namespace berm {

struct DatasetPlan;

std::shared_ptr<const DatasetPlan> read_dataset(const Entry& scene, const Model& model);

}  // namespace berm
