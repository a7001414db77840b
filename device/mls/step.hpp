// One implicit step of a world's meshfree solids and of the machines that touch them, by Nesterov's
// method with a diagonal preconditioner.
//
// Conjugate gradients need a smooth equation, and so Newton's method round them. This takes the
// return map, the contacts and the holds as they are, and sums no floats over the solid.
#pragma once

#include "device/mls/constraints.hpp"
#include "device/mls/contact_rows.hpp"
#include "device/mls/contact_search.hpp"
#include "device/mls/machines.hpp"
#include "device/runtime/kernel.hpp"
#include "device/sensors/sensor_kernel.hpp"

namespace berm {

/// A step that ends this many tolerances from balance has failed.
inline constexpr float failing_residual = 100;
/// The residual should fall e-fold in about 2/(1 − momentum) iterations. If it has not halved in
/// this many times that, or has grown by the next factor, the iteration is overshooting.
inline constexpr float stalling_spans = 8;
inline constexpr float diverging_growth = 30;
/// Then its stride is cut by this. Flow that is not associated may leave a step with no exact
/// solution, so one that still stalls at the least stride ends there, if it is near enough.
inline constexpr float stride_cut = 0.6F;
inline constexpr float least_stride = 0.2F;

/// The impulse that the particles from i on lack to have their probes' velocities.
template <class L>
BERM_INLINE Vec3<L> imbalance_at(const SolidView& s, int i, const Vec3<L>& resistance) {
  const Vec3<L> inertia =
      load<L>(s.probes, i) * load<L>(s.points, i).mass - load<L>(s.balances, i).momentum;
  const Vec3<L> lacking = fused(resistance, splat<L>(s.rules.step), inertia);
  if (s.touched[i / block_particles] == 0) return lacking;
  return fused(take_pushes<L>(s, i), splat<L>(-1 / s.rules.per_impulse_unit), lacking);
}

template <class Team>
BERM_STAGE void fail_solid(Team& team, const SolidView& s, SolidFault fault, int particle) {
  team.single([&] {
    SolidReport& report = s.report[0];
    report.fault = fault;
    report.culprit = smaller(particle, s.count - 1);
    report.place = position_of(s, report.culprit);
  });
}

/// How many times their own masses the preconditioner makes the particles that can move.
struct Heaviness {
  std::int64_t sum = 0;  ///< Without their contacts.
  std::int64_t count = 0;
  Worst at_contacts;

