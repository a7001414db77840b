// What a back end does for the rest of berm: it holds memory and runs queues of copies and kernels.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "device/runtime/options.hpp"

namespace berm {

/// The back end that was asked for is not there. The message says what to do instead.
class BackendUnavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Memory aligned to 64 bytes, with undefined content. Free it only when no queued work uses it.
using Memory = std::unique_ptr<std::byte, std::function<void(std::byte*)>>;

/// Who runs one group of a launch. The choice changes the speed and never the result.
enum class Schedule {
  team_per_group,  ///< A thread block, or one CPU thread. Groups may run at the same time.
  whole_device,    ///< Every thread there is takes the groups one after another.
};

/// The most that a kernel's arguments may take.
inline constexpr std::size_t max_argument_bytes = 512;

/// y = A·x, in device memory. A is in compressed rows, and x and y lie column by column.
struct ProductArrays {
  int rows;
  int columns;
  int entries;
  const int* starts;
  const int* indices;
  const float* values;
  int vectors;  ///< The columns of x and of y.
  const float* x;
  int x_pitch;
  float* y;
  int y_pitch;
};

/// Queues its product. It does not outlive its queue, and is not recorded.
using Product = std::function<void()>;

/// Work in order. Nothing need have happened until `wait` returns. One thread uses a queue at a
/// time; different queues may be used at once. A queue does not outlive its back end.
class Queue {
 public:
  virtual ~Queue() = default;

  /// `pinned` comes from `Backend::allocate_pinned`, and is the queue's until the next `wait`.
  virtual void upload(void* device, const void* pinned, std::size_t bytes) = 0;
  virtual void download(void* pinned, const void* device, std::size_t bytes) = 0;
  /// Copies `rows` rows of `bytes` each within the device. Source and target do not overlap.
  /// A `from_pitch` of 0 repeats one row.
  virtual void copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                         std::size_t bytes, std::size_t rows) = 0;
  virtual void zero(void* device, std::size_t bytes) = 0;

  /// May allocate. Empty if the back end lacks the library for it.
  virtual Product make_product(const ProductArrays& arrays) = 0;

  /// Runs `Kernel::run(team, arguments, group)` for each group. The arguments are copied.
  template <class Kernel>
  void launch(const typename Kernel::Arguments& arguments, int groups, Schedule schedule) {
    static_assert(std::is_trivially_copyable_v<typename Kernel::Arguments>);
    static_assert(sizeof(arguments) <= max_argument_bytes);
    launch_by_id(Kernel::id, &arguments, sizeof(arguments), groups, schedule);
  }

  /// Records the uploads, launches and downloads that `work` queues as the queue's graph, in place
  /// of any earlier one, and runs none of them. `work` may not wait, replay, allocate or free.
  virtual void record(const std::function<void()>& work) = 0;
  /// Queues the graph. Allocates nothing.
  virtual void replay() = 0;

  virtual void wait() = 0;

 protected:
  virtual void launch_by_id(int id, const void* arguments, std::size_t bytes, int groups,
                            Schedule schedule) = 0;
};

class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual std::string description() const = 0;
  /// Whether queued work runs apart from the thread that queued it, so that the host has time to
  /// spare before `wait`.
  [[nodiscard]] virtual bool asynchronous() const = 0;
  [[nodiscard]] virtual std::size_t total_memory() const = 0;

  /// Both throw std::bad_alloc, and may be called from several threads.
  virtual Memory allocate(std::size_t bytes) = 0;
  virtual Memory allocate_pinned(std::size_t bytes) = 0;
  virtual std::unique_ptr<Queue> make_queue() = 0;

  [[nodiscard]] virtual int host_threads() const = 0;
  /// Calls `job(context, i)` for i in [0, count) on the host's threads, and returns when all are
  /// done. An exception from a job comes out of here.
  virtual void for_each_on_host(int count, void (*job)(void*, int), void* context) = 0;
};

/// `automatic` takes the GPU where there is one. Throws BackendUnavailable.
std::unique_ptr<Backend> make_backend(const BackendOptions& options);

}  // namespace berm
