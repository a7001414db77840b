// Arithmetic on one float or on a vector of them, giving the same bits in every lane.
//
// Only operations that IEEE 754 rounds exactly appear here, and nothing is fused unless it is
// written as `fused`.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "kernels/math/portable.hpp"

#if defined(__AVX2__) && !defined(__CUDACC__)
#include <immintrin.h>
#define BERM_HAS_LANES_8
#ifdef __AVX512F__
#define BERM_HAS_LANES_16
#endif
#endif

namespace berm {

template <int Width>
struct LaneOfWidth;
template <>
struct LaneOfWidth<1> {
  using Type = float;
};

/// `Width` floats that compute as one.
template <int Width>
using Lane = typename LaneOfWidth<Width>::Type;

template <class L>
inline constexpr int lane_width = static_cast<int>(sizeof(L) / sizeof(std::uint32_t));

/// a·b + c, rounded once.
BERM_INLINE float fused(float a, float b, float c) { return fmaf(a, b, c); }
BERM_INLINE float square_root(float a) { return sqrtf(a); }
BERM_INLINE float lane_value(float a, int /*lane*/) { return a; }

#ifdef BERM_HAS_LANES_8
using Floats8 = float __attribute__((vector_size(32)));
template <>
struct LaneOfWidth<8> {
  using Type = Floats8;
};
BERM_INLINE Floats8 fused(Floats8 a, Floats8 b, Floats8 c) { return _mm256_fmadd_ps(a, b, c); }
BERM_INLINE Floats8 square_root(Floats8 a) { return _mm256_sqrt_ps(a); }
BERM_INLINE float lane_value(Floats8 a, int lane) { return a[lane]; }
BERM_INLINE Floats8 smaller(Floats8 a, Floats8 b) { return _mm256_min_ps(a, b); }
BERM_INLINE Floats8 larger(Floats8 a, Floats8 b) { return _mm256_max_ps(a, b); }
#endif

#ifdef BERM_HAS_LANES_16
using Floats16 = float __attribute__((vector_size(64)));
template <>
struct LaneOfWidth<16> {
  using Type = Floats16;
};
// The masked forms, since GCC 12 warns of the undefined vector inside the plain ones.
inline constexpr __mmask16 every_lane = 0xFFFF;
BERM_INLINE Floats16 fused(Floats16 a, Floats16 b, Floats16 c) { return _mm512_fmadd_ps(a, b, c); }
BERM_INLINE Floats16 square_root(Floats16 a) { return _mm512_maskz_sqrt_ps(every_lane, a); }
BERM_INLINE float lane_value(Floats16 a, int lane) { return a[lane]; }
BERM_INLINE Floats16 smaller(Floats16 a, Floats16 b) {
  return _mm512_maskz_min_ps(every_lane, a, b);
}
BERM_INLINE Floats16 larger(Floats16 a, Floats16 b) {
  return _mm512_maskz_max_ps(every_lane, a, b);
}
#endif

// Defined as the x86 instructions are: the second argument wins a tie or a NaN. Beware of
// smaller(x, 0.0F): nvcc turns it into an instruction that keeps the sign of -0, as x86 does not.
template <class T>
BERM_INLINE T smaller(T a, T b) {
  return a < b ? a : b;
}
template <class T>
BERM_INLINE T larger(T a, T b) {
  return a > b ? a : b;
}

/// A NaN comes out as `low`.
template <class T>
BERM_INLINE T clamped(T value, T low, T high) {
  return smaller(larger(value, low), high);
}

template <class L>
BERM_INLINE L splat(float value) {
  return value - L{};  // Adding zero instead would lose the sign of -0.
}

/// `from` is aligned to the lane type. A vector of floats may alias floats.
template <class L>
BERM_INLINE L load_lanes(const float* from) {
  return *reinterpret_cast<const L*>(from);
}

template <class L>
BERM_INLINE void store_lanes(float* to, L value) {
  *reinterpret_cast<L*>(to) = value;
}

/// In the widest pieces that there are. GCC would take 16 bytes at a time.
template <class Record>
BERM_INLINE void copy_record(Record& to, const Record& from) {
#ifdef BERM_HAS_LANES_8
  constexpr std::size_t whole = sizeof(Record) / 32 * 32;
  char* into = reinterpret_cast<char*>(&to);
  const char* source = reinterpret_cast<const char*>(&from);
  BERM_UNROLL
  for (std::size_t at = 0; at < whole; at += 32) {
    _mm256_storeu_ps(reinterpret_cast<float*>(into + at),
                     _mm256_loadu_ps(reinterpret_cast<const float*>(source + at)));
  }
  memcpy(into + whole, source + whole, sizeof(Record) - whole);
#else
  to = from;
#endif
}

/// One float goes without `memcpy`, which nvcc may do byte by byte.
template <class L>
BERM_INLINE L load_unaligned(const float* from) {
  if constexpr (lane_width<L> == 1) {
    return *from;
  } else {
    L value;
    memcpy(&value, from, sizeof(value));
    return value;
  }
}

template <class L>
BERM_INLINE void store_unaligned(float* to, L value) {
  if constexpr (lane_width<L> == 1) {
    *to = value;
  } else {
    memcpy(to, &value, sizeof(value));
  }
}

}  // namespace berm
