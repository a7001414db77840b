// Builds the contact rows, and starts them from the last step's impulses.
#pragma once

#include "device/particles/row_layout.hpp"
#include "device/particles/rows.hpp"
#include "kernels/math/fixed_sum.hpp"
#include "kernels/math/lane_lists.hpp"

namespace berm {

/// Calls `visit(kind, row)` for every group of lanes, with no two calls at once on one particle.
template <class Team, class Visit>
BERM_STAGE void sweep_rows(Team& team, const Work& work, Visit&& visit) {
  constexpr int lanes = Team::lanes;
  constexpr int grain = 512 / lanes;
  for (int p = 0; p < work.pass_count; ++p) {
    const Pass pass = work.passes[p];
    const bool boundary = pass.colour >= first_boundary_colour;
    const int groups = (pass.count + lanes - 1) / lanes;
    if (is_serial(pass.colour)) {
      team.single([&] {
        for (int row = pass.first; row < pass.first + pass.count; ++row) {
          boundary ? visit(RowKind<float, true>{}, row) : visit(RowKind<float, false>{}, row);
        }
      });
    } else if (boundary) {
      team.for_each(
          groups, [&](int i) { visit(RowKind<Lane<lanes>, true>{}, pass.first + i * lanes); },
          grain);
    } else {
      team.for_each(
          groups, [&](int i) { visit(RowKind<Lane<lanes>, false>{}, pass.first + i * lanes); },
          grain);
    }
  }
}

/// The step's energy along the warm start scaled by s is slope·s + curvature·s²/2. Each has a part
/// that belongs to the rows, and one that belongs to the particles.
struct WarmEnergy {
  std::int64_t slope = 0;
  std::int64_t curvature = 0;
  int touching = 0;

