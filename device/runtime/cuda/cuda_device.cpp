// Opens a GPU, sizes its cooperative grids and allocates its memory.
#include "device/runtime/cuda/cuda_device.hpp"

#include <algorithm>

#include "device/runtime/cuda/cuda_backend.hpp"
#include "device/runtime/cuda/cuda_call.hpp"
#include "device/runtime/cuda/on_device.hpp"
#include "device/runtime/recording.hpp"

namespace berm {
namespace {

GpuInfo find_gpu(int index) {
  const CudaStatus status = cuda_status();
  if (status.gpus.empty()) fail_cuda_unavailable(status.why_none);
  if (index < 0 || index >= std::ssize(status.gpus)) {
    fail_cuda_unavailable("there is no GPU " + std::to_string(index) + "; they count from 0 to " +
                          std::to_string(status.gpus.size() - 1));
  }
  return status.gpus[index];
}

int attribute(cudaDeviceAttr which, int device) {
  int value = 0;
  check_cuda(cudaDeviceGetAttribute(&value, which, device), "query the GPU");
  return value;
}

/// `get` is cudaMalloc or the like, and `release` its partner. Both align to 256 bytes or more.
template <class Get>
Memory allocate_with(int device, std::size_t bytes, Get get, cudaError_t (*release)(void*)) {
  Recording::forbid("allocate");
  Memory::deleter_type deleter = [device, release](std::byte* memory) {
    Recording::note_free();
    const auto lock = lock_out_capture();
    const OnDevice here(device);
    forget_cuda_error(release(memory));
  };
  const auto lock = lock_out_capture();
  const OnDevice here(device);
  void* memory = nullptr;
  check_cuda(get(&memory, std::max<std::size_t>(bytes, 1)), "allocate memory");
  return {static_cast<std::byte*>(memory), std::move(deleter)};
}

}  // namespace

CudaDevice::CudaDevice(int index, const CudaKernels& kernels)
    : index_(index), kernels_(kernels), info_(find_gpu(index)) {
  try {
    load_kernels();
  } catch (const std::bad_alloc&) {
    fail_cuda_unavailable(info_.name + " has no memory free");
  } catch (const std::runtime_error& error) {
    const std::string architecture = std::to_string(info_.compute_major * 10 + info_.compute_minor);
    fail_cuda_unavailable(info_.name + " cannot run this build: " + error.what() +
                          ". If the build lacks its code, set CMAKE_CUDA_ARCHITECTURES to " +
                          architecture);
  }
}

void CudaDevice::load_kernels() {
  const auto lock = lock_out_capture();
  const OnDevice here(index_);
  check_cuda(cudaSetDevice(index_), "select the GPU");
  if (attribute(cudaDevAttrCooperativeLaunch, index_) == 0) {
    throw std::runtime_error("it has no cooperative launch");
  }
  const int multiprocessors = attribute(cudaDevAttrMultiProcessorCount, index_);
  for (int id = 0; id < kernel_id_count; ++id) {
    const void* entry = kernels_.entries[id];
    if (entry == nullptr) continue;
    // CUDA loads kernels lazily. This does it now, and not in the middle of a capture.
    cudaFuncAttributes attributes{};
    check_cuda(cudaFuncGetAttributes(&attributes, entry), "load a kernel");
    int resident = 0;
    check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, entry, block_threads, 0),
               "size a grid");
    if (resident == 0) throw std::runtime_error("a kernel does not fit a multiprocessor");
    grid_blocks_[id] = resident * multiprocessors;
  }
}

std::size_t CudaDevice::grid_scratch_bytes() const {
  return std::ranges::max(grid_blocks_) * max_sum_bytes;
}

Memory CudaDevice::allocate(std::size_t bytes) const {
  return allocate_with(index_, bytes, &cudaMalloc, &cudaFree);
}

Memory CudaDevice::allocate_pinned(std::size_t bytes) const {
  return allocate_with(index_, bytes, &cudaMallocHost, &cudaFreeHost);
}

}  // namespace berm
