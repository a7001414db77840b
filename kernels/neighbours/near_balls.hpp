// Finds the balls that overlap one, among those that are sorted into a grid.
#pragma once

#include "kernels/math/lane_lists.hpp"
#include "kernels/neighbours/cell_grid.hpp"

namespace berm {

/// Kept part by part, so that a vector loads a run of balls as it lies.
class Balls {
 public:
  /// `room` holds two sets of them, and so eight floats for each item.
  BERM_METHOD explicit Balls(Span<float> room, int set = 0)
      : x_(eighth(room, 4 * set)),
        y_(eighth(room, 4 * set + 1)),
        z_(eighth(room, 4 * set + 2)),
        radii_(eighth(room, 4 * set + 3)) {}

  template <class L>
  [[nodiscard]] BERM_METHOD Quad<L> at(int first) const {
    return {{load_unaligned<L>(&x_[first]), load_unaligned<L>(&y_[first]),
             load_unaligned<L>(&z_[first])},
            load_unaligned<L>(&radii_[first])};
  }

  template <class L>
  BERM_METHOD void put(int first, const Vec3<L>& centres, L radii) const {
    store_unaligned(&x_[first], centres.x);
    store_unaligned(&y_[first], centres.y);
    store_unaligned(&z_[first], centres.z);
    store_unaligned(&radii_[first], radii);
  }

  /// From `point` to the centres from `first` on.
  template <class L>
  [[nodiscard]] BERM_METHOD L squared_distances(const Vec3<L>& point, int first) const {
    const Vec3<L> apart = point - at<L>(first).vector;
    return dot(apart, apart);
  }

  /// A bit for each ball from `first` on that overlaps `own`.
  template <class L>
  [[nodiscard]] BERM_METHOD unsigned overlapping(const Quad<float>& own, int first) const {
    const L range = own.scalar + at<L>(first).scalar;
    return lane_bits(squared_distances(splat<L>(own.vector), first) < range * range);
  }

 private:
  BERM_METHOD static Span<float> eighth(Span<float> room, int index) {
    return {&room[index * (room.size / 8)], room.size / 8};
  }

  Span<float> x_;
  Span<float> y_;
  Span<float> z_;
  Span<float> radii_;
};

/// Searches the 27 cells round an entry, or for an item of the grid those that `visit_ahead` gives.
/// `test(first)` has a bit for each item from `first` on that is wanted. A vector may read past the
/// last item, and what it finds there is ignored.
///
/// Each of its three steps waits on the one before. So a CPU takes a step for several searches
/// before the next.
template <class L, bool Ahead>
class CellSearch {
 public:
  BERM_METHOD void find_runs(const CellGrid& grid, Span<int> starts, int item, int entry) {
    item_ = item;
    entry_ = entry;
    if constexpr (lane_width<L> != 1) {
      int longest = 0;
      BERM_UNROLL
      for (int k = 0; k < runs; ++k) {
        const auto place = static_cast<unsigned>(entry + run_offset(grid, 9 - runs + k));
        const int* run = &starts[static_cast<int>(place & static_cast<unsigned>(grid.size - 1))];
        const int first = Ahead && k == 0 ? item + 1 : run[0];
        const int length = run[3] - first;
        runs_[k].first = first;
        runs_[k].hits = length;
        longest = larger(longest, length);
      }
      longest_ = longest;
    }
  }

  template <class Test>
  BERM_METHOD void test_runs(Test&& test) {
    if constexpr (lane_width<L> != 1) {
      BERM_UNROLL
      for (int k = 0; k < runs; ++k) runs_[k].hits = low_bits(test(runs_[k].first), runs_[k].hits);
    }
  }

  /// Calls `take(first, hits)`.
  template <class Test, class Take>
  BERM_METHOD void take_hits(const CellGrid& grid, Span<int> starts, Test&& test,
                             Take&& take) const {
    if constexpr (lane_width<L> != 1) {
      // Nearly always, no run wraps or is longer than a vector.
      if (__builtin_expect(longest_ <= lane_width<L>, 1)) {
        BERM_UNROLL
        for (int k = 0; k < runs; ++k) take(runs_[k].first, runs_[k].hits);
        return;
      }
    }
    const auto visit = [&](int first, int end) BERM_LAMBDA {
      visit_vectors<L>(first, end,
                       [&](int from, unsigned open) BERM_LAMBDA { take(from, open & test(from)); });
    };
    if constexpr (Ahead) {
      visit_ahead(grid, starts, item_, entry_, visit);
    } else {
      visit_around(grid, starts, entry_, visit);
    }
  }

 private:
  static constexpr int runs = Ahead ? 5 : 9;

  struct Run {
    std::int64_t first;  ///< Were the two alike, GCC would pack them into vectors, at a loss.
    unsigned hits;       ///< Its length, and then the bits.
  };

  int item_;
  int entry_;
  int longest_;
  Run runs_[runs];
};

}  // namespace berm
