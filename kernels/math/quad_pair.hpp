// Moves records of two quads between memory and lanes, each in one piece.
//
// That takes half the loads and stores of moving the quads one by one.
#pragma once

#include "kernels/math/quad.hpp"

namespace berm {

template <class L>
struct QuadPair {
  Quad<L> first;
  Quad<L> second;
};

#ifdef BERM_HAS_LANES_8
/// The even 128-bit parts of `a` and `b` in turn, or the odd ones. It is its own inverse.
template <int Odd>
BERM_INLINE Floats8 interleaved(Floats8 a, Floats8 b) {
  return _mm256_permute2f128_ps(a, b, Odd == 0 ? 0x20 : 0x31);
}

/// As `transposed`, with any finite number for the fourth of each quad.
BERM_INLINE Quad<Floats8> transposed(Floats8 x, Floats8 y, Floats8 z) {
  const Floats8 low = _mm256_unpacklo_ps(x, y);
  const Floats8 high = _mm256_unpackhi_ps(x, y);
  return {{_mm256_shuffle_ps(low, z, 0x04), _mm256_shuffle_ps(low, z, 0x5E),
           _mm256_shuffle_ps(high, z, 0xA4)},
          _mm256_shuffle_ps(high, z, 0xFE)};
}

template <class Field, class Index>
BERM_INLINE void load_records(Floats8& records, const Field& field, const Index* index) {
  records = _mm256_loadu_ps(&field[*index].vector.x);
}

template <class Field, class Index>
BERM_INLINE void store_records(Floats8 records, const Field& field, const Index* index) {
  _mm256_storeu_ps(&field[*index].vector.x, records);
}
#endif

#ifdef BERM_HAS_LANES_16
template <int Odd>
BERM_INLINE Floats16 interleaved(Floats16 a, Floats16 b) {
  constexpr int i = 4 * Odd;
  return __builtin_shufflevector(a, b, i, i + 1, i + 2, i + 3, i + 16, i + 17, i + 18, i + 19,
                                 i + 8, i + 9, i + 10, i + 11, i + 24, i + 25, i + 26, i + 27);
}

BERM_INLINE Quad<Floats16> transposed(Floats16 x, Floats16 y, Floats16 z) {
  return transposed(x, y, z, z);
}

/// Joins the records of lanes 0 and 8 of `index`.
template <class Field, class Index>
BERM_INLINE void load_records(Floats16& records, const Field& field, const Index* index) {
  Floats8 low;
  Floats8 high;
  load_records(low, field, index);
  load_records(high, field, index + 8);
  records = _mm512_maskz_insertf32x8(every_lane, _mm512_castps256_ps512(low), high, 1);
}

template <class Field, class Index>
BERM_INLINE void store_records(Floats16 records, const Field& field, const Index* index) {
  store_records(Floats8{__builtin_shufflevector(records, records, 0, 1, 2, 3, 4, 5, 6, 7)}, field,
                index);
  store_records(Floats8{__builtin_shufflevector(records, records, 8, 9, 10, 11, 12, 13, 14, 15)},
                field, index + 8);
}
#endif

template <int Odd, class L>
BERM_INLINE Quad<L> interleaved(const Quad<L>& a, const Quad<L>& b) {
  return {{interleaved<Odd>(a.vector.x, b.vector.x), interleaved<Odd>(a.vector.y, b.vector.y),
           interleaved<Odd>(a.vector.z, b.vector.z)},
          interleaved<Odd>(a.scalar, b.scalar)};
}

/// Of four lanes in each eight: their first quads in the even 128-bit parts, the second in the odd.
template <class L, class Field, class Index>
BERM_INLINE Quad<L> gather_half(const Field& field, const Index* index) {
  L a;
  L b;
  L c;
  L d;
  load_records(a, field, index);
  load_records(b, field, index + 1);
  load_records(c, field, index + 2);
  load_records(d, field, index + 3);
  return transposed(a, b, c, d);
}

template <class L, class Field, class Index>
BERM_INLINE void scatter_half(const Quad<L>& half, const Field& field, const Index* index) {
  const Quad<L> records = transposed(half.vector.x, half.vector.y, half.vector.z, half.scalar);
  store_records(records.vector.x, field, index);
  store_records(records.vector.y, field, index + 1);
  store_records(records.vector.z, field, index + 2);
  store_records(records.scalar, field, index + 3);
}

/// Both quads of the records at `index[0 .. width)`.
template <class L, class Record, class Index>
BERM_INLINE QuadPair<L> gather_pair(Span<Record> records, const Index* index) {
  if constexpr (lane_width<L> == 1) {
    return {gather<L>(records, 0, index), gather<L>(records, 1, index)};
  } else {
    const QuadField<Record> field{records, 0};
    const Quad<L> low = gather_half<L>(field, index);
    const Quad<L> high = gather_half<L>(field, index + 4);
    return {interleaved<0>(low, high), interleaved<1>(low, high)};
  }
}

template <class L, class Record, class Index>
BERM_INLINE void scatter_pair(const Quad<L>& first, const Quad<L>& second, Span<Record> records,
                              const Index* index) {
  if constexpr (lane_width<L> == 1) {
    scatter(first, records, 0, index);
    scatter(second, records, 1, index);
  } else {
    const QuadField<Record> field{records, 0};
    scatter_half(interleaved<0>(first, second), field, index);
    scatter_half(interleaved<1>(first, second), field, index + 4);
  }
}

/// `value` in the vector of each quad, and zero in its scalar.
template <class L>
BERM_INLINE L in_vectors(float value) {
  L lanes{};
  BERM_UNROLL
  for (int lane = 0; lane < lane_width<L>; ++lane) lanes[lane] = lane % 4 == 3 ? 0 : value;
  return lanes;
}

/// The vectors of two quads of a's records less those of b's, with the scalars of a's. Subtracting
/// first leaves half as much to transpose.
template <class L, class FieldA, class FieldB, class Index>
BERM_INLINE QuadPair<L> gather_difference(const FieldA& of_a, const Index* a, const FieldB& of_b,
                                          const Index* b) {
  if constexpr (lane_width<L> == 1) {
    const Quad<float>* own = &of_a[*a];
    const Quad<float>* other = &of_b[*b];
    return {{own[0].vector - other[0].vector, own[0].scalar},
            {own[1].vector - other[1].vector, own[1].scalar}};
  } else {
    const auto of = [&](int lane) BERM_LAMBDA {
      L own;
      L other;
      load_records(own, of_a, a + lane);
      load_records(other, of_b, b + lane);
      return fused(other, in_vectors<L>(-1), own);
    };
    const Quad<L> low = transposed(of(0), of(1), of(2), of(3));
    const Quad<L> high = transposed(of(4), of(5), of(6), of(7));
    return {interleaved<0>(low, high), interleaved<1>(low, high)};
  }
}

/// Adds to the vectors of both quads of the records, or with a `Sign` of −1 takes from them.
template <int Sign = 1, class L, class Field, class Index>
BERM_INLINE void add_to_pair(const Vec3<L>& first, const Vec3<L>& second, const Field& field,
                             const Index* index) {
  if constexpr (lane_width<L> == 1) {
    Quad<float>* quads = &field[*index];
    quads[0] = {fused(first, float{Sign}, quads[0].vector), quads[0].scalar};
    quads[1] = {fused(second, float{Sign}, quads[1].vector), quads[1].scalar};
  } else {
    const auto add = [&](L change, int lane) BERM_LAMBDA {
      L records;
      load_records(records, field, index + lane);
      store_records(fused(change, in_vectors<L>(Sign), records), field, index + lane);
    };
    const auto add_four = [&](const Quad<L>& changes, int lane) BERM_LAMBDA {
      add(changes.vector.x, lane);
      add(changes.vector.y, lane + 1);
      add(changes.vector.z, lane + 2);
      add(changes.scalar, lane + 3);
    };
    add_four(transposed(interleaved<0>(first.x, second.x), interleaved<0>(first.y, second.y),
                        interleaved<0>(first.z, second.z)),
             0);
    add_four(transposed(interleaved<1>(first.x, second.x), interleaved<1>(first.y, second.y),
                        interleaved<1>(first.z, second.z)),
             4);
  }
}

}  // namespace berm
