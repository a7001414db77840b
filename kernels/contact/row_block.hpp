// Contact rows stored sixteen abreast, which suits a vector unit and a warp alike.
#pragma once

#include <cstddef>

#include "kernels/contact/contact_law.hpp"

namespace berm {

inline constexpr int rows_per_block = 16;

struct alignas(64) RowBlock {
  RecordIndex a[rows_per_block];  ///< A particle.
  RecordIndex b[rows_per_block];  ///< A particle, or a boundary point.
  float row[14][rows_per_block];
  float impulse[7][rows_per_block];
};

/// Read once a step, so kept out of the sweeps' way.
struct alignas(64) RowLinks {
  RecordIndex contact[rows_per_block];  ///< Where the impulse is kept for the next step.
  RecordIndex source[rows_per_block];   ///< Where the last step kept it.
  float sign[rows_per_block];           ///< -1 if a and b have changed places since.
};

template <class L>
BERM_INLINE Vec3<L> load_vector(const float (*from)[rows_per_block], int lane) {
  return {load_lanes<L>(from[0] + lane), load_lanes<L>(from[1] + lane),
          load_lanes<L>(from[2] + lane)};
}

template <class L>
BERM_INLINE void store_vector(float (*to)[rows_per_block], int lane, const Vec3<L>& vector) {
  store_lanes(to[0] + lane, vector.x);
  store_lanes(to[1] + lane, vector.y);
  store_lanes(to[2] + lane, vector.z);
}

/// Field by field, since GCC would copy the base of a longer row through memory.
template <class L>
BERM_INLINE void load_row(const float (*from)[rows_per_block], int lane, ContactRow<L>& row) {
  row.normal = load_vector<L>(from, lane);
  row.arm_a = load_lanes<L>(from[3] + lane);
  row.arm_b = load_lanes<L>(from[4] + lane);
  row.target = load_lanes<L>(from[5] + lane);
  row.softness = load_lanes<L>(from[6] + lane);
  row.normal_mass = load_lanes<L>(from[7] + lane);
  row.tangent_mass = load_lanes<L>(from[8] + lane);
  row.rolling_mass = load_lanes<L>(from[9] + lane);
  row.cohesion = load_lanes<L>(from[10] + lane);
  row.friction = load_lanes<L>(from[11] + lane);
  row.rolling_arm = load_lanes<L>(from[12] + lane);
  row.inverse_mass_b = load_lanes<L>(from[13] + lane);
}

template <class L>
BERM_INLINE ContactRow<L> load_row(const RowBlock& block, int lane) {
  ContactRow<L> row;
  load_row(block.row, lane, row);
  return row;
}

template <class L>
BERM_INLINE void store_row(RowBlock& block, int lane, const ContactRow<L>& row) {
  store_vector(block.row, lane, row.normal);
  store_lanes(block.row[3] + lane, row.arm_a);
  store_lanes(block.row[4] + lane, row.arm_b);
  store_lanes(block.row[5] + lane, row.target);
  store_lanes(block.row[6] + lane, row.softness);
  store_lanes(block.row[7] + lane, row.normal_mass);
  store_lanes(block.row[8] + lane, row.tangent_mass);
  store_lanes(block.row[9] + lane, row.rolling_mass);
  store_lanes(block.row[10] + lane, row.cohesion);
  store_lanes(block.row[11] + lane, row.friction);
  store_lanes(block.row[12] + lane, row.rolling_arm);
  store_lanes(block.row[13] + lane, row.inverse_mass_b);
}

template <class L>
BERM_INLINE ContactImpulse<L> load_impulse(const RowBlock& block, int lane) {
  return {load_lanes<L>(block.impulse[0] + lane), load_vector<L>(block.impulse + 1, lane),
          load_vector<L>(block.impulse + 4, lane)};
}

template <class L>
BERM_INLINE void store_rolling(RowBlock& block, int lane, const Vec3<L>& rolling) {
  store_vector(block.impulse + 4, lane, rolling);
}

template <class L>
BERM_INLINE void store_impulse(RowBlock& block, int lane, const ContactImpulse<L>& impulse,
                               bool rolls = true) {
  store_lanes(block.impulse[0] + lane, impulse.normal);
  store_vector(block.impulse + 1, lane, impulse.friction);
  if (rolls) store_rolling(block, lane, impulse.rolling);
}

/// The rows of a block from one lane on, all reached from one address. Each step of a visit reads
/// them again, which is quicker than keeping them.
template <class L>
class RowGroup {
 public:
  RowGroup() = default;
  BERM_METHOD RowGroup(RowBlock& block, int lane)
      : first_(reinterpret_cast<char*>(&block) + sizeof(float) * lane) {}

  [[nodiscard]] BERM_METHOD const RecordIndex* a() const {
    return reinterpret_cast<const RecordIndex*>(first_ + offsetof(RowBlock, a));
  }
  [[nodiscard]] BERM_METHOD const RecordIndex* b() const {
    return reinterpret_cast<const RecordIndex*>(first_ + offsetof(RowBlock, b));
  }

  [[nodiscard]] BERM_METHOD ContactRow<L> row() const {
    ContactRow<L> own;
    load_row(lines(offsetof(RowBlock, row)), 0, own);
    return own;
  }

  [[nodiscard]] BERM_METHOD ContactImpulse<L> impulse() const {
    return {load_lanes<L>(impulses()[0]), load_vector<L>(impulses() + 1, 0),
            load_vector<L>(impulses() + 4, 0)};
  }

  BERM_METHOD void put_push(L normal, const Vec3<L>& friction) const {
    store_lanes(impulses()[0], normal);
    store_vector(impulses() + 1, 0, friction);
  }
  BERM_METHOD void put_rolling(const Vec3<L>& rolling) const {
    store_vector(impulses() + 4, 0, rolling);
  }

 private:
  using Line = float[rows_per_block];

  [[nodiscard]] BERM_METHOD Line* lines(unsigned offset) const {
    return reinterpret_cast<Line*>(first_ + offset);
  }
  [[nodiscard]] BERM_METHOD Line* impulses() const { return lines(offsetof(RowBlock, impulse)); }

  char* first_;
};

}  // namespace berm
