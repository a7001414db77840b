// Colours the contacts so that no two of a colour share a particle, and lays them out as rows.
//
// A contact keeps its colour while it lives. New ones bid for their two particles with a priority
// hashed from the particles' ids, and the winners take the lowest colour free at both. The result
// is that of colouring one by one in order of priority, whichever thread comes first.
#pragma once

#include "device/runtime/kernel.hpp"
#include "device/stage.hpp"

namespace berm {

/// As many as a bid has room for. A packing needs about ten.
inline constexpr int most_rounds = 4095;

/// Later rounds outbid earlier ones, so bids need no clearing. The index breaks ties.
BERM_INLINE std::uint64_t bid_of(const World& w, int contact, int round) {
  const NewContact& pair = w.new_contacts[contact];
  const std::uint64_t priority = hashed(w.particles[pair.a].id, w.particles[pair.b].id) >> 43U;
  return static_cast<std::uint64_t>(round) << 52U | priority << 31U |
         static_cast<std::uint64_t>(contact);
}

/// A contact's place in `colour_fill`. Those that were open go last in their colour, where a sweep
/// can pass over whole groups of them.
BERM_INLINE int fill_of(const World& w, const NewContact& contact) {
  const float bore = is_stony(w)
                         ? w.touchpoints[contact.source].warm.linear.scalar
                         : w.impulses[larger(contact.source, -contact.source)].linear.scalar;
  return 2 * contact.colour + (bore == 0 ? 1 : 0);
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
      pair.colour = lowest_set_bit(~(w.used_colours[pair.a] | w.used_colours[pair.b]));
      const int fill = fill_of(w, pair);
      w.contacts[contact] = {team.fetch_add(work.colour_fill[fill], 1), fill};
      if (pair.colour == first_boundary_colour - 1) return;
      w.used_colours[pair.a] |= 1ULL << static_cast<unsigned>(pair.colour);
      w.used_colours[pair.b] |= 1ULL << static_cast<unsigned>(pair.colour);
    });
  }
}

/// Also counts each colour's contacts in `colour_fill`, and leaves in `contacts` each one's rank
/// and its place there.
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
  const Span<NewContact> fresh = w.new_contacts;
  const Span<Contact> kept = w.contacts;
  team.for_each(contacts, [&w, fresh, kept](int c) { kept[c].colour = fill_of(w, fresh[c]); });
  const auto note = [&team, &w, &work, fresh, kept, used = w.used_colours](int c) {
    const NewContact contact = fresh[c];
    if (contact.colour == none) {
      w.uncoloured[team.fetch_add(work.uncoloured[0], 1)] = c;
      return;
    }
    // Any order gives the same bits. In that of the particles, which one CPU thread keeps, a
    // stretch of rows is a part of the bed, and stays in the cache of the core that sweeps it.
    kept[c].partner = team.fetch_add(work.colour_fill[kept[c].colour], 1);
    // A boundary sets no bit. That is quicker than a branch which cannot be predicted.
    const std::uint64_t bit = std::uint64_t{contact.b >= 0} << (contact.colour & 63);
    team.fetch_or(used[contact.a], bit);
    team.fetch_or(used[contact.b >= 0 ? contact.b : contact.a], bit);
  };
  team.for_each(contacts, note, unshared_grain);  // All would queue for the colours' counts.
  return colour_new_contacts(team, w);
}

BERM_INLINE bool is_serial(int colour) {
  return colour == first_boundary_colour - 1 || colour == colour_count - 1;
}

/// Turns the colours' counts into passes, and `colour_fill` into their first rows.
BERM_FN void plan_passes(Work& work) {
  work.pass_count = 0;
  work.rows = 0;
  for (int colour = 0; colour < colour_count; ++colour) {
    if (colour == first_boundary_colour) work.pair_rows = work.rows;
    const int fill = 2 * colour;
    const int loaded = work.colour_fill[fill];
    const int count = loaded + work.colour_fill[fill + 1];
    work.colour_fill[fill] = work.rows;
    work.colour_fill[fill + 1] = work.rows + loaded;
    if (count == 0) continue;
    work.passes[work.pass_count++] = {colour, work.rows, count, loaded};
    work.rows += (count + rows_per_block - 1) / rows_per_block * rows_per_block;
  }
}

struct RowTables {
  Span<RowBlock> rows;
  Span<RowLinks> links;
};

BERM_INLINE void link_row(const RowTables& tables, int row, const NewContact& contact, int slot) {
  const int lane = remainder_of<rows_per_block>(row);
  RowBlock& block = tables.rows[quotient<rows_per_block>(row)];
  RowLinks& links = tables.links[quotient<rows_per_block>(row)];
  block.a[lane] = contact.a;
  block.b[lane] = larger(contact.b, ~contact.b);
  links.contact[lane] = slot;
  links.source[lane] = larger(contact.source, -contact.source);
  links.sign[lane] = static_cast<float>(contact.source >> 31 | 1);
}

