// What it takes to lend device memory to another library, such as PyTorch.
#pragma once

#include <optional>

#include "device/runtime/backend.hpp"

namespace berm {

/// The CUDA device that holds the back end's memory, if one does.
std::optional<int> gpu_of(const Backend& backend);

/// Waits for all that this process has queued on that device, on any library's streams.
void wait_for_whole_gpu(const Backend& backend);

}  // namespace berm