  BERM_METHOD void merge(const WarmEnergy& other) {
    slope += other.slope;
    curvature += other.curvature;
    touching += other.touching;
  }
};

/// Builds the rows from `row` on, and returns how many touch. Velocities already include `fall`.
template <class L, bool Boundary, bool Stony, class Point>
BERM_INLINE int build_rows(const World& w, int row, const Point& point, const Float3& fall,
                           const ContactRules& rules) {
  const int lane = remainder_of<rows_per_block>(row);
  const RowBlock& block = w.rows[quotient<rows_per_block>(row)];
  MotionOf<L> a = gather_motion<L>(w.motions, block.a + lane);
  MotionOf<L> b = gather_partner<L, Boundary>(row_arrays(w, w.motions), block.b + lane);
  // What has no inverse mass has not fallen.
  const L fallen =
      (a.linear.scalar > 0.0F ? splat<L>(1) : L{}) - (b.linear.scalar > 0.0F ? splat<L>(1) : L{});
  const Vec3<L> closing = fused(splat<L>(fall), -fallen, a.linear.vector - b.linear.vector);
  put_row(w, row, make_row(point, a, b, approach_of(point, closing, a, b), rules));
  return count_not_above_zero(point.gap);
}

/// Gives the rows from `row` on their last impulses, and adds their part of the energy.
template <class L, bool Boundary, bool Stony>
BERM_INLINE void recall_impulses(const World& w, int row, FixedSum<L>& slope,
                                 FixedSum<L>& curvature) {
  const int lane = remainder_of<rows_per_block>(row);
  RowBlock& block = w.rows[quotient<rows_per_block>(row)];
  const auto [linear, angular] = gather_warm<L, Stony>(w, row);
  const ContactRow<L> made = load_row<L>(block, lane);
  // With no normal impulse there is no other, which `bears_load` relies on.
  const L sign = linear.scalar == 0.0F
                     ? L{}
                     : load_lanes<L>(w.row_links[quotient<rows_per_block>(row)].sign + lane);
  const Vec3<L> in_plane = fused(made.normal, -dot(linear.vector, made.normal), linear.vector);
  const ContactImpulse<L> warm{linear.scalar, in_plane * sign, angular.vector * sign};
  store_impulse(block, lane, warm);

  L work = warm.normal * made.target;
  if constexpr (Boundary) {
    const MotionOf<L> b = gather_partner<L, true>(row_arrays(w, w.motions), block.b + lane);
    work += dot(fused(made.normal, warm.normal, warm.friction), b.linear.vector) +
            dot(warm.rolling, b.angular.vector);
  }
  const float per_unit = rules_of(w).per_energy_unit;
  slope.add(work * -per_unit);
  curvature.add(made.softness * warm.normal * warm.normal * per_unit);
}

/// Of `count` groups from `first` on. As in a sweep, short steps keep a processor busy.
template <class L, bool Boundary, bool Stony, int Most>
BERM_INLINE void prepare_rows(const World& w, int first, int count, WarmEnergy& energy) {
  const ContactRules rules = rules_of(w).contact;  // No store can be thought to change a copy.
  const Float3 fall = rules_of(w).gravity * rules.step;
  const auto each = [&](auto&& step) BERM_LAMBDA {
    BERM_KEEP_LOOP
    for (int k = 0; k < count; ++k) step(k, first + k * lane_width<L>);
  };
  if constexpr (Stony) {
    each([&](int /*k*/, int row) BERM_LAMBDA {
      energy.touching += build_rows<L, Boundary, true>(
          w, row, gather_point<L, Boundary, true>(w, row), fall, rules);
    });
  } else {
    ContactPoint<L> points[Most];
    each([&](int k, int row)
             BERM_LAMBDA { copy_lanes<L>(points[k], gather_point<L, Boundary, false>(w, row)); });
    each([&](int k, int row) BERM_LAMBDA {
      energy.touching += build_rows<L, Boundary, false>(w, row, points[k], fall, rules);
    });
  }
  FixedSum<L> slope;
  FixedSum<L> curvature;
  each([&](int /*k*/, int row)
           BERM_LAMBDA { recall_impulses<L, Boundary, Stony>(w, row, slope, curvature); });
  energy.slope += slope.total();
  energy.curvature += curvature.total();
}

template <bool Stony, class Team>
BERM_STAGE WarmEnergy prepare_all_rows(Team& team, const World& w) {
  using L = Lane<Team::lanes>;
  constexpr int most = Team::lanes == 1 ? 1 : groups_per_batch;
  constexpr int batch = most * Team::lanes;
  const int pair_rows = w.work[0].pair_rows;
  const int rows = w.work[0].rows;
  const int pair_batches = (pair_rows + batch - 1) / batch;
  const auto prepare = [&](int i, WarmEnergy& sum) {
    const int first = i < pair_batches ? i * batch : pair_rows + (i - pair_batches) * batch;
    const int count = smaller((i < pair_batches ? pair_rows : rows) - first, batch) / Team::lanes;
    i < pair_batches ? prepare_rows<L, false, Stony, most>(w, first, count, sum)
                     : prepare_rows<L, true, Stony, most>(w, first, count, sum);
  };
  return team.reduce(pair_batches + (rows - pair_rows + batch - 1) / batch, WarmEnergy{}, prepare,
                     default_grain / most);
}

/// Sums the warm impulses on each particle in `spare_motions`, which start at zero.
template <bool Stony, class Team>
BERM_STAGE void sum_warm_impulses(Team& team, const World& w) {
  const RowArrays arrays = row_arrays(w, w.spare_motions);
  sweep_rows(team, w.work[0], [arrays](auto kind, int row) BERM_LAMBDA {
    using L = typename decltype(kind)::Lanes;
    constexpr bool boundary = decltype(kind)::boundary;
    const RowGroup<L> group = group_at<L>(arrays, row);
    const QuadField<Motion> sums{arrays.motions, 0};
    const auto own = [&] {
      return row_at<L, boundary, Stony>(arrays, quotient<rows_per_block>(row),
                                        remainder_of<rows_per_block>(row));
    };
    const ContactImpulse<L> warm = group.impulse();
    const Vec3<L> push = fused(own().normal, warm.normal, warm.friction);
    add_to_pair(push, moment_on_a(own(), push, warm), sums, group.a());
    if constexpr (!boundary) {
      add_to_pair<-1>(push, moment_from_b(own(), push, warm), sums, group.b());
    }
  });
}

/// The particles' part of the energy.
template <class Team>
BERM_STAGE WarmEnergy kick_energy(Team& team, const World& w, int particles) {
  using L = ListLane<Team::lanes>;
  constexpr int lanes = lane_width<L>;
  const float per_unit = rules_of(w).per_energy_unit;
  constexpr int run = lanes == 1 ? 1 : 128;
  const auto add = [=, motions = w.motions, kicks = w.spare_motions](int index, WarmEnergy& sum) {
    FixedSum<L> slopes;
    FixedSum<L> curvatures;
    for (int first = index * run; first < smaller((index + 1) * run, particles); first += lanes) {
      L slope{};
      L curvature{};
      BERM_UNROLL
      for (int place = 0; place < 2; ++place) {
        Quad<L> motion = load_quads<L>(motions, first, place);
        Quad<L> kick = load_quads<L>(kicks, first, place);
        slope += dot(kick.vector, motion.vector);
        curvature = fused(dot(kick.vector, kick.vector), motion.scalar, curvature);
      }
      const auto counts = lane_numbers<L>() < static_cast<float>(particles - first);
      slopes.add(counts ? slope * per_unit : L{});
      curvatures.add(counts ? curvature * per_unit : L{});
    }
    sum.slope += slopes.total();
    sum.curvature += curvatures.total();
  };
  return team.reduce((particles + run - 1) / run, WarmEnergy{}, add, default_grain / run);
}

/// Applies last step's impulses, scaled by the factor in [0, 1] that minimises the step's energy.
/// At rest that is 1, and a deep bed stays stiff on few sweeps. After an impact it is near 0, where
/// a full warm start would repeat the blow and make the bed jump.
template <bool Stony, class Team>
BERM_STAGE void warm_start(Team& team, const World& w, int particles) {
  using L = Lane<Team::lanes>;
  constexpr int lanes = Team::lanes;
  WarmEnergy energy = prepare_all_rows<Stony>(team, w);
  sum_warm_impulses<Stony>(team, w);
  energy.merge(kick_energy(team, w, particles));
  // Energies too small to count leave it at 1.
  const float best =
      static_cast<float>(1 - energy.slope) / static_cast<float>(energy.curvature + 1);
  const float scale = clamped(best, 0.0F, 1.0F);

  team.for_each(particles, [scale, motions = w.motions, kicks = w.spare_motions](int i) {
    Motion& motion = motions[i];
    motion.linear = advanced(motion.linear, kicks[i].linear, motion.linear.scalar * scale);
    motion.angular = advanced(motion.angular, kicks[i].angular, motion.angular.scalar * scale);
  });
  team.for_each(scale < 1 ? w.work[0].rows / lanes : 0, [scale, rows = w.rows](int i) {
    RowBlock& block = rows[i * lanes / rows_per_block];
    const int lane = i * lanes % rows_per_block;
    for (auto& values : block.impulse)
      store_lanes(values + lane, load_lanes<L>(values + lane) * scale);
  });
  team.single([&] { w.work[0].touching_contacts = energy.touching; });
}

}  // namespace berm
