// Visits a run of the contacts of spheres that share no particle.
#pragma once

#include "device/particles/read_ahead.hpp"
#include "kernels/contact/sphere_visit.hpp"

namespace berm {

/// Up to so many groups of open rows join the batches, since a branch for each would cost more.
inline constexpr int most_open_groups = 4;

template <class L, bool Boundary>
BERM_INLINE void visit_spheres(const Sweep& sweep, int row) {
  SphereVisit<L, Boundary> visit;
  visit.begin(group_at<L>(sweep.arrays, row), sweep.arrays.motions, sweep.arrays.points,
              sweep.over);
  if (!visit.is_loaded()) return;
  visit.limit_friction();
  visit.find_rolling();
  visit.limit_rolling();
  visit.end(sweep.arrays.motions);
}

/// Of the rows from `first` to `end`, which are whole groups. Those past `loaded_end` were open in
/// the last step, and most of their visits end early.
template <class L, bool Boundary, bool ReadsAhead>
BERM_INLINE void visit_sphere_run(const Sweep& sweep, int first, int end, int loaded_end) {
  constexpr int lanes = lane_width<L>;
  const RowArrays& arrays = sweep.arrays;
  RowStream<L, ReadsAhead> stream(sweep);
  const int batched = end - loaded_end > most_open_groups * lanes ? loaded_end : end;
  while (first < batched) {
    SphereVisit<L, Boundary> visits[groups_per_batch];
    const int count = smaller((batched - first + lanes - 1) / lanes, groups_per_batch);
    const auto each = [&](auto&& step) BERM_LAMBDA {
      int row = first;
      BERM_KEEP_LOOP
      for (auto* visit = visits; visit < visits + count; ++visit, row += lanes) {
        stream.ask_for_rows();
        step(*visit, row);
      }
    };
    stream.follow(first);
    each([&](auto& visit, int row) BERM_LAMBDA {
      stream.ask_for_rows();
      visit.begin(group_at<L>(arrays, row), arrays.motions, arrays.points, sweep.over);
    });
    each([&](auto& visit, int row) BERM_LAMBDA {
      stream.ask_for_motions(row);
      stream.template ask_for_next_batch<0>(row);
      visit.limit_friction();
    });
    each([](auto& visit, int /*row*/) BERM_LAMBDA { visit.find_rolling(); });
    each([&](auto& visit, int row) BERM_LAMBDA {
      stream.template ask_for_next_batch<1>(row);
      visit.limit_rolling();
    });
    each([&](auto& visit, int /*row*/) BERM_LAMBDA { visit.end(arrays.motions); });
    first += count * lanes;
  }
  for (; first < end; first += lanes) {
    stream.ask_for_open_rows(first);
    stream.ask_for_motions(first);
    visit_spheres<L, Boundary>(sweep, first);
  }
}

}  // namespace berm
