// A float's bits as an integer, for atomics and for a NaN that is the same on every processor.
#pragma once

#include "kernels/math/scalar.hpp"

namespace berm {

BERM_INLINE int bits_of(float value) {
  int bits = 0;
  memcpy(&bits, &value, sizeof(bits));
  return bits;
}

BERM_INLINE float float_with(int bits) {
  float value = 0;
  memcpy(&value, &bits, sizeof(value));
  return value;
}

/// Turns a float's bits into an integer that sorts as the floats do, and back again.
BERM_INLINE int flip_negative(int bits) { return bits < 0 ? bits ^ 0x7FFFFFFF : bits; }

/// A quiet NaN. As an integer it is above every number.
inline constexpr int no_reading_bits = 0x7FC00000;

BERM_INLINE float no_reading() { return float_with(no_reading_bits); }

BERM_INLINE double no_volume() {
  const std::uint64_t bits = 0x7FF8000000000000ULL;
  double value = 0;
  memcpy(&value, &bits, sizeof(value));
  return value;
}

}  // namespace berm
