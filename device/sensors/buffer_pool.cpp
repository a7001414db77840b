#include "device/sensors/buffer_pool.hpp"

#include <algorithm>
#include <list>
#include <mutex>

#include "device/runtime/gpu_sharing.hpp"

namespace berm {

/// A list, so that giving a buffer back allocates nothing and cannot fail.
struct BufferPool::Shelf {
  std::mutex mutex;
  std::list<Buffer> idle;
};

BufferPool::BufferPool(Backend& backend) : backend_(backend), shelf_(std::make_shared<Shelf>()) {}

BufferPool::Buffer BufferPool::find_or_allocate(std::size_t bytes) {
  const std::scoped_lock lock(shelf_->mutex);
  std::list<Buffer>& idle = shelf_->idle;
  const auto found = std::ranges::find(idle, bytes, &Buffer::bytes);
  if (found == idle.end()) {
    try {
      return {backend_.allocate(bytes), bytes};
    } catch (const std::bad_alloc&) {
      idle.clear();
      return {backend_.allocate(bytes), bytes};
    }
  }
  if (found->lent) {
    wait_for_whole_gpu(backend_);
    for (Buffer& buffer : idle) buffer.lent = false;
  }
  Buffer buffer = std::move(*found);
  idle.erase(found);
  return buffer;
}

std::shared_ptr<BufferPool::Buffer> BufferPool::take(std::size_t bytes) {
  struct Loan {
    std::list<Buffer> held;
    std::weak_ptr<Shelf> home;

    // With the pool gone the memory is freed, and CUDA waits for the device before it frees.
    ~Loan() {
      if (const std::shared_ptr<Shelf> shelf = home.lock()) {
        const std::scoped_lock lock(shelf->mutex);
        shelf->idle.splice(shelf->idle.end(), held);
      }
    }
  };
  const auto loan = std::make_shared<Loan>();
  loan->home = shelf_;
  return {loan, &loan->held.emplace_back(find_or_allocate(bytes))};
}

}  // namespace berm
