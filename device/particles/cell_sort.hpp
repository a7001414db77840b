// Sorts particles or parcels into the cells of a grid, dropping those that are gone.
#pragma once

#include "device/nearby_shapes.hpp"
#include "device/particles/particle_lanes.hpp"
#include "device/runtime/kernel.hpp"

namespace berm {

/// The box round some points, which are finite.
struct PointSpread {
  int count = 0;
  Bounds box = no_bounds();

  BERM_METHOD void merge(const PointSpread& other) {
    count += other.count;
    box = joined(box, other.box);
  }
  BERM_METHOD void add(const Float3& point) { merge({1, {point, point}}); }
};

struct Sorted {
  CellGrid grid;
  PointSpread spread;
  bool moved = true;
};

struct Disorder {
  int items = 0;
  BERM_METHOD void merge(const Disorder& other) { items += other.items; }
};

template <class L>
struct ItemLanes {
  Vec3<L> positions;
  IntsOf<L> exist;  ///< Zero for an item that is gone, and past the last.
};

template <class L, class Team, class Items>
BERM_STAGE PointSpread find_spread(Team& team, int count, Items items) {
  constexpr int run = particle_run<L>;
  const auto add = [items, count](int index, PointSpread& sum) {
    LaneBounds<L> box;
    for (int i = index * run; i < smaller((index + 1) * run, count); i += lane_width<L>) {
      ItemLanes<L> own = items(i);
      box.add(own.exist != 0, own.positions);
      sum.count += count_bits<L>(lane_bits(own.exist != 0));
    }
    sum.merge({0, box.of_all()});
  };
  return team.reduce((count + run - 1) / run, PointSpread{}, add, default_grain / run);
}

/// A stable counting sort. `items(i)` gives the `ItemLanes` from i on; `move(from, to)` copies
/// one to a spare array. Fills `starts` with each table entry's first item. With `MayStay`,
/// nothing is moved if all are in order, as in a bed that is nearly at rest.
template <class L, bool MayStay = false, class Team, class Items, class Move>
BERM_STAGE Sorted sort_into_cells(Team& team, const World& w, int count, float cells_per_metre,
                                  Span<int> starts, Items&& items, Move&& move) {
  constexpr int lanes = lane_width<L>;
  const PointSpread spread = find_spread<L>(team, count, items);
  const CellGrid grid =
      fit_cell_grid(cells_per_metre, spread.count, cell_at(spread.box.low, cells_per_metre),
                    cell_at(spread.box.high, cells_per_metre));

  const Span<int> entries = w.entries;
  const Span<int> ranks = w.marks;
  const Span<int> order = w.order;
  team.for_each(grid.size + closing_starts, [starts, grid](int entry) {
    starts[entry] = entry > grid.size ? past_the_table : 0;
  });
  const auto place = [items, grid, entries](int group) {
    ItemLanes<L> own = items(group * lanes);
    int found[lanes];
    entries_of(grid, own.positions, found);
    store_ints(&entries[group * lanes], own.exist != 0 ? load_ints<L>(found) : IntsOf<L>{} + none);
  };
  team.for_each((count + lanes - 1) / lanes, place, default_grain / lanes);
  team.for_each(count, [&team, starts, entries, ranks](int i) {
    if (entries[i] != none) ranks[i] = team.fetch_add(starts[entries[i]], 1);
  });
  team.exclusive_scan(starts, grid.size + 1);
  if constexpr (MayStay) {
    const auto check = [&](int i, Disorder& sum) {
      sum.items += entries[i] > entries[i + 1] ? 1 : 0;
    };
    if (spread.count == count && team.reduce(larger(count - 1, 0), Disorder{}, check).items == 0) {
      return {grid, spread, false};
    }
  }
  if (team.threads_for(count) == 1) {
    team.for_each(count, [move, starts, entries, ranks](int i) {
      if (entries[i] != none) move(i, starts[entries[i]] + ranks[i]);
    });
    return {grid, spread};
  }
  team.for_each(count, [&](int i) {
    if (entries[i] != none) order[starts[entries[i]] + ranks[i]] = i;
  });
  // The atomics ranked each cell's items in any order; their old order settles it.
  team.for_each(count, [&](int i) {
    if (entries[i] == none) return;
    const int begin = starts[entries[i]];
    const int end = starts[entries[i] + 1];
    int slot = begin;
    for (int other = begin; other < end; ++other) slot += order[other] < i ? 1 : 0;
    move(i, slot);
  });
  return {grid, spread};
}

struct ParticleArrays {
  Span<Sphere> spheres;
  Span<Motion> motions;
  Span<Particle> particles;

  BERM_METHOD void copy(int from, const ParticleArrays& other, int to) const {
    other.spheres[to] = spheres[from];
    copy_record(other.motions[to], motions[from]);
    copy_record(other.particles[to], particles[from]);
  }
};

/// Puts the particles in the order of the neighbour grid, which also keeps neighbours close in
/// memory.
template <class Team>
BERM_STAGE bool sort_particles(Team& team, const World& w) {
  const int dormant = w.work[0].dormant;  // Where there are any, no particle is gone.
  using L = ListLane<Team::lanes>;
  const int count = team.read(w.counters[0].particles) - dormant;
  const ParticleArrays own{w.spheres, w.motions, w.particles};
  const ParticleArrays spare{w.spare_spheres, w.spare_motions, w.spare_particles};
  const Sorted sorted = sort_into_cells<L, true>(
      team, w, count, 1 / rules_of(w).cell_size, w.cell_starts,
      [particles = w.particles, spheres = w.spheres, count](int i) {
        return ItemLanes<L>{load_quads<L>(spheres, i).vector, load_masses<L>(particles, i, count)};
      },
      [own, spare](int from, int to) { own.copy(from, spare, to); });
  team.for_each(sorted.moved ? sorted.spread.count : 0,
                [own, spare](int i) { spare.copy(i, own, i); });
  team.single([&] {
    w.counters[0].particles = sorted.spread.count + dormant;
    w.work[0].grid = sorted.grid;
    w.work[0].box = sorted.spread.box;
  });
  return true;
}

}  // namespace berm
