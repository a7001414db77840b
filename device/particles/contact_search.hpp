// Finds what each particle touches or nearly touches, and which of those contacts it had before.
#pragma once

#include "device/particles/contact_recall.hpp"
#include "device/particles/ground_search.hpp"
#include "device/particles/predicted_balls.hpp"
#include "device/particles/shape_search.hpp"

namespace berm {

/// Starts the lists of the particles from `first` to `end`, and leaves their counts in `marks`.
/// `free` has a bit for each that is not frozen.
template <class L>
BERM_INLINE void list_pairs(const World& w, const CellGrid grid, unsigned free, int first,
                            int end) {
  constexpr int lanes = lane_width<L>;
  static_assert(lanes <= neighbour_slack && lanes <= idle_particles);
  const Balls now(w.balls, 0);
  const Balls later(w.balls, 1);
  const Span<int> starts = w.cell_starts;
  int entries[lanes];
  entries_of(grid, now.at<L>(first).vector, entries);
  CellSearch<L, true> searches[lanes];
  const auto each = [&](auto&& step) BERM_LAMBDA {
    BERM_KEEP_LOOP
    for (int k = 0; k < (lanes == 1 ? 1 : end - first); ++k) step(searches[k], first + k);
  };
  each([&](auto& search, int i)
           BERM_LAMBDA { search.find_runs(grid, starts, i, entries[lanes == 1 ? 0 : i - first]); });
  each([&](auto& search, int i) BERM_LAMBDA {
    const BallTest<L> balls(now, later, i);
    search.test_runs([&](int from) BERM_LAMBDA { return balls.hits(from); });
  });
  const NeighbourList lists = neighbour_list(w, 0);
  each([&, marks = w.marks, particles = w.particles](const auto& search, int i) BERM_LAMBDA {
    NeighbourList list{lists.entries, i * (lists.room + neighbour_slack), lists.room, 0};
    const auto test = [&](int from) BERM_LAMBDA { return BallTest<L>(now, later, i).hits(from); };
    if ((free >> (i - first) & 1U) != 0) {
      search.take_hits(grid, starts, test, [&](int from, unsigned hits) BERM_LAMBDA {
        list.offer_lanes<L>(hits, from);
      });
      particles[i].touches = 0;
    } else {
      // Two frozen grains have no contact.
      search.take_hits(grid, starts, test, [&](int from, unsigned hits) BERM_LAMBDA {
        list.offer_lanes<L>(hits & lane_bits(load_quads<L>(w.motions, from).scalar != 0.0F), from);
      });
    }
    marks[i] = list.count;
  });
}

/// Lists all that is near a run of particles, and leaves their counts in `marks`. Returns the
/// greatest.
template <class L, class Team>
BERM_STAGE int list_neighbours(Team& team, const World& w, const CellGrid& grid,
                               const HeightWindow& window, int first, int end) {
  const ParticleRun<L> run(w, first, end);
  for (int i = first; i < end; i += lane_width<L>) {
    list_pairs<L>(w, grid, static_cast<unsigned>(run.free >> (i - first)), i,
                  smaller(i + lane_width<L>, end));
  }
  if (rules_of(w).grains.lined == 0) list_ground(team, w, window, run);
  list_shapes(team, w, run);
  int longest = 0;
  for (int i = first; i < end; ++i) longest = larger(longest, w.marks[i]);
  return longest;
}

/// Leaves the contacts in `new_contacts`, particle by particle, and their starts in `marks`.
template <class Team>
BERM_STAGE bool find_contacts(Team& team, const World& w) {
  Work& work = w.work[0];
  const int particles = active_particles(w);
  const CellGrid grid = work.grid;
  const Span<int> starts = w.marks;
  team.single([&] {
    work.boundary_points = 1;  // The first is for padding rows.
    starts[particles] = 0;
  });
  const HeightWindow window = copy_heights(team, w, rules_of(w).grains.lined == 0 ? particles : 0);
  using L = ListLane<Team::lanes>;
  constexpr int run = search_run<L>;
  predict_balls<L>(team, w, particles);
  const auto list_some = [&](int i, LongestList& most) {
    const int end = smaller((i + 1) * run, particles);
    most.merge({list_neighbours<L>(team, w, grid, window, i * run, end)});
  };
  const LongestList longest =
      team.reduce((particles + run - 1) / run, LongestList{}, list_some, default_grain / run);
  if (longest.count > most_neighbours) return fail(team, w, Fault::crowded);
  const int contacts = team.exclusive_scan(starts, particles + 1);
  bool fits = has_room(team, w, Buffer::neighbours, longest.count);
  fits &= has_room(team, w, Buffer::boundary_points, work.boundary_points);
  fits &= has_room(team, w, Buffer::contacts, contacts);
  if (!fits) return false;

  recall_all_contacts(team, w, particles);
  team.single([&] { work.contacts = contacts; });
  return true;
}

}  // namespace berm
