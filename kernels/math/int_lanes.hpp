// Whole numbers beside the lanes of floats: one, or eight.
#pragma once

#include "kernels/math/real.hpp"
#include "kernels/math/span.hpp"

namespace berm {

BERM_INLINE float to_float(int a) { return static_cast<float>(a); }
BERM_INLINE int ints_at(Span<int> values, int place) { return values[place]; }
BERM_INLINE void set_lane(int& lanes, int /*lane*/, int value) { lanes = value; }
BERM_INLINE float with_sign_of(float size, float sign) { return copysignf(size, sign); }

#ifdef BERM_HAS_LANES_8
using Ints8 = int __attribute__((vector_size(32)));

BERM_INLINE Ints8 floor_to_int(Floats8 a) { return reinterpret_cast<Ints8>(floor_to_words(a)); }
BERM_INLINE Floats8 to_float(Ints8 a) { return __builtin_convertvector(a, Floats8); }
BERM_INLINE Ints8 ints_at(Span<int> values, Ints8 places) {
  return Ints8{values[places[0]], values[places[1]], values[places[2]], values[places[3]],
               values[places[4]], values[places[5]], values[places[6]], values[places[7]]};
}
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

}  // namespace berm
