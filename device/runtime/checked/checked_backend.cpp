// Holds all work back until it is waited for, then checks and runs it in a shuffled order.
#include "device/runtime/checked/checked_backend.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "device/runtime/checked/checked_device.hpp"
#include "device/runtime/checked/fiber_scheduler.hpp"
#include "device/runtime/command_queue.hpp"
#include "device/runtime/host_machine.hpp"
#include "device/runtime/host_threads.hpp"
#include "device/runtime/ieee_mode.hpp"
#include "device/runtime/recording.hpp"

namespace berm {
namespace {

// Odd and unequal, so that nothing can come to rely on the size of a team.
constexpr int fibers_per_group = 3;
constexpr int fibers_per_device = FiberScheduler::max_fibers;

class CheckedQueue final : public CommandQueue {
 public:
  CheckedQueue(const CheckedKernels& kernels, CheckedDevice& device, std::uint64_t seed)
      : kernels_(kernels), device_(device), shuffler_(seed), scheduler_(shuffler_) {}

  void record(const std::function<void()>& work) override {
    CommandQueue::record(work);
    pending_.reserve(pending_.size() + graph_size());
  }

  void wait() override {
    Recording::forbid("wait");
    const std::lock_guard lock(device_.mutex);
    const IeeeMode mode;
    ++device_.counts.waits;
    std::exception_ptr error;
    try {
      device_.set_open(true);
      for (const Command& command : pending_) std::visit([this](auto& c) { run(c); }, command);
    } catch (...) {
      error = std::current_exception();
    }
    pending_.clear();
    device_.set_open(false);
    if (error) std::rethrow_exception(error);
  }

 private:
  void submit(const Command& command, bool /*from_graph*/) override { pending_.push_back(command); }

  void run(const CopyCommand& copy) {
    const bool up = copy.route == CopyCommand::Route::upload;
    const bool down = copy.route == CopyCommand::Route::download;
    device_.require(copy.from, (copy.rows - 1) * copy.from_pitch + copy.bytes,
                    up ? MemorySpace::pinned : MemorySpace::device, "the source of a copy");
    device_.require(copy.to, (copy.rows - 1) * copy.to_pitch + copy.bytes,
                    down ? MemorySpace::pinned : MemorySpace::device, "the target of a copy");
    if (copy.rows > 1 && copy.to_pitch < copy.bytes) {
      throw std::logic_error("the target rows of a copy overlap");
    }
    copy.run();
    CheckedCounts& counts = device_.counts;
    if (up) {
      ++counts.uploads;
      counts.uploaded_bytes += copy.bytes;
    } else if (down) {
      ++counts.downloads;
      counts.downloaded_bytes += copy.bytes;
    }
  }

  void run(const ZeroCommand& clear) {
    device_.require(clear.device, clear.bytes, MemorySpace::device, "the range to zero");
    std::memset(clear.device, 0, clear.bytes);
  }

  void run(const ProductCommand& product) {
    const ProductArrays& a = product.arrays;
    const auto require = [&](const auto* start, std::size_t count) {
      device_.require(start, count * sizeof(*start), MemorySpace::device, "an array of a product");
    };
    const std::size_t more = a.vectors - 1;
    require(a.starts, a.rows + 1);
    require(a.indices, a.entries);
    require(a.values, a.entries);
    require(a.x, more * a.x_pitch + a.columns);
    require(a.y, more * a.y_pitch + a.rows);
    const bool fits = a.x_pitch >= a.columns && a.y_pitch >= a.rows &&
                      a.starts[a.rows] == a.entries &&
                      std::all_of(a.indices, a.indices + a.entries,
                                  [&](int index) { return index >= 0 && index < a.columns; });
    if (!fits) throw std::logic_error("the sizes of a product disagree");
    product.run(0, a.rows);
  }

  void run(const LaunchCommand& command) {
    const CheckedEntry entry = find_kernel(kernels_, command.id, command.bytes);
    const bool per_group = command.schedule == Schedule::team_per_group;
    ++device_.counts.launches;
    shuffler_.permute(groups_, command.groups);
    for (const int group : groups_) {
      try {
        scheduler_.run(entry, command.arguments.data(), group,
                       per_group ? fibers_per_group : fibers_per_device);
      } catch (const std::logic_error& error) {
        throw std::logic_error("kernel " + std::to_string(command.id) + ", group " +
                               std::to_string(group) + ", " + scheduler_.whereabouts() + ": " +
                               error.what());
      }
    }
  }

  const CheckedKernels& kernels_;
  CheckedDevice& device_;
  Shuffler shuffler_;
  FiberScheduler scheduler_;
  std::vector<Command> pending_;
  std::vector<int> groups_;
};

class CheckedBackend final : public Backend {
 public:
  CheckedBackend(const BackendOptions& options, const CheckedKernels& kernels)
      : kernels_(kernels), threads_(options.threads), next_seed_(options.seed) {}

  [[nodiscard]] std::string name() const override { return "checked"; }
  [[nodiscard]] std::string description() const override {
    return "a GPU's worst behaviour, acted out on the CPU";
  }
  [[nodiscard]] bool asynchronous() const override { return true; }
  [[nodiscard]] std::size_t total_memory() const override { return host_memory_bytes(); }

  Memory allocate(std::size_t bytes) override { return allocate_in(MemorySpace::device, bytes); }
  Memory allocate_pinned(std::size_t bytes) override {
    return allocate_in(MemorySpace::pinned, bytes);
  }
  std::unique_ptr<Queue> make_queue() override {
    Recording::forbid("make a queue");
    return std::make_unique<CheckedQueue>(kernels_, *device_, next_seed_++);
  }

  [[nodiscard]] int host_threads() const override { return threads_.count(); }
  void for_each_on_host(int count, void (*job)(void*, int), void* context) override {
    threads_.for_each(count, job, context);
  }

  [[nodiscard]] CheckedCounts counts() const {
    const std::lock_guard lock(device_->mutex);
    return device_->counts;
  }

 private:
  Memory allocate_in(MemorySpace space, std::size_t bytes) {
    Recording::forbid("allocate");
    Memory::deleter_type release = [device = device_](std::byte* memory) {
      Recording::note_free();
      const std::lock_guard lock(device->mutex);
      device->free(memory);
    };
    const std::lock_guard lock(device_->mutex);
    return {device_->allocate(bytes, space), std::move(release)};
  }

  const CheckedKernels& kernels_;
  HostThreads threads_;
  std::atomic<std::uint64_t> next_seed_;
  /// Shared with the deleters, since memory may outlive its back end.
  std::shared_ptr<CheckedDevice> device_ = std::make_shared<CheckedDevice>();
};

}  // namespace

CheckedCounts checked_counts(const Backend& backend) {
  return dynamic_cast<const CheckedBackend&>(backend).counts();
}

std::unique_ptr<Backend> make_checked_backend(const BackendOptions& options,
                                              const CheckedKernels& kernels) {
  return std::make_unique<CheckedBackend>(options, kernels);
}

}  // namespace berm
