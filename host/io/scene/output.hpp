// Reads `[output]`.
#pragma once

#include "host/io/scene/entry.hpp"
#include "host/model/model.hpp"

namespace berm {

/// Those that this build can write, as rasters or as a volume. The first is the default.
std::vector<std::string> terrain_file_extensions();

Output read_output(const Entry& scene);

/// Whether this step is the first to reach some multiple of `period` seconds.
bool completes_period(const Stepping& stepping, double period, std::int64_t step);

}  // namespace berm
