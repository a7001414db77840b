// The memory that the worlds of a simulation may take between them.
#pragma once

#include <atomic>
#include <cstddef>
#include <new>

#include "device/runtime/backend.hpp"

namespace berm {

/// Several threads may use it at once.
class MemoryBudget {
 public:
  explicit MemoryBudget(std::size_t limit) : limit_(limit) {}

  [[nodiscard]] std::size_t limit() const { return limit_; }

  /// Throws std::bad_alloc past the limit. The budget must outlive the memory.
  Memory allocate(Backend& backend, std::size_t bytes) {
    Memory memory;
    const std::size_t taken = used_ += bytes;
    try {
      if (taken > limit_) throw std::bad_alloc();
      memory = backend.allocate(bytes);
    } catch (...) {
      used_ -= bytes;
      throw;
    }
    auto give_back = [this, bytes, free = memory.get_deleter()](std::byte* block) {
      free(block);
      used_ -= bytes;
    };
    return {memory.release(), std::move(give_back)};
  }

 private:
  std::size_t limit_;
  std::atomic<std::size_t> used_ = 0;
};

}  // namespace berm
