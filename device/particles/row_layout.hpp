// Lays the coloured contacts out as rows, a pass for each colour.
#pragma once

#include "device/particles/colouring.hpp"

namespace berm {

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

/// `slots` are where the rows' impulses will be kept.
template <class L>
BERM_INLINE void link_rows(const RowTables& tables, int row, const ContactLanes<L>& contacts,
                           IntsOf<L> slots) {
  const int lane = remainder_of<rows_per_block>(row);
  RowBlock& block = tables.rows[quotient<rows_per_block>(row)];
  RowLinks& links = tables.links[quotient<rows_per_block>(row)];
  store_indices(block.a + lane, contacts.a);
  store_indices(block.b + lane, larger(contacts.b, ~contacts.b));
  store_indices(links.contact + lane, slots);
  store_indices(links.source + lane, larger(contacts.source, -contacts.source));
  store_lanes(links.sign + lane, to_float(contacts.source >> 31 | 1));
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
    if (i == 0) {
      w.boundary_points[0] = {{{0, 0, 1}, 1000}, {}, {}, {}};
      w.boundary_features[0] = 0;
    }
    if (quotient<rows_per_block>(i) >= work.pass_count) return;
    const Pass& pass = work.passes[quotient<rows_per_block>(i)];
    const int lane = remainder_of<rows_per_block>(i);
    const int used = pass.count % rows_per_block;
    if (used == 0 || lane < used) return;
    const int b = pass.colour < first_boundary_colour ? particles + rows_per_block + lane : ~0;
    link_rows<float>({w.rows, w.row_links}, pass.first + pass.count - used + lane,
                     {particles + lane, b, no_impulse, none}, first_impulse + contacts + i);
  });
}

/// Lists each row's contact in `row_contacts`. That of padding is the first.
template <class Team>
BERM_STAGE void hand_out_rows(Team& team, const World& w, Span<int> row_contacts, int contacts) {
  Work& work = w.work[0];
  team.for_each(work.rows, [row_contacts](int row) { row_contacts[row] = 0; });
  team.for_each(contacts, [&work, row_contacts, kept = w.contacts, fresh = w.new_contacts](int c) {
    const int fill = kept[c].colour;
    row_contacts[work.colour_fill[fill] + fresh[c].colour] = c;
    kept[c].colour = fill >> 1;
  });
  // Order matters where rows share particles, so there no atomic may choose it.
  team.single([&] {
    for (int p = 0; p < work.pass_count; ++p) {
      const Pass& pass = work.passes[p];
      for (int c = 0, row = pass.first; is_serial(pass.colour) && c < contacts; ++c) {
        if (w.contacts[c].colour == pass.colour) row_contacts[row++] = c;
      }
    }
  });
}

/// Colours the new contacts, gives each a row, and makes them the contacts to remember.
template <class Team>
BERM_STAGE bool arrange_contacts(Team& team, const World& w) {
  using L = ListLane<Team::lanes>;
  constexpr int lanes = lane_width<L>;
  Work& work = w.work[0];
  const int particles = active_particles(w);
  const int contacts = work.contacts;
  if (!colour_contacts(team, w, particles, contacts)) return false;
  team.single([&] {
    plan_passes(work);
    w.counters[0].contact_owners = particles;
    w.counters[0].contacts = contacts;
  });
  const Span<int> row_contacts = w.uncoloured;
  hand_out_rows(team, w, row_contacts, contacts);
  const RowTables tables{w.rows, w.row_links};
  const auto link = [tables, row_contacts, fresh = w.new_contacts](int group) {
    const int* own = &row_contacts[group * lanes];
    link_rows(tables, group * lanes, gather_contacts<L>(fresh, own),
              load_ints<L>(own) + first_impulse);
  };
  team.for_each(work.rows / lanes, link, default_grain / lanes);
  team.for_each(particles + 1, [to = w.contact_starts, from = w.marks](int i) { to[i] = from[i]; });
  team.for_each(particles, [all = w.particles](int i) { all[i].previous = i; });
  pad_passes(team, w, w.counters[0].particles, contacts);
  return true;
}

}  // namespace berm