  BERM_METHOD void merge(const Heaviness& other) {
    sum += other.sum;
    count += other.count;
    at_contacts.merge(other.at_contacts);
  }
};

/// Starts from the last step's velocities and their trend.
template <class L>
BERM_FN void start_iterating(const SolidView& s, int i, Heaviness& heaviness) {
  const PointOf<L> point = load<L>(s.points, i);
  Tensor<L> stretching;
  for (int k = 0; k < 9; ++k) {
    stretching.at[k / 3][k % 3] = splat<L>(s.loads.stretching.at[k / 3][k % 3]);
  }
  const Vec3<L> held =
      (in_lanes<L>(s.loads.drive) + times(stretching, point.position)) * point.driven;
  // A gain within the tolerance is the iteration's noise.
  const StateOf<L> state = load<L>(s.states, i);
  const L trend = length(state.gain) > s.rules.tolerance ? splat<L>(1) : L{};
  const Vec3<L> guess = fused(state.gain, trend, state.velocity);
  const Vec3<L> velocity = held + times(whole(point.freedom), guess - held);
  store<L>(s.probes, i, velocity);
  store<L>(s.velocities, i, velocity);
  const L own = 1 / point.per_mass + bounding_mass<L>(s, i);
  const bool touched = s.touched[i / block_particles] != 0;
  const L mass = touched ? own + take_pushes<L>(s, i).x / s.rules.per_mass_unit : own;
  store<L>(s.balances, i, {load<L>(s.balances, i).momentum, 1 / mass});
  const auto moves = trace(point.freedom) > 0.5F;
  heaviness.sum += to_fixed(moves ? own * point.per_mass + 0.5F : L{});
  heaviness.count += to_fixed(moves ? splat<L>(1) : L{});
  note_worst(heaviness.at_contacts, moves ? (mass - own) * point.per_mass : L{}, i);
}

/// The best momentum for the slowest motion. That is all the particles' together, or that of one
/// whose contact is open or slides; but those have neighbours that help them along.
BERM_FN float momentum_for(const Heaviness& heaviness) {
  const float mean =
      static_cast<float>(heaviness.sum) / larger(static_cast<float>(heaviness.count), 1.0F);
  const float root = square_root(larger(larger(mean, heaviness.at_contacts.value / 2), 1.0F));
  return (root - 1) / (root + 1);
}

template <class Team>
BERM_STAGE void pose_solid(Team& team, const SolidView& s) {
  using L = Lane<Team::lanes>;
  const Worst inverted = over_lanes(team, s, [&](int i, Worst& worst) {
    note_worst(worst, pose_points<L>(s, i) > 0 ? L{} : splat<L>(1), i);
  });
  if (inverted.value > 0) return fail_solid(team, s, SolidFault::inverted, inverted.particle);
  pose_solid_rows(team, s);
  const Heaviness heaviness = team.reduce(
      lane_groups<Team>(s), Heaviness{},
      [&](int group, Heaviness& sum) { start_iterating<L>(s, group * Team::lanes, sum); },
      solid_grain / Team::lanes);
  team.single([&] {
    SolidReport& report = s.report[0];
    report.iterations = report.done = report.stalled = 0;
    report.least_residual = 1e30F;
    report.momentum = momentum_for(heaviness);
    report.stride = 1;
  });
}

/// Whether a block near particle i has this stamp.
BERM_INLINE bool has_news(const SolidView& s, Span<int> stamps, int i, int iteration) {
  const int end = s.near.block_starts[i / block_particles + 1];
  for (int at = s.near.block_starts[i / block_particles]; at < end; ++at) {
    if (stamps[s.near.blocks[at]] == iteration) return true;
  }
  return false;
}

/// With stored products, `pulls` holds the slopes of the probes.
template <class Team>
BERM_STAGE void find_pulls(Team& team, const SolidView& s, bool stored) {
  using L = Lane<Team::lanes>;
  const int iteration = s.report[0].iterations;
  for_lanes(team, s, [&](int i) {
    if (!stored && !has_news(s, s.moved, i, iteration)) return;
    team.fetch_max(s.pulled[i / block_particles], iteration);
    Slopes<L> motion = stored ? load<L>(s.pulls, i) : slopes_at<L>(s.near, s.probes, i);
    store<L>(s.pulls, i, answer_at(s, i, motion).pull);
  });
  apply_solid_rows(team, s);
}

/// A particle that is well within the tolerance, and has no way on, stays as it is. So the
/// iteration draws in round what is hard to solve, and passes over the rest. Returns whether any
/// moves.
template <class L>
BERM_INLINE bool advance_points(const SolidView& s, int i, const Vec3<L>& resistance,
                                Worst& worst) {
  const SolidReport& report = s.report[0];
  const PointOf<L> point = load<L>(s.points, i);
  const Vec3<L> imbalance = times(whole(point.freedom), imbalance_at(s, i, resistance));
  const L mobility = load<L>(s.balances, i).mobility;
  const Vec3<L> probe = load<L>(s.probes, i);
  const Vec3<L> before = load<L>(s.velocities, i);
  // No float is nearer than this to the velocity that balances.
  const L rounding = 2 * last_place<L> * length(probe) / mobility;
  const L residual = (length(imbalance) - rounding) * point.per_mass;
  note_worst(worst, residual, i);
  const float settled = s.rules.tolerance / 2;
  const auto moves =
      residual > settled || length(probe - before) * point.per_mass > settled * mobility;
  const Vec3<L> velocity =
      chosen<L>(moves, fused(imbalance, mobility * -report.stride, probe), probe);
  store<L>(s.probes, i,
           fused(velocity - before, moves ? splat<L>(report.momentum) : L{}, velocity));
  store<L>(s.velocities, i, velocity);
  return any_lane(moves);
}

BERM_FN void note_iteration(const SolidView& s, const Worst& worst) {
  SolidReport& report = s.report[0];
  report.residual = worst.value;
  report.culprit = worst.particle;
  bool ends = ++report.iterations >= s.rules.most_iterations || worst.value <= s.rules.tolerance ||
              worst.value >= 1e30F;
  const bool stalls =
      static_cast<float>(++report.stalled) * (1 - report.momentum) > 2 * stalling_spans ||
      worst.value > diverging_growth * report.least_residual;
  if (stalls && report.stride > least_stride / stride_cut) {
    report.stride *= stride_cut;
  } else if (stalls) {
    ends = ends || worst.value <= failing_residual * s.rules.tolerance;
  }
  if (stalls || worst.value < report.least_residual / 2) {
    report.least_residual = worst.value;
    report.stalled = 0;
  }
  report.done = ends ? 1 : 0;
}

template <class Team>
BERM_STAGE void advance_solid(Team& team, const SolidView& s, bool stored) {
  using L = Lane<Team::lanes>;
  const int iteration = s.report[0].iterations;
  const float momentum = s.report[0].momentum;
  Worst worst = over_lanes(team, s, [&](int i, Worst& sum) {
    const int block = i / block_particles;
    if (s.touched[block] == 0 && !has_news(s, s.pulled, i, iteration)) return;
    const Vec3<L> resistance =
        stored ? load<L>(s.resistances, i) : resistance_at<L>(s.near, s.pulls, i);
    if (advance_points(s, i, resistance, sum)) team.fetch_max(s.moved[block], iteration + 1);
  });
  const float machines = advance_machines(team, s, momentum);
  if (machines > worst.value) worst = {machines, s.rows[0].particles[0]};
  team.single([&] { note_iteration(s, worst); });
}

/// Takes the step's strain into the relaxed shape, in place of moving.
template <class L>
BERM_FN void keep_as_prestress(const SolidView& s, const Slopes<L>& motion, StateOf<L>& state) {
  Slopes<L> shape = motion;
  for (int k = 0; k < 12; ++k) shape.axis[k / 4].of[k % 4] *= s.rules.step;
  state.relaxed = deformation_of(gradient_of(shape), state.relaxed).elastic;
  state.relaxed_roughness = state.relaxed_roughness - roughness_of(shape);
  state.flow = L{};
}

template <class Team>
BERM_STAGE void find_reactions(Team& team, const SolidView& s) {
  using L = Lane<Team::lanes>;
  for_lanes(team, s, [&](int i) {
    const Vec3<L> lacking = imbalance_at(s, i, resistance_at<L>(s.near, s.pulls, i));
    const Vec3<L> held = lacking - times(whole(load<L>(s.points, i).freedom), lacking);
    store<L>(s.states.from<Vec3>(6), i, held * splat<L>(1 / s.rules.step));
  });
}

/// A solid with a fault keeps the state that it had.
template <class Team>
BERM_STAGE void keep_solid(Team& team, const SolidView& s) {
  using L = Lane<Team::lanes>;
  if (s.report[0].residual > failing_residual * s.rules.tolerance) {
    return fail_solid(team, s, SolidFault::unconverged, team.read(s.report[0].culprit));
  }
  for_lanes(team, s, [&](int i) { store<L>(s.probes, i, load<L>(s.velocities, i)); });
  team.for_each(s.port_sums.size, [&](int port) {
    port_field(s, port, &PortOf<float>::probe) = load<float>(s.ports, port).effect;
  });
  keep_solid_rows(team, s);
  const Worst fastest = over_lanes(team, s, [&](int i, Worst& worst) {
    const Slopes<L> motion = slopes_at<L>(s.near, s.probes, i);
    const PointAnswer<L> answer = answer_at(s, i, motion);
    store<L>(s.pulls, i, answer.pull);
    StateOf<L> state = load<L>(s.states, i);
    keep_answer(s, i, answer, state);
    const Vec3<L> velocity = load<L>(s.probes, i);
    if (s.loads.settles != 0) {
      keep_as_prestress(s, motion, state);
    } else {
      state.gain = velocity - state.velocity;
      state.velocity = velocity;
      state.displacement = fused(velocity, splat<L>(s.rules.step), state.displacement);
    }
    store<L>(s.states, i, state);
    note_worst(worst, length(velocity), i);
  });
  if (s.loads.finds_reactions != 0) find_reactions(team, s);
  team.single([&] { s.report[0].max_speed = fastest.value; });
}

/// What one launch does: any of these, in this order.
enum SolidWork : unsigned {
  finding = 1U << 0U,  ///< The contacts, and the ballast that they call for.
  posing = 1U << 1U,
  pulling = 1U << 2U,  ///< With the next, until the step is solved. Alone, round a stored product.
  advancing = 1U << 3U,
  keeping = 1U << 4U,
  placing = 1U << 5U,  ///< The panels.
};

template <class Team>
BERM_STAGE void work_on_solid(Team& team, const SolidView& s, unsigned work) {
  const auto does = [&](unsigned part) {
    return (work & part) != 0 && team.read(s.report[0].fault) == SolidFault::no_fault;
  };
  if (does(finding)) {
    find_solid_contacts(team, s);
    report_ballasts(team, s);
  }
  if (does(posing)) pose_solid(team, s);
  const bool stored = (work & pulling) == 0 || (work & advancing) == 0;
  for (bool goes_on = does(pulling | advancing); goes_on && team.read(s.report[0].done) == 0;
       goes_on = !stored) {
    if ((work & pulling) != 0) find_pulls(team, s, stored);
    if ((work & advancing) != 0) advance_solid(team, s, stored);
  }
  if (does(keeping)) keep_solid(team, s);
  if ((work & placing) != 0) place_panels(team, s);
}

struct SolidKernel {
  static constexpr int id = static_cast<int>(SensorKernelId::cut_fill) + 1;
  struct Arguments {
    Span<const SolidView> solids;  ///< A group for each.
    unsigned work;
  };

  template <class Team>
  BERM_STAGE void run(Team& team, const Arguments& arguments, int group) {
    work_on_solid(team, arguments.solids[group], arguments.work);
  }
};

}  // namespace berm
