// Colours the contacts so that no two of a colour share a particle.
//
// A contact keeps its colour while it lives. New ones bid for their two particles with a priority
// hashed from the particles' ids, and the winners take the lowest colour free at both. The result
// is that of colouring one by one in order of priority, whichever thread comes first.
#pragma once

#include "device/runtime/counting.hpp"
#include "device/stage.hpp"
#include "kernels/math/lane_lists.hpp"

namespace berm {

/// As many as a bid has room for. A packing needs about ten.
inline constexpr int most_rounds = 4095;

/// `NewContact`s, field by field.
template <class L>
struct ContactLanes {
  IntsOf<L> a;
  IntsOf<L> b;
  IntsOf<L> source;
  IntsOf<L> colour;
};

template <class L>
BERM_INLINE ContactLanes<L> gather_contacts(Span<NewContact> contacts, const int* index) {
  if constexpr (lane_width<L> == 1) {
    const NewContact own = contacts[*index];
    return {own.a, own.b, own.source, own.colour};
  } else {
    Quad<L> bits = gather<L>(contacts, 0, index);
    return {as_ints(bits.vector.x), as_ints(bits.vector.y), as_ints(bits.vector.z),
            as_ints(bits.scalar)};
  }
}

/// Later rounds outbid earlier ones, so bids need no clearing. The index breaks ties.
BERM_INLINE std::uint64_t bid_of(const World& w, int contact, int round) {
  const NewContact& pair = w.new_contacts[contact];
  const std::uint64_t priority = hashed(w.particles[pair.a].id, w.particles[pair.b].id) >> 43U;
  return static_cast<std::uint64_t>(round) << 52U | priority << 31U |
         static_cast<std::uint64_t>(contact);
}

/// A contact's place in `colour_fill`. Those that were open go last in their colour, where a sweep
/// can pass over whole groups of them.
template <class L>
BERM_INLINE IntsOf<L> fill_of(const World& w, IntsOf<L> sources, IntsOf<L> colours) {
  int slots[lane_width<L>];
  store_ints(slots, larger(sources, -sources));
  const L bore = is_stony(w) ? gather<L>(w.touchpoints, 2, slots).scalar
                             : gather<L>(w.impulses, 0, slots).scalar;
  return bore == 0.0F ? 2 * colours + 1 : 2 * colours;
}

/// Of the new contacts from `first` on. There are `contacts` in all.
template <class L>
BERM_INLINE void remember_contacts(const World& w, int first, int contacts) {
  if constexpr (lane_width<L> != 1) {
    if (first + lane_width < L >> contacts) {
      for (int c = first; c < contacts; ++c) remember_contacts<float>(w, c, contacts);
      return;
    }
  }
  const int index[most_list_lanes] = {0, 1, 2, 3, 4, 5, 6, 7};
  ContactLanes<L> own = gather_contacts<L>({&w.new_contacts[first], lane_width<L>}, index);
  const IntsOf<L> partners =
      own.b >= 0 ? own.b : ~ints_where(own.b < 0, w.boundary_features, ~own.b);
  store_in_turn(&w.contacts[first].partner, partners, fill_of<L>(w, own.source, own.colour));
}

template <class Team>
BERM_STAGE bool colour_new_contacts(Team& team, const World& w) {
  Work& work = w.work[0];
  const int room = capacity_of(w, Buffer::contacts);
  for (int round = 1;; ++round) {
    const int list = (round - 1) % 2;
    const int count = team.read(work.uncoloured[list]);
    if (count == 0) return true;
    if (round > most_rounds) return fail(team, w, Fault::crowded);
    team.for_each(count, [&](int i) {
      if (i == 0) work.uncoloured[1 - list] = 0;
      const int contact = w.uncoloured[list * room + i];
      const std::uint64_t bid = bid_of(w, contact, round);
      team.fetch_max(w.bids[w.new_contacts[contact].a], bid);
      team.fetch_max(w.bids[w.new_contacts[contact].b], bid);
    });
    team.for_each(count, [&](int i) {
      const int contact = w.uncoloured[list * room + i];
      NewContact& pair = w.new_contacts[contact];
      const std::uint64_t bid = w.bids[pair.a];
      if (bid != w.bids[pair.b] || (bid & 0x7FFFFFFFU) != static_cast<std::uint64_t>(contact)) {
        w.uncoloured[(1 - list) * room + team.fetch_add(work.uncoloured[1 - list], 1)] = contact;
        return;
      }
      const int colour = lowest_set_bit(~(w.used_colours[pair.a] | w.used_colours[pair.b]));
      const int fill = fill_of<float>(w, pair.source, colour);
      w.contacts[contact].colour = fill;
      pair.colour = team.fetch_add(work.colour_fill[fill], 1);
      if (colour == first_boundary_colour - 1) return;
      w.used_colours[pair.a] |= 1ULL << static_cast<unsigned>(colour);
      w.used_colours[pair.b] |= 1ULL << static_cast<unsigned>(colour);
    });
  }
}

/// Also counts each colour's contacts in `colour_fill`, and fills `contacts`, with that place for
/// each one's colour. A new contact's colour becomes its rank among those of its place.
template <class Team>
BERM_STAGE bool colour_contacts(Team& team, const World& w, int particles, int contacts) {
  Work& work = w.work[0];
  team.for_each(2 * colour_count, [&work](int i) {
    work.colour_fill[i] = 0;
    if (i == 0) work.uncoloured[0] = 0;
  });
  team.for_each(particles, [used = w.used_colours, bids = w.bids](int i) {
    used[i] = 0;
    bids[i] = 0;
  });
  using L = ListLane<Team::lanes>;
  constexpr int lanes = lane_width<L>;
  team.for_each((contacts + lanes - 1) / lanes,
                [&w, contacts](int group) { remember_contacts<L>(w, group * lanes, contacts); },
                default_grain / lanes);
  const auto note = [&w, &work, fresh = w.new_contacts, kept = w.contacts, used = w.used_colours](
                        auto& atomics, int c) {
    const int fill = kept[c].colour;
    if (fill < 0) {
      w.uncoloured[atomics.fetch_add(work.uncoloured[0], 1)] = c;
      return;
    }
    // Any order gives the same bits. In that of the particles, which one CPU thread keeps, a
    // stretch of rows is a part of the bed, and stays in the cache of the core that sweeps it.
    fresh[c].colour = atomics.fetch_add(work.colour_fill[fill], 1);
    // A boundary sets no bit. That is quicker than a branch which cannot be predicted.
    const std::uint64_t bit = std::uint64_t{fill < 2 * first_boundary_colour} << (fill >> 1 & 63);
    const int a = fresh[c].a;
    const int b = fresh[c].b;
    atomics.fetch_or(used[a], bit);
    atomics.fetch_or(used[b >= 0 ? b : a], bit);
  };
  for_each_counting(team, contacts, note);
  return colour_new_contacts(team, w);
}

}  // namespace berm
