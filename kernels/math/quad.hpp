// Moves records of four floats between memory and lanes, transposing them in registers.
//
// This beats hardware gathers several times over, and on a GPU it is one 16-byte load.
#pragma once

#include "kernels/math/span.hpp"
#include "kernels/math/vec3.hpp"

namespace berm {

template <class L>
struct alignas(sizeof(L) > 16 ? sizeof(L) : 16) Quad {
  Vec3<L> vector;
  L scalar;
};

/// `quad` plus `scale` times `step`, whose scalar is zero. All four at once suit a vector unit.
BERM_INLINE Quad<float> advanced(const Quad<float>& quad, const Quad<float>& step, float scale) {
  return {fused(step.vector, scale, quad.vector), fused(step.scalar, scale, quad.scalar)};
}

/// An index that is kept times four. An x86 address can scale a register by eight at most, and so
/// reaches records of 32 bytes with no instruction of its own.
struct RecordIndex {
  unsigned fourfold;

  BERM_METHOD RecordIndex& operator=(int index) {
    fourfold = 4 * static_cast<unsigned>(index);
    return *this;
  }
  BERM_METHOD operator int() const { return static_cast<int>(fourfold / 4); }
};

/// The quads at one place in each of an array's records.
template <class Record>
struct QuadField {
  Span<Record> records;
  int place;  ///< Which of the record's quads.

  BERM_METHOD Quad<float>& operator[](int index) const {
    return reinterpret_cast<Quad<float>*>(&records[index])[place];
  }

  BERM_METHOD Quad<float>& operator[](RecordIndex index) const {
#ifdef BERM_CHECK_BOUNDS
    static_cast<void>(records[index]);
#endif
    char* first = reinterpret_cast<char*>(records.data) + sizeof(Quad<float>) * place;
    return *reinterpret_cast<Quad<float>*>(first +
                                           std::uint64_t{index.fourfold} * (sizeof(Record) / 4));
  }
};

#ifdef BERM_HAS_LANES_8
/// Transposes the 4 × 4 block in each 128-bit part.
BERM_INLINE Quad<Floats8> transposed(Floats8 a, Floats8 b, Floats8 c, Floats8 d) {
  const Floats8 ab_low = _mm256_unpacklo_ps(a, b);
  const Floats8 ab_high = _mm256_unpackhi_ps(a, b);
  const Floats8 cd_low = _mm256_unpacklo_ps(c, d);
  const Floats8 cd_high = _mm256_unpackhi_ps(c, d);
  return {{_mm256_shuffle_ps(ab_low, cd_low, 0x44), _mm256_shuffle_ps(ab_low, cd_low, 0xEE),
           _mm256_shuffle_ps(ab_high, cd_high, 0x44)},
          _mm256_shuffle_ps(ab_high, cd_high, 0xEE)};
}

/// Joins the quads of lanes 0 and 4 of `index`.
template <class Field, class Index>
BERM_INLINE void load_parts(Floats8& parts, const Field& field, const Index* index) {
  // A blend has four ports to go to, and an insertion one.
  const auto* high = reinterpret_cast<const __m128*>(&field[index[4]]);
  const __m128 low = _mm_load_ps(&field[index[0]].vector.x);
  parts = _mm256_blend_ps(_mm256_zextps128_ps256(low), _mm256_broadcast_ps(high), 0xF0);
}

template <class Field, class Index>
BERM_INLINE void store_parts(Floats8 parts, const Field& field, const Index* index) {
  _mm256_storeu2_m128(&field[index[4]].vector.x, &field[index[0]].vector.x, parts);
}
#endif

#ifdef BERM_HAS_LANES_16
BERM_INLINE Quad<Floats16> transposed(Floats16 a, Floats16 b, Floats16 c, Floats16 d) {
  const Floats16 ab_low = _mm512_maskz_unpacklo_ps(every_lane, a, b);
  const Floats16 ab_high = _mm512_maskz_unpackhi_ps(every_lane, a, b);
  const Floats16 cd_low = _mm512_maskz_unpacklo_ps(every_lane, c, d);
  const Floats16 cd_high = _mm512_maskz_unpackhi_ps(every_lane, c, d);
  return {{_mm512_maskz_shuffle_ps(every_lane, ab_low, cd_low, 0x44),
           _mm512_maskz_shuffle_ps(every_lane, ab_low, cd_low, 0xEE),
           _mm512_maskz_shuffle_ps(every_lane, ab_high, cd_high, 0x44)},
          _mm512_maskz_shuffle_ps(every_lane, ab_high, cd_high, 0xEE)};
}

template <class Field, class Index>
BERM_INLINE void load_parts(Floats16& parts, const Field& field, const Index* index) {
  Floats8 low;
  Floats8 high;
  load_parts(low, field, index);
  load_parts(high, field, index + 8);
  parts = __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
}

template <class Field, class Index>
BERM_INLINE void store_parts(Floats16 parts, const Field& field, const Index* index) {
  store_parts(Floats8{__builtin_shufflevector(parts, parts, 0, 1, 2, 3, 4, 5, 6, 7)}, field, index);
  store_parts(Floats8{__builtin_shufflevector(parts, parts, 8, 9, 10, 11, 12, 13, 14, 15)}, field,
              index + 8);
}
#endif

/// Quad `place` of the records at `index[0 .. width)`.
template <class L, class Record, class Index>
BERM_INLINE Quad<L> gather(Span<Record> records, int place, const Index* index) {
  const QuadField<Record> field{records, place};
  if constexpr (lane_width<L> == 1) {
    return field[*index];
  } else {
    L a;
    L b;
    L c;
    L d;
    load_parts(a, field, index);
    load_parts(b, field, index + 1);
    load_parts(c, field, index + 2);
    load_parts(d, field, index + 3);
    return transposed(a, b, c, d);
  }
}

template <class L, class Record, class Index>
BERM_INLINE void scatter(const Quad<L>& quad, Span<Record> records, int place, const Index* index) {
  const QuadField<Record> field{records, place};
  if constexpr (lane_width<L> == 1) {
    field[*index] = quad;
  } else {
    const Quad<L> parts = transposed(quad.vector.x, quad.vector.y, quad.vector.z, quad.scalar);
    store_parts(parts.vector.x, field, index);
    store_parts(parts.vector.y, field, index + 1);
    store_parts(parts.vector.z, field, index + 2);
    store_parts(parts.scalar, field, index + 3);
  }
}

}  // namespace berm
