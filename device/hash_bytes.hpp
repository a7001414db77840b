// A quick hash of some memory, for telling states apart. It is no defence against forgery.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "kernels/math/scalar.hpp"

namespace berm {

inline std::uint64_t hash_bytes(std::uint64_t hash, const void* data, std::size_t bytes) {
  for (std::size_t at = 0; at < bytes; at += sizeof(std::uint64_t)) {
    std::uint64_t word = 0;
    std::memcpy(&word, static_cast<const char*>(data) + at, std::min(sizeof(word), bytes - at));
    hash = hashed(hash, word);
  }
  return hash;
}

}  // namespace berm
