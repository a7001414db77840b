// Whole numbers beside the lanes of floats: one, or eight.
#pragma once

#include "kernels/math/real.hpp"
#include "kernels/math/span.hpp"

namespace berm {

BERM_INLINE float to_float(int a) { return static_cast<float>(a); }
BERM_INLINE int ints_at(Span<int> values, int place) { return values[place]; }
BERM_INLINE int lane_value(int a, int /*lane*/) { return a; }
BERM_INLINE void set_lane(int& lanes, int /*lane*/, int value) { lanes = value; }
BERM_INLINE void store_ints(int* to, int a) { *to = a; }
/// Zero where the mask is not set, and there the place may be anything.
BERM_INLINE int ints_where(bool mask, Span<int> values, int place) {
  return mask ? values[place] : 0;
}
/// Stores a lane of each, then the next of each, and so on.
BERM_INLINE void store_in_turn(int* to, int a, int b) {
  to[0] = a;
  to[1] = b;
}
BERM_INLINE float with_sign_of(float size, float sign) { return copysignf(size, sign); }

#ifdef BERM_HAS_LANES_8
using Ints8 = int __attribute__((vector_size(32)));

BERM_INLINE Ints8 floor_to_int(Floats8 a) { return reinterpret_cast<Ints8>(floor_to_words(a)); }
BERM_INLINE Floats8 to_float(Ints8 a) { return __builtin_convertvector(a, Floats8); }
BERM_INLINE Ints8 ints_at(const int* values, Ints8 places) {
  return reinterpret_cast<Ints8>(
      _mm256_i32gather_epi32(values, reinterpret_cast<__m256i>(places), sizeof(int)));
}
BERM_INLINE Ints8 ints_at(Span<int> values, Ints8 places) { return ints_at(values.data, places); }
BERM_INLINE int lane_value(Ints8 a, int lane) { return a[lane]; }
BERM_INLINE Ints8 ints_where(Ints8 mask, Span<int> values, Ints8 places) {
  return reinterpret_cast<Ints8>(_mm256_mask_i32gather_epi32(
      _mm256_setzero_si256(), values.data, reinterpret_cast<__m256i>(places),
      reinterpret_cast<__m256i>(mask), sizeof(int)));
}
BERM_INLINE void store_ints(void* to, Ints8 a) {
  _mm256_storeu_si256(static_cast<__m256i*>(to), reinterpret_cast<__m256i>(a));
}
BERM_INLINE void store_in_turn(int* to, Ints8 a, Ints8 b) {
  store_ints(to, __builtin_shufflevector(a, b, 0, 8, 1, 9, 2, 10, 3, 11));
  store_ints(to + 8, __builtin_shufflevector(a, b, 4, 12, 5, 13, 6, 14, 7, 15));
}
BERM_INLINE unsigned sign_bits(Ints8 a) { return lane_bits(a); }
BERM_INLINE void set_lane(Ints8& lanes, int lane, int value) { lanes[lane] = value; }

/// The same bits as the other type.
BERM_INLINE Ints8 as_ints(Floats8 a) { return reinterpret_cast<Ints8>(a); }
BERM_INLINE Floats8 as_floats(Ints8 a) { return reinterpret_cast<Floats8>(a); }

BERM_INLINE Floats8 with_sign_of(Floats8 size, Floats8 sign) {
  constexpr int rest = 0x7FFFFFFF;
  return as_floats((as_ints(size) & rest) | (as_ints(sign) & ~rest));
}
#endif

template <class L>
using IntsOf = decltype(floor_to_int(L{}));

template <class L>
BERM_INLINE IntsOf<L> load_ints(const int* from) {
  if constexpr (lane_width<L> == 1) {
    return *from;
  } else {
    IntsOf<L> lanes;
    memcpy(&lanes, from, sizeof(lanes));
    return lanes;
  }
}

}  // namespace berm
