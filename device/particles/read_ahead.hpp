// Asks a CPU's cache for what a sweep will need a few blocks on.
//
// A block's fields are not read in the order that they lie, and its particles are scattered, so the
// processor can foresee neither.
#pragma once

#include "device/particles/rows.hpp"

namespace berm {

/// Fewer rows than this stay in the cache, and asking only costs time. That is 4 MB of them, or 22
/// MB where vectors of eight take them slowly enough for the outer cache.
template <int Lanes>
inline constexpr int rows_that_stay_cached = Lanes == 8 ? 240'000 : 48'000;
/// In blocks. No request goes further ahead than the first.
inline constexpr int open_rows_ahead = 12;
inline constexpr int rows_ahead = 6;
inline constexpr int motions_ahead = 4;

/// Hints for a request. What is used once passes through without pushing the particles out.
inline constexpr int used_once = 0;
inline constexpr int outer_cache = 1;

/// Rows below this read ahead. The blocks that they look into are all of pairs.
template <int Lanes, bool Stony>
BERM_INLINE int read_ahead_limit(const Work& work) {
  return work.rows * (Stony ? 2 : 1) > rows_that_stay_cached<Lanes>
             ? work.pair_rows - (open_rows_ahead + groups_per_batch) * rows_per_block
             : 0;
}

/// For the rows of spheres. Where it is not `Active`, it only calls the next batch into the
/// innermost cache.
template <class L, bool Active>
class RowStream {
 public:
  BERM_METHOD explicit RowStream(const Sweep& sweep) : sweep_(sweep) {}

  /// Turns to what lies ahead of `row`.
  BERM_METHOD void follow(int row) {
    if constexpr (Active) {
      next_ = reinterpret_cast<const char*>(&ahead(row, rows_ahead)) +
              lane_ahead(row) * (sizeof(RowBlock) / rows_per_block);
    }
  }

  /// Asks for the next sixth of a group's lines. A request that waits for a free slot stalls the
  /// work behind it, so they are spread over the steps of a visit.
  BERM_METHOD void ask_for_rows() {
    if constexpr (Active) {
      constexpr int lines = (sizeof(RowBlock) * lane_width<L> / rows_per_block / line + 5) / 6;
      BERM_UNROLL
      for (int i = 0; i < lines; ++i, next_ += line) __builtin_prefetch(next_, 0, hint);
    }
  }

  /// Asks for half the lines of the group that is a batch ahead. The steps that wait for the
  /// divider have time for that.
  template <int Half>
  BERM_METHOD void ask_for_next_batch(int row) const {
    if constexpr (!Active && lane_width<L> != 1) {
      constexpr int row_bytes = sizeof(RowBlock) / rows_per_block;
      constexpr int lines = (row_bytes * lane_width<L> / line + 2) / 2;
      const auto first =
          reinterpret_cast<std::uintptr_t>(sweep_.arrays.rows.data) +
          static_cast<std::uintptr_t>(row + groups_per_batch * lane_width<L>) * row_bytes;
      BERM_UNROLL
      for (int i = Half * lines; i < (Half + 1) * lines; ++i)
        __builtin_prefetch(reinterpret_cast<const void*>(first + line * i));
    }
  }

  /// Only for the lines that tell whether a row bears a load.
  BERM_METHOD void ask_for_open_rows(int row) const {
    if constexpr (Active) {
      const RowBlock& block = ahead(row, open_rows_ahead);
      if (lane_ahead(row) == 0) {
        __builtin_prefetch(block.a, 0, hint);
        __builtin_prefetch(block.b, 0, hint);
        for (int field = 0; field < 3; ++field) __builtin_prefetch(block.row[field], 0, hint);
      }
      if (lane_ahead(row) + lane_width<L> == rows_per_block) {
        for (int field = 5; field < 8; ++field) __builtin_prefetch(block.row[field], 0, hint);
        __builtin_prefetch(block.row[10], 0, hint);
        __builtin_prefetch(block.impulse[0], 0, hint);
      }
    }
  }

  /// Of each row's b. Its a follows the last row's, and needs no asking.
  BERM_METHOD void ask_for_motions(int row) const {
    if constexpr (Active) {
      const RecordIndex* b = ahead(row, motions_ahead).b + lane_ahead(row);
      const QuadField<Motion> motions{sweep_.arrays.motions, 0};
      for (int i = 0; i < lane_width<L>; ++i) {
        __builtin_prefetch(&motions[b[i]], 0, outer_cache);
      }
    }
  }

 private:
  static constexpr int line = 64;  ///< Bytes.
  /// Wider vectors also read ahead through beds that the outer cache could keep.
  static constexpr int hint = lane_width<L> == 8 ? used_once : outer_cache;

  [[nodiscard]] BERM_METHOD const RowBlock& ahead(int row, int blocks) const {
    return sweep_.arrays
        .rows[quotient<rows_per_block>(smaller(row, sweep_.read_ahead_to)) + blocks];
  }
  [[nodiscard]] BERM_METHOD int lane_ahead(int row) const {
    return remainder_of<rows_per_block>(smaller(row, sweep_.read_ahead_to));
  }

  const Sweep& sweep_;
  const char* next_ = nullptr;
};

/// Stones' rows are twice as long. This asks for half of the
/// lines that a sweep reads of a block.
template <class L, int Half>
BERM_INLINE void read_stones_ahead(Span<RowBlock> rows, Span<ArmBlock> arms, int row, int limit) {
  if constexpr (lane_width < L >> 1) {
    constexpr int blocks_ahead = 3;
    const int block = row / rows_per_block + blocks_ahead;
    if (row >= limit || row % rows_per_block != 0) return;
    const auto ask = [](const float(*lines)[rows_per_block], int first, int end) BERM_LAMBDA {
      BERM_UNROLL
      for (int line = first; line < end; ++line) __builtin_prefetch(lines[line], 0, outer_cache);
    };
    if constexpr (Half == 0) {
      __builtin_prefetch(rows[block].a, 0, outer_cache);
      __builtin_prefetch(rows[block].b, 0, outer_cache);
      ask(rows[block].row, 0, 3);
      ask(rows[block].row, 5, 9);
      ask(rows[block].row, 10, 12);
      ask(rows[block].impulse, 0, 4);
      ask(arms[block].turning, 0, 3);
    } else {
      ask(arms[block].turning, 3, 18);
      ask(arms[block].coupling, 0, 3);
    }
  }
}

}  // namespace berm
