// Turns the lanes that pass a test into a list of indices, with no branch on any of them.
#pragma once

#include "kernels/math/int_lanes.hpp"
#include "kernels/math/quad.hpp"

namespace berm {

/// The runs that a neighbour search tries are short, so wider vectors would be mostly idle.
inline constexpr int most_list_lanes = 8;
template <int Lanes>
using ListLane = Lane<(Lanes < most_list_lanes ? Lanes : most_list_lanes)>;

/// The first quads of as many records as there are lanes, from `first` on.
template <class L, class Record>
BERM_INLINE Quad<L> load_quads(Span<Record> records, int first, int place = 0) {
  const int index[most_list_lanes] = {0, 1, 2, 3, 4, 5, 6, 7};
  if constexpr (lane_width<L> == 1) return gather<L>(records, place, &first);
  return gather<L>(Span<Record>{&records[first], lane_width<L>}, place, index);
}

template <class L, class Record>
BERM_INLINE void store_quads(const Quad<L>& quads, Span<Record> records, int first, int place = 0) {
  const int index[most_list_lanes] = {0, 1, 2, 3, 4, 5, 6, 7};
  if constexpr (lane_width<L> == 1) return scatter(quads, records, place, &first);
  scatter(quads, Span<Record>{&records[first], lane_width<L>}, place, index);
}

BERM_INLINE void store_indices(RecordIndex* to, int index) { *to = index; }

/// 0, 1, 2 and so on.
template <class L>
BERM_INLINE L lane_numbers() {
  const float numbers[most_list_lanes] = {0, 1, 2, 3, 4, 5, 6, 7};
  static_assert(lane_width<L> <= most_list_lanes);
  return load_unaligned<L>(numbers);
}

/// A bit for each lane whose index, counted from `first`, is below `end`.
template <class L>
BERM_INLINE unsigned lanes_before(int first, int end) {
  return (1U << static_cast<unsigned>(smaller(end - first, lane_width<L>))) - 1;
}

/// Calls `visit(lane)` for each lane that has its bit.
template <class L, class Visit>
BERM_INLINE void visit_lanes(unsigned bits, Visit&& visit) {
  if constexpr (lane_width<L> == 1) {
    if ((bits & 1U) != 0) visit(0);
  } else {
    for (; bits != 0; bits &= bits - 1) visit(lowest_set_bit(bits));
  }
}

template <class L>
BERM_INLINE int count_bits(unsigned bits) {
  if constexpr (lane_width<L> == 1) {
    return static_cast<int>(bits);
  } else {
    return __builtin_popcount(bits);
  }
}

template <class L>
BERM_INLINE float least_lane(L a) {
  float least = lane_value(a, 0);
  for (int lane = 1; lane < lane_width<L>; ++lane) least = smaller(least, lane_value(a, lane));
  return least;
}

template <class L>
BERM_INLINE float greatest_lane(L a) {
  return -least_lane(-a);
}

/// The lowest `count` of the bits. For a count outside [0, 32), it may be any of them.
BERM_INLINE unsigned low_bits(unsigned bits, int count) {
#ifdef BERM_HAS_LANES_8
  return _bzhi_u32(bits, count);
#else
  return bits & ((1U << (static_cast<unsigned>(count) % 32)) - 1);
#endif
}

/// Calls `visit(from, open)` for each vector's worth of a run, with a bit for each lane within it.
/// A vector visits an empty run too, which costs less than a branch that cannot be predicted.
template <class L, class Visit>
BERM_INLINE void visit_vectors(int first, int end, Visit&& visit) {
  if (lane_width<L> == 1 && first >= end) return;
  do {
    visit(first, lanes_before<L>(first, end));
    first += lane_width<L>;
  } while (first < end);
}

#ifdef BERM_HAS_LANES_8
/// For each mask, the places of its set bits, a byte each.
struct BitPlaces {
  std::uint64_t of[256];
};
inline constexpr BitPlaces bit_places = [] {
  BitPlaces places{};
  for (unsigned mask = 0; mask < 256; ++mask) {
    for (unsigned bit = 8; bit-- > 0;) {
      if ((mask >> bit & 1U) != 0) places.of[mask] = places.of[mask] << 8U | bit;
    }
  }
  return places;
}();

/// Of 16 ints, which are eight pairs: the first of each, or `filler` past the first `pairs`.
BERM_INLINE __m256i even_ints(const int* ints, int pairs, int filler) {
  const auto* halves = reinterpret_cast<const float*>(ints);
  const __m256 mixed =
      _mm256_shuffle_ps(_mm256_loadu_ps(halves), _mm256_loadu_ps(halves + 8), 0x88);
  const __m256i even = _mm256_permute4x64_epi64(_mm256_castps_si256(mixed), 0xD8);
  const __m256i within =
      _mm256_cmpgt_epi32(_mm256_set1_epi32(pairs), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
  return _mm256_blendv_epi8(_mm256_set1_epi32(filler), even, within);
}

BERM_INLINE void store_indices(RecordIndex* to, Ints8 indices) { store_ints(to, indices * 4); }

BERM_INLINE unsigned lanes_equal(__m256i ints, int value) {
  return _mm256_movemask_ps(
      _mm256_castsi256_ps(_mm256_cmpeq_epi32(ints, _mm256_set1_epi32(value))));
}
#endif

/// Writes the lanes that have their bit, and may spoil the entries after them.
template <class L>
BERM_INLINE void write_lanes(unsigned bits, L values, float* to) {
#ifdef BERM_HAS_LANES_8
  if constexpr (lane_width<L> == most_list_lanes) {
    values = _mm256_permutevar8x32_ps(values,
                                      _mm256_cvtepu8_epi32(_mm_loadu_si64(&bit_places.of[bits])));
  }
#endif
  static_cast<void>(bits);
  store_unaligned(to, values);
}

/// Writes `first` plus the place of each set bit, and returns how many there are. It may spoil as
/// many entries as there are lanes.
template <class L>
BERM_INLINE int write_set_lanes(unsigned bits, int first, int* to) {
#ifdef BERM_HAS_LANES_8
  if constexpr (lane_width<L> == most_list_lanes) {
    const __m256i places = _mm256_cvtepu8_epi32(_mm_loadu_si64(&bit_places.of[bits]));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to),
                        _mm256_add_epi32(places, _mm256_set1_epi32(first)));
    return __builtin_popcount(bits);
  }
#endif
  *to = first;
  return static_cast<int>(bits);
}

}  // namespace berm
