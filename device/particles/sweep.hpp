// One Gauss-Seidel sweep over the contacts of spheres or of stones. Most of a step is spent here.
#pragma once

#include "device/particles/row_layout.hpp"
#include "device/particles/sphere_sweep.hpp"
#include "device/particles/stone_sweep.hpp"

namespace berm {

/// Of all the passes: enough to be worth another CPU thread.
inline constexpr int rows_per_thread = 4096;
/// Even a short pass is shared then, or it would drag particles from one core's cache to another's.
inline constexpr int least_shared_rows = 256;

/// A part of a pass has its share of the loaded rows and of the open ones. But for new contacts,
/// both are in the order of the particles, so it is one part of the bed, and stays in the cache of
/// the core that sweeps it.
template <class L, bool Boundary, bool Stony, bool ReadsAhead>
BERM_INLINE void visit_part(const Sweep& sweep, const Pass& pass, int part, int parts) {
  constexpr int lanes = lane_width<L>;
  const int end = pass.first + (pass.count + lanes - 1) / lanes * lanes;
  const int loaded_end = pass.first + pass.loaded;
  // Parts meet between blocks, so that two cores never write one cache line.
  const int middle = loaded_end / rows_per_block * rows_per_block;
  const auto cut = [&](int from, int to, int index) {
    const auto blocks = std::int64_t{to - from} / rows_per_block * index / parts;
    return index == parts ? to : from + static_cast<int>(blocks) * rows_per_block;
  };
  BERM_KEEP_LOOP
  for (int half = parts == 1 ? 1 : 0; half < 2; ++half) {
    const int from = half == 0 ? pass.first : middle;
    const int to = half == 0 ? middle : end;
    const int first = parts == 1 ? pass.first : cut(from, to, part);
    const int last = parts == 1 ? end : cut(from, to, part + 1);
    if constexpr (Stony) {
      visit_stone_run<L, Boundary, ReadsAhead>(sweep, first, last, loaded_end);
    } else {
      visit_sphere_run<L, Boundary, ReadsAhead>(sweep, first, last, loaded_end);
    }
  }
}

template <bool Boundary, bool Stony, class Team>
BERM_STAGE void relax_pass(Team& team, const Sweep& sweep, const Pass& pass, int threads) {
  const auto visit_row = [&](int i) {
    if constexpr (Stony) {
      visit_stones<float, Boundary, false>(sweep, pass.first + i);
    } else {
      visit_spheres<float, Boundary>(sweep, pass.first + i);
    }
  };
  if (is_serial(pass.colour)) {
    team.single([&] {
      for (int i = 0; i < pass.count; ++i) visit_row(i);
    });
  } else if constexpr (Team::lanes == 1) {
    team.for_each(pass.count, visit_row, least_shared_rows);
  } else {
    const int parts = pass.count < least_shared_rows ? 1 : threads;
    const auto visit = [&sweep, &pass, parts](int part) {
      const Sweep own = sweep;  // No store can be thought to change a copy.
      const Pass rows = pass;
      using L = Lane<Team::lanes>;
      // Even requests that are skipped slow the loop, so it is compiled twice.
      if (!Boundary && own.read_ahead_to > 0) {
        visit_part<L, false, Stony, true>(own, rows, part, parts);
      } else {
        visit_part<L, Boundary, Stony, false>(own, rows, part, parts);
      }
    };
    team.for_each(parts, visit, 1);
  }
}

template <bool Stony, class Team>
BERM_STAGE void relax_rows(Team& team, const World& w, Span<Motion> motions, float over) {
  const Work& work = w.work[0];
  const Sweep sweep{row_arrays(w, motions), over, read_ahead_limit<Team::lanes, Stony>(work)};
  const int threads = team.threads_for(work.rows, rows_per_thread);
  for (int p = 0; p < work.pass_count; ++p) {
    const Pass& pass = work.passes[p];
    pass.colour >= first_boundary_colour ? relax_pass<true, Stony>(team, sweep, pass, threads)
                                         : relax_pass<false, Stony>(team, sweep, pass, threads);
  }
}

}  // namespace berm
