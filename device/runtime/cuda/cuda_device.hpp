// One GPU, made ready to run a kernel list.
#pragma once

#include <array>

#include "device/runtime/backend.hpp"
#include "device/runtime/cuda/cuda_kernels.hpp"

namespace berm {

class CudaDevice {
 public:
  /// Loads every kernel. Throws BackendUnavailable if the GPU is missing or cannot run them.
  CudaDevice(int index, const CudaKernels& kernels);

  [[nodiscard]] int index() const { return index_; }
  [[nodiscard]] const GpuInfo& info() const { return info_; }
  [[nodiscard]] const CudaKernels& kernels() const { return kernels_; }

  /// As many blocks of a kernel as can be resident at once, which a grid barrier requires.
  [[nodiscard]] int grid_blocks(int id) const { return grid_blocks_.at(id); }
  [[nodiscard]] std::size_t grid_scratch_bytes() const;

  [[nodiscard]] Memory allocate(std::size_t bytes) const;
  [[nodiscard]] Memory allocate_pinned(std::size_t bytes) const;

 private:
  void load_kernels();

  int index_;
  const CudaKernels& kernels_;
  GpuInfo info_;
  std::array<int, kernel_id_count> grid_blocks_{};
};

}  // namespace berm
