// Device memory for readings, which comes back for reuse when its last holder lets go.
#pragma once

#include <memory>

#include "device/runtime/backend.hpp"

namespace berm {

class BufferPool {
 public:
  /// A buffer may outlive the pool and its back end, and be let go on any thread.
  struct Buffer {
    Memory memory;
    std::size_t bytes = 0;
    /// Set by whoever lends it to another library, whose streams may read it after it is let go.
    bool lent = false;
  };

  explicit BufferPool(Backend& backend);

  /// With undefined content, and no reader on any stream. Allocates only if all the buffers of this
  /// size are held. Throws std::bad_alloc.
  std::shared_ptr<Buffer> take(std::size_t bytes);

 private:
  struct Shelf;

  Buffer find_or_allocate(std::size_t bytes);

  Backend& backend_;
  std::shared_ptr<Shelf> shelf_;
};

}  // namespace berm
