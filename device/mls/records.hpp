// Arrays of records that lie field by field, so that neighbouring particles load as lanes.
#pragma once

#include "kernels/math/real.hpp"
#include "kernels/math/span.hpp"

namespace berm {

/// Particles go in blocks of the widest lanes.
inline constexpr int block_particles = 16;

BERM_INLINE int blocks_for(int count) { return (count + block_particles - 1) / block_particles; }

template <template <class> class Record>
inline constexpr int fields_in = sizeof(Record<float>) / sizeof(float);

/// Each block's fields lie together. For what a particle reads of itself alone.
template <template <class> class Record>
struct Blocks {
  template <class L>
  using Of = Record<L>;

  Span<float> values;

  BERM_METHOD static std::int64_t size_for(int count) {
    return std::int64_t{blocks_for(count)} * block_particles * fields_in<Record>;
  }
  [[nodiscard]] BERM_METHOD int place(int i) const {
    return (i & -block_particles) * fields_in<Record> + (i & (block_particles - 1));
  }
  [[nodiscard]] BERM_METHOD static int pitch() { return block_particles; }
};

/// An odd count of cache lines, or the planes would all compete for the same ones.
BERM_INLINE int plane_pitch(int count) { return ((blocks_for(count) + 1) | 1) * block_particles; }

/// Each field is a plane of all the particles, with a block of zeros on both sides. Lanes may be
/// loaded from any particle on.
template <template <class> class Record>
struct Planes {
  template <class L>
  using Of = Record<L>;

  Span<float> values;
  int plane;  ///< The pitch.

  BERM_METHOD static std::int64_t size_for(int count) {
    return std::int64_t{plane_pitch(count)} * fields_in<Record> + block_particles;
  }
  [[nodiscard]] BERM_METHOD static int place(int i) { return block_particles + i; }
  [[nodiscard]] BERM_METHOD int pitch() const { return plane; }

  /// The member that starts at a field.
  template <template <class> class Member>
  [[nodiscard]] BERM_METHOD Planes<Member> from(int field) const {
    const int first = field * plane;
    return {{values.data + first, values.size - first}, plane};
  }
};

template <class L>
struct Unaligned {
  using Type [[gnu::aligned(4)]] = L;
};
template <>
struct Unaligned<float> {
  using Type = float;
};

/// The records of particle i and of those after it, one in each lane.
template <class L, class Array>
BERM_INLINE typename Array::template Of<L> load(const Array& array, int i) {
  typename Array::template Of<L> record;
  constexpr int fields = sizeof(record) / (sizeof(L));
  const std::ptrdiff_t pitch = array.pitch();
  const float* first = &array.values[array.place(i)];
  BERM_UNROLL
  for (int field = 0; field < fields; ++field) {
    reinterpret_cast<L*>(&record)[field] =
        *reinterpret_cast<const typename Unaligned<L>::Type*>(first + field * pitch);
  }
  return record;
}

/// `i` is a multiple of the lanes.
template <class L, class Array>
BERM_INLINE void store(const Array& array, int i, const typename Array::template Of<L>& record) {
  constexpr int fields = sizeof(record) / (sizeof(L));
  const std::ptrdiff_t pitch = array.pitch();
  float* first = &array.values[array.place(i)];
  BERM_UNROLL
  for (int field = 0; field < fields; ++field) {
    store_lanes(first + field * pitch, reinterpret_cast<const L*>(&record)[field]);
  }
}

}  // namespace berm
