// Solves the contact rows by warm-started projected Gauss-Seidel, a colour at a time.
#pragma once

#include "device/particles/row_layout.hpp"
#include "device/particles/rows.hpp"
#include "device/particles/sweep.hpp"
#include "device/particles/touches.hpp"
#include "device/particles/warm_start.hpp"

namespace berm {

/// Adding zero drops the sign of a zero, which depends on the rows that a sweep passed over.
template <class Team>
BERM_STAGE void keep_motions(Team& team, const World& w, Span<Motion> from, int particles) {
  team.for_each(particles, [from, to = w.motions](int i) {
    to[i] = {advanced(from[i].linear, {}, 1), advanced(from[i].angular, {}, 1)};
  });
}

/// The same holds for these.
template <class Team>
BERM_STAGE void keep_impulses(Team& team, const World& w) {
  using L = Lane<Team::lanes>;
  const RowTables tables{w.rows, w.row_links};
  team.for_each(w.work[0].rows / Team::lanes, [tables, kept = w.impulses](int i) {
    const int lane = remainder_of<rows_per_block>(i * Team::lanes);
    const RowBlock& block = tables.rows[quotient<rows_per_block>(i * Team::lanes)];
    const RecordIndex* slots =
        tables.links[quotient<rows_per_block>(i * Team::lanes)].contact + lane;
    ContactImpulse<L> impulse = load_impulse<L>(block, lane);
    impulse = {impulse.normal + L{}, impulse.friction + Vec3<L>{}, impulse.rolling + Vec3<L>{}};
    const L upward = fused(load_row<L>(block, lane).normal.z, impulse.normal, impulse.friction.z);
    scatter_pair(Quad<L>{impulse.friction, impulse.normal}, Quad<L>{impulse.rolling, upward}, kept,
                 slots);
  });
}

BERM_FN Quad<float> material_of(const MaterialRules& rules, const Blend& mass) {
  const Makeup makeup = makeup_of(mass);
  return {{mean_over(makeup, rules.friction), mean_over(makeup, rules.rolling_resistance),
           mean_over(makeup, rules.cohesion)},
          0};
}

/// Adds `fall` to the velocities, and readies what the rows need of each particle.
template <class Team>
BERM_STAGE void prepare_particles(Team& team, const World& w, int particles, const Float3& fall) {
  const SoilRules& rules = rules_of(w);
  const int dormant = w.work[0].dormant;
  const Span<Motion> motions = w.motions;
  const Span<Motion> kicks = w.spare_motions;
  team.for_each(particles + idle_particles, [=](int index) {
    const int i = index < particles ? index : index + dormant;
    kicks[i] = {};
    Quad<float>& linear = motions[i].linear;
    linear = advanced(linear, {fall, 0}, index < particles && linear.scalar > 0 ? 1.0F : 0.0F);
  });
  team.for_each(mixes_soils(w) ? particles + idle_particles : 0, [&](int index) {
    const int i = index < particles ? index : index + dormant;
    w.materials[i] = material_of(rules.materials, i < particles ? w.particles[i].mass : Blend{});
  });
}

template <class Team>
BERM_STAGE bool solve_contacts(Team& team, const World& w) {
  const SoilRules& rules = rules_of(w);
  const int particles = w.counters[0].particles;
  prepare_particles(team, w, particles, rules.gravity * rules.contact.step);
  warm_start<false>(team, w, particles);
  // A sweep reads and writes each motion several times, so a small world keeps them near.
  const Span<Motion> near = team.template near_memory<Motion>(particles + idle_particles);
  if (near.size > 0) team.for_each(near.size, [&](int i) { near[i] = w.motions[i]; });
  const Span<Motion> motions = near.size > 0 ? near : w.motions;
  for (int left = rules.sweeps - 1; left >= 0; --left)
    relax_rows<false>(team, w, motions, over_relaxation(left));
  keep_motions(team, w, motions, particles);
  keep_impulses(team, w);
  team.single([&] { w.counters[0].impulses = w.counters[0].contacts; });
  if (rules.mass.exchanges_mass != 0) note_touches(team, w);
  return true;
}

}  // namespace berm
