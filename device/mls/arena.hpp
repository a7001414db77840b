// Arrays in one allocation on the device, and plain copies to and from them.
#pragma once

#include <algorithm>
#include <cstring>
#include <limits>
#include <span>
#include <utility>

#include "device/memory_budget.hpp"
#include "kernels/math/span.hpp"

namespace berm {

struct Arena {
  Memory memory;
  std::size_t bytes = 0;
};

/// `declare(place)` calls `place(span, count)` for each array, and is called twice. Throws
/// std::bad_alloc.
template <class Declare>
Arena make_arena(Backend& backend, MemoryBudget& budget, const Declare& declare) {
  constexpr std::size_t alignment = 64;
  Arena arena;
  const auto place = [&]<class T>(Span<T>& span, std::int64_t count) {
    if (count > std::numeric_limits<int>::max()) throw std::bad_alloc();
    if (arena.memory) {
      span = {reinterpret_cast<T*>(arena.memory.get() + arena.bytes), static_cast<int>(count)};
    }
    arena.bytes += (count * sizeof(T) + alignment - 1) / alignment * alignment;
  };
  declare(place);
  arena.memory = budget.allocate(backend, std::max(std::exchange(arena.bytes, 0), alignment));
  declare(place);
  return arena;
}

/// Each copy waits, and goes in pieces, so that it takes little pinned memory.
class Courier {
 public:
  Courier(Backend& backend, Queue& queue) : backend_(backend), queue_(queue) {}

  template <class T>
  void send(const Span<T>& to, std::span<const std::remove_const_t<T>> values) {
    auto* there = const_cast<std::byte*>(reinterpret_cast<const std::byte*>(to.data));
    in_pieces(values.size_bytes(), [&](std::size_t at, std::size_t bytes) {
      std::memcpy(pinned_.get(), std::as_bytes(values).data() + at, bytes);
      queue_.upload(there + at, pinned_.get(), bytes);
      queue_.wait();
    });
  }

  template <class T>
  std::vector<T> fetch(const Span<T>& from) {
    std::vector<T> values(from.size);
    const std::span<std::byte> here = std::as_writable_bytes(std::span(values));
    in_pieces(here.size(), [&](std::size_t at, std::size_t bytes) {
      queue_.download(pinned_.get(), reinterpret_cast<const std::byte*>(from.data) + at, bytes);
      queue_.wait();
      std::memcpy(here.data() + at, pinned_.get(), bytes);
    });
    return values;
  }

 private:
  template <class Copy>
  void in_pieces(std::size_t bytes, const Copy& copy) {
    constexpr std::size_t most_bytes = std::size_t{1} << 22;
    if (const std::size_t piece = std::min(bytes, most_bytes); piece > piece_) {
      pinned_ = backend_.allocate_pinned(piece);
      piece_ = piece;
    }
    for (std::size_t at = 0; at < bytes; at += piece_) copy(at, std::min(piece_, bytes - at));
  }

  Backend& backend_;
  Queue& queue_;
  Memory pinned_;
  std::size_t piece_ = 0;
};

}  // namespace berm