/// Fills the end of each colour's last block with rows between particles that are far apart.
template <class Team>
BERM_STAGE void pad_passes(Team& team, const World& w, int particles, int contacts) {
  const Work& work = w.work[0];
  team.for_each(larger(work.pass_count, 2) * rows_per_block, [&](int i) {
    if (i < idle_particles) {
      w.spheres[particles + i] = {{0, 0, i < rows_per_block ? 1000.0F : 0.0F}, 1};
      w.motions[particles + i] = {{{}, 1}, {{}, 1}};
    }
    if (i == 0) w.boundary_points[0] = {{{0, 0, 1}, 1000}, {}, {}, {}};
    if (quotient<rows_per_block>(i) >= work.pass_count) return;
    const Pass& pass = work.passes[quotient<rows_per_block>(i)];
    const int lane = remainder_of<rows_per_block>(i);
    const int used = pass.count % rows_per_block;
    if (used == 0 || lane < used) return;
    const int b = pass.colour < first_boundary_colour ? particles + rows_per_block + lane : ~0;
    link_row({w.rows, w.row_links}, pass.first + pass.count - used + lane,
             {particles + lane, b, no_impulse, none}, first_impulse + contacts + i);
  });
}

/// Gives each contact its row, and makes it one to remember.
template <class Team>
BERM_STAGE void link_rows(Team& team, const World& w, int contacts) {
  const Work& work = w.work[0];
  const RowTables tables{w.rows, w.row_links};
  const Span<NewContact> fresh = w.new_contacts;
  team.for_each(contacts, [&work, tables, fresh, kept = w.contacts, features = w.boundary_features](int c) {
    const int row = work.colour_fill[kept[c].colour] + kept[c].partner;
    const int b = fresh[c].b;
    const int feature = features[larger(~b, 0)];
    kept[c].partner = b >= 0 ? b : ~feature;
    if constexpr (Team::lanes == 1) {
      link_row(tables, row, fresh[c], first_impulse + c);
    } else {
      tables.links[quotient<rows_per_block>(row)].contact[remainder_of<rows_per_block>(row)] = first_impulse + c;
    }
    kept[c].colour = fresh[c].colour;
  });
#ifdef BERM_HAS_LANES_8
  // A vector fills in the rest. The padding is mended later, and until then may name any contact.
  constexpr int lanes = most_list_lanes;
  team.for_each(Team::lanes == 1 ? 0 : work.rows / lanes, [tables, fresh, contacts](int group) {
    const int lane = remainder_of<rows_per_block>(group * lanes);
    RowBlock& block = tables.rows[quotient<rows_per_block>(group * lanes)];
    RowLinks& links = tables.links[quotient<rows_per_block>(group * lanes)];
    int places[lanes];
    for (int k = 0; k < lanes; ++k) {
      places[k] = static_cast<int>(smaller<unsigned>(links.contact[lane + k] - first_impulse, contacts - 1));
    }
    Vec3<Floats8> bits = gather<Floats8>(fresh, 0, places).vector;
    const Ints8 b = as_ints(bits.y);
    const Ints8 source = as_ints(bits.z);
    store_indices(block.a + lane, as_ints(bits.x));
    store_indices(block.b + lane, larger(b, ~b));
    store_indices(links.source + lane, larger(source, -source));
    store_lanes(links.sign + lane, to_float(source >> 31 | 1));
  }, default_grain / lanes);
#endif
}

/// Colours the new contacts, gives each a row, and makes them the contacts to remember.
template <class Team>
BERM_STAGE bool arrange_contacts(Team& team, const World& w) {
  Work& work = w.work[0];
  const int particles = active_particles(w);
  const int contacts = work.contacts;
  if (!colour_contacts(team, w, particles, contacts)) return false;
  team.single([&] {
    plan_passes(work);
    w.boundary_features[0] = 0;  // Pairs read it, in place of a branch.
    w.counters[0].contact_owners = particles;
    w.counters[0].contacts = contacts;
    // Order matters where rows share particles, so no atomic may choose it.
    for (int p = 0; p < work.pass_count; ++p) {
      const int colour = work.passes[p].colour;
      for (int c = 0, rank = 0; is_serial(colour) && c < contacts; ++c) {
        if (w.new_contacts[c].colour == colour) w.contacts[c] = {rank++, 2 * colour};
      }
    }
  });
  link_rows(team, w, contacts);
  team.for_each(particles + 1, [to = w.contact_starts, from = w.marks](int i) { to[i] = from[i]; });
  team.for_each(particles, [all = w.particles](int i) { all[i].previous = i; });
  pad_passes(team, w, w.counters[0].particles, contacts);
  return true;
}

}  // namespace berm
