// What writing a dataset adds to simulating it.
#pragma once

#include <filesystem>

#include "bench/results.hpp"
#include "device/runtime/options.hpp"

namespace berm::bench {

/// Adds nothing in a build without HDF5. The dataset goes beside the scene.
void compare_with_writing(const std::filesystem::path& scene, const BackendOptions& backend,
                          Timing& timing);

}  // namespace berm::bench
