// A queue is a CUDA stream, and its graph a captured CUDA graph.
#include "device/runtime/cuda/cuda_backend.hpp"

#include "device/runtime/cuda/copy_rows.hpp"
#include "device/runtime/cuda/cuda_call.hpp"
#include "device/runtime/cuda/cuda_device.hpp"
#include "device/runtime/cuda/cuda_sparse.hpp"
#include "device/runtime/cuda/on_device.hpp"
#include "device/runtime/gpu_sharing.hpp"
#include "device/runtime/host_threads.hpp"
#include "device/runtime/recording.hpp"

namespace berm {
namespace {

using Stream = CudaOwner<cudaStream_t, cudaStreamDestroy>;
using Graph = CudaOwner<cudaGraph_t, cudaGraphDestroy>;
using RunnableGraph = CudaOwner<cudaGraphExec_t, cudaGraphExecDestroy>;

class CudaQueue final : public Queue {
 public:
  explicit CudaQueue(const CudaDevice& device)
      : device_(device), grid_scratch_(device.allocate(device.grid_scratch_bytes())) {
    cudaStream_t created = nullptr;
    const OnDevice here(device_.index());
    // Non-blocking, so that another library's use of the default stream cannot spoil a capture.
    check_cuda(cudaStreamCreateWithFlags(&created, cudaStreamNonBlocking), "create a stream");
    stream_.reset(created);
  }

  // Queued kernels may still be using the scratch.
  ~CudaQueue() override {
    const OnDevice here(device_.index());
    forget_cuda_error(cudaStreamSynchronize(stream_.get()));
    sparse_ = {};
    graph_.reset();
    stream_.reset();
  }

  void upload(void* device, const void* pinned, std::size_t bytes) override {
    if (bytes == 0) return;
    check_cuda(cudaMemcpyAsync(device, pinned, bytes, cudaMemcpyHostToDevice, stream()), "upload");
  }

  void download(void* pinned, const void* device, std::size_t bytes) override {
    if (bytes == 0) return;
    check_cuda(cudaMemcpyAsync(pinned, device, bytes, cudaMemcpyDeviceToHost, stream()),
               "download");
  }

  void copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                 std::size_t bytes, std::size_t rows) override {
    if (bytes == 0 || rows == 0) return;
    copy_rows_on(stream(), to, to_pitch, from, from_pitch, bytes, rows);
  }

  void zero(void* device, std::size_t bytes) override {
    if (bytes == 0) return;
    check_cuda(cudaMemsetAsync(device, 0, bytes, stream()), "zero memory");
  }

  Product make_product(const ProductArrays& arrays) override {
    return sparse_.make_product(device_, stream_.get(), arrays);
  }

  void record(const std::function<void()>& work) override {
    const Recording recording;
    const auto lock = lock_out_capture();
    const OnDevice here(device_.index());
    graph_.reset();  // CUDA lets a launch of it that is still in flight finish.
    check_cuda(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeThreadLocal),
               "start recording a graph");
    Graph captured;
    try {
      work();
      recording.check_nothing_was_freed();
    } catch (...) {
      forget_cuda_error(end_capture(captured));
      throw;
    }
    check_cuda(end_capture(captured), "record a graph");
    cudaGraphExec_t runnable = nullptr;
    check_cuda(cudaGraphInstantiateWithFlags(&runnable, captured.get(), 0), "prepare a graph");
    graph_.reset(runnable);
  }

  void replay() override {
    Recording::forbid("replay");
    if (!graph_) throw std::logic_error("there is no graph to replay");
    check_cuda(cudaGraphLaunch(graph_.get(), stream()), "launch a graph");
  }

  void wait() override {
    Recording::forbid("wait");
    check_cuda(cudaStreamSynchronize(stream()), "finish the queued work");
  }

 private:
  void launch_by_id(int id, const void* arguments, std::size_t bytes, int groups,
                    Schedule schedule) override {
    if (groups <= 0) return;
    const void* entry = find_kernel(device_.kernels(), id, bytes);
    const bool whole_grid = schedule == Schedule::whole_device;
    GridPlan plan{whole_grid ? grid_scratch_.get() : nullptr, groups};
    // CUDA copies both before it returns, during a capture too.
    void* parameters[] = {const_cast<void*>(arguments), &plan};
    const dim3 grid(whole_grid ? device_.grid_blocks(id) : groups);
    const auto launch_kernel = whole_grid ? &cudaLaunchCooperativeKernel : &cudaLaunchKernel;
    check_cuda(launch_kernel(entry, grid, dim3(block_threads), parameters, 0, stream()),
               "launch a kernel");
  }

  /// Its device is current to the end of the expression that asked for it.
  struct SelectedStream {
    OnDevice here;
    cudaStream_t stream;

    operator cudaStream_t() const { return stream; }
  };

  [[nodiscard]] SelectedStream stream() const { return {OnDevice(device_.index()), stream_.get()}; }

  /// Leaves capture mode even if the capture has been invalidated.
  cudaError_t end_capture(Graph& graph) const {
    cudaGraph_t captured = nullptr;
    const cudaError_t status = cudaStreamEndCapture(stream_.get(), &captured);
    graph.reset(captured);
    return status;
  }

  const CudaDevice& device_;
  Memory grid_scratch_;
  Stream stream_;
  RunnableGraph graph_;
  CudaSparse sparse_;
};

class CudaBackend final : public Backend {
 public:
  CudaBackend(const BackendOptions& options, const CudaKernels& kernels)
      : device_(options.device, kernels), threads_(options.threads) {}

  [[nodiscard]] std::string name() const override { return "cuda"; }
  [[nodiscard]] std::string description() const override {
    const GpuInfo& gpu = device_.info();
    return gpu.name + ", compute capability " + std::to_string(gpu.compute_major) + "." +
           std::to_string(gpu.compute_minor);
  }
  [[nodiscard]] bool asynchronous() const override { return true; }
  [[nodiscard]] std::size_t total_memory() const override { return device_.info().memory_bytes; }

  Memory allocate(std::size_t bytes) override { return device_.allocate(bytes); }
  Memory allocate_pinned(std::size_t bytes) override { return device_.allocate_pinned(bytes); }
  std::unique_ptr<Queue> make_queue() override { return std::make_unique<CudaQueue>(device_); }

  [[nodiscard]] int host_threads() const override { return threads_.count(); }
  void for_each_on_host(int count, void (*job)(void*, int), void* context) override {
    threads_.for_each(count, job, context);
  }

  [[nodiscard]] const CudaDevice& device() const { return device_; }

 private:
  CudaDevice device_;
  HostThreads threads_;
};

}  // namespace

std::optional<int> gpu_of(const Backend& backend) {
  const auto* cuda = dynamic_cast<const CudaBackend*>(&backend);
  return cuda != nullptr ? std::optional(cuda->device().index()) : std::nullopt;
}

void wait_for_whole_gpu(const Backend& backend) {
  const auto* cuda = dynamic_cast<const CudaBackend*>(&backend);
  if (cuda == nullptr) return;
  const auto lock = lock_out_capture();
  const OnDevice here(cuda->device().index());
  check_cuda(cudaDeviceSynchronize(), "wait for the GPU");
}

std::unique_ptr<Backend> make_cuda_backend(const BackendOptions& options,
                                           const CudaKernels& kernels) {
  return std::make_unique<CudaBackend>(options, kernels);
}

}  // namespace berm
