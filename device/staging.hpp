// Packs small arrays into one pinned buffer, so that they reach the device in one copy.
#pragma once

#include <cstring>
#include <span>

#include "device/runtime/backend.hpp"
#include "kernels/math/span.hpp"

namespace berm {

/// It keeps its memory from one use to the next, since a GPU stalls to allocate or free.
class Staging {
 public:
  template <class T>
  static std::size_t bytes_for(std::span<const T> values) {
    constexpr std::size_t alignment = 64;
    return (values.size_bytes() + alignment - 1) / alignment * alignment;
  }

  /// Empties it. No queued work may still be using it.
  void begin(Backend& backend, std::size_t bytes) {
    used_ = 0;
    if (bytes <= capacity_) return;
    capacity_ = 0;
    pinned_ = backend.allocate_pinned(bytes + bytes / 2);
    device_ = backend.allocate(bytes + bytes / 2);
    capacity_ = bytes + bytes / 2;
  }

  /// Returns where the values will be on the device.
  template <class T>
  Span<const T> add(std::span<const T> values) {
    if (values.empty()) return {};
    std::memcpy(pinned_.get() + used_, values.data(), values.size_bytes());
    const auto* there = reinterpret_cast<const T*>(device_.get() + used_);
    used_ += bytes_for(values);
    return {there, static_cast<int>(values.size())};
  }

  void send(Queue& queue) const {
    if (used_ > 0) queue.upload(device_.get(), pinned_.get(), used_);
  }

 private:
  Memory pinned_;
  Memory device_;
  std::size_t capacity_ = 0;
  std::size_t used_ = 0;
};

}  // namespace berm
