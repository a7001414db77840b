// The contacts of the meshfree solids within a step: their rows, and the impulses that those give.
#pragma once

#include "device/mls/solid.hpp"

namespace berm {

/// An overlap that no force explains is worked off by at most this many spacings in a step.
inline constexpr float overlap_recovery = 0.005F;

BERM_INLINE void add_particles(const SolidView& s, const SolidContact& contact, int site,
                               SolidRow& row) {
  if (site < s.count) {
    row.particles[0] = site;
    row.shares[row.count++] = 1;
  }
  for (int c = 0; contact.facet != none && c < 4; ++c) {
    row.particles[row.count] = s.facets[contact.facet].corners[c];
    row.shares[row.count++] = (site < s.count ? -1.0F : 1.0F) * corner_share(contact.place, c);
  }
}

BERM_FN SolidRow make_solid_row(const SolidView& s, int slot) {
  const SolidContact& contact = s.contacts[slot];
  const int site = slot / slots_per_site;
  const float step = s.rules.step;
  SolidRow row{};
  row.slot = slot;
  row.shape = contact.partner >= 0 ? contact.partner : none;
  add_particles(s, contact, site, row);
  const SolidSite& own = s.sites[row.particles[0]];
  const SolidSite& other = s.sites[row.particles[row.count - 1]];
  const SolidPart& part = s.parts[own.part];

  ContactSpring& spring = row.spring;
  spring = {contact.normal,
            smaller(own.grip, other.grip),
            0,
            part.friction,
            0,
            contact.impulse,
            site < s.count && own.tie != none ? 1 : 0};
  const float explained = larger(dot(contact.impulse, contact.normal), 0.0F) / spring.grip;
  spring.opening = smaller(-contact.gap / step, explained + overlap_recovery * part.spacing / step);
  if (row.shape == none) return row;

  const MovingShape& shape = s.shapes[row.shape];
  const SolidLink& link = s.links[row.shape];
  const Float3 point = site < s.count ? position_of(s, site)
                                      : point_at(s.panels[contact.facet], contact.place).position;
  spring.friction = shape.friction;
  spring.adhesion = shape.adhesion * own.area * step;
  row.arm = point - link.centre;
  row.belt = spring.is_tied != 0 ? Float3{} : cross(link.axle, contact.normal);
  row.velocity = fused(row.belt, link.belt_spin, velocity_at(shape, point));
  // A spring between two unknowns is outweighed by twice its grip on each, and a belt is a third.
  if (link.yields != 0) row.ballast = spring.grip * (dot(link.axle, link.axle) > 0 ? 4.0F : 2.0F);
  return row;
}

/// Calls `visit(index, row)` for each contact.
template <class Team, class Visit>
BERM_STAGE void make_solid_rows(Team& team, const SolidView& s, Visit visit) {
  team.for_each(s.contact_counts.size, [&](int site) {
    for (int k = 0; k < s.contact_counts[site]; ++k) {
      visit(s.row_starts[site] + k, make_solid_row(s, site * slots_per_site + k));
    }
  });
}

/// With more digits than `to_fixed`, for sums of few terms.
BERM_INLINE std::int64_t to_wide_fixed(float a) {
  return static_cast<std::int64_t>(clamped(a, -0x1p52F, 0x1p52F));
}

template <class Team>
BERM_STAGE void add_wide(Team& team, std::int64_t* sum, const Float3& term) {
  team.fetch_add(sum[0], to_wide_fixed(term.x));
  team.fetch_add(sum[1], to_wide_fixed(term.y));
  team.fetch_add(sum[2], to_wide_fixed(term.z));
}

/// Tells the host how much heavier it must make each body.
template <class Team>
BERM_STAGE void report_ballasts(Team& team, const SolidView& s) {
  team.for_each(s.ballasts.size, [&](int shape) { s.ballasts[shape] = {}; });
  make_solid_rows(team, s, [&](int /*index*/, const SolidRow& row) {
    if (row.ballast == 0) return;
    SolidBallast& sum = s.ballasts[row.shape];
    const float mass = row.ballast * s.rules.per_mass_unit;
    const Float3 a = row.arm * s.rules.per_arm_unit;
    const Float3 belt = row.belt * s.rules.per_arm_unit;
    team.fetch_add(sum.moments.mass, to_wide_fixed(mass));
    add_wide(team, sum.moments.first, a * mass);
    add_wide(team, sum.moments.second, Float3{a.x * a.x, a.y * a.y, a.z * a.z} * mass);
    add_wide(team, sum.moments.second + 3, Float3{a.x * a.y, a.x * a.z, a.y * a.z} * mass);
    team.fetch_add(sum.belt, to_wide_fixed(dot(belt, belt) * mass));
  });
}

/// Lists the rows, and leaves in each push what they add to its particle's bounding mass.
template <class Team>
BERM_STAGE void pose_solid_rows(Team& team, const SolidView& s) {
  team.for_each(s.touched.size,
                [&](int block) { s.touched[block] = s.moved[block] = s.pulled[block] = 0; });
  if (s.rows.size == 0) return;
  make_solid_rows(team, s, [&](int index, const SolidRow& row) {
    s.rows[index] = row;
    const bool shared = row.ballast > 0 || row.count == 5;
    const float mass = row.spring.grip * (shared ? 2.0F : 1.0F) * s.rules.per_mass_unit;
    for (int k = 0; k < row.count; ++k) {
      team.fetch_or(s.touched[row.particles[k] / block_particles], 1);
      team.fetch_add(s.pushes[row.particles[k]].sum[0],
                     to_wide_fixed(mass * magnitude(row.shares[k])));
    }
  });
}

/// The pushes on the particles from i on, in fixed-point units. They are cleared.
template <class L>
BERM_FN Vec3<L> take_pushes(const SolidView& s, int i) {
  alignas(sizeof(L)) float sums[3][lane_width<L>];
  for (int lane = 0; lane < lane_width<L>; ++lane) {
    SolidPush& push = s.pushes[i + lane];
    for (int axis = 0; axis < 3; ++axis) sums[axis][lane] = static_cast<float>(push.sum[axis]);
    push = {};
  }
  return {load_lanes<L>(sums[0]), load_lanes<L>(sums[1]), load_lanes<L>(sums[2])};
}

BERM_INLINE float port_probe(const SolidView& s, int port) {
  return load<float>(s.ports, port).probe;
}

BERM_INLINE Float3 port_probes(const SolidView& s, int port) {
  return {port_probe(s, port), port_probe(s, port + 1), port_probe(s, port + 2)};
}

/// A row at the probes' velocities.
struct RowAnswer {
  Float3 velocity;
  Float3 impulse;
  Float3 body_change;  ///< Of the point's velocity, from the prediction.
  float belt_change;
};

BERM_INLINE RowAnswer answer_row(const SolidView& s, const SolidRow& row) {
  RowAnswer answer{};
  if (row.ballast > 0) {
    const SolidLink& link = s.links[row.shape];
    if (link.port != none) {
      answer.body_change =
          port_probes(s, link.port) + cross(port_probes(s, link.port + 3), row.arm);
    }
    if (link.belt != none) answer.belt_change = port_probe(s, link.belt);
  }
  answer.velocity = fused(row.belt, answer.belt_change, row.velocity + answer.body_change) * -1.0F;
  for (int k = 0; k < row.count; ++k) {
    answer.velocity =
        fused(load<float>(s.probes, row.particles[k]), row.shares[k], answer.velocity);
  }
  answer.impulse = impulse_of(row.spring, answer.velocity);
  return answer;
}

template <class Team>
BERM_STAGE void push_particles(Team& team, const SolidView& s, const SolidRow& row,
                               const Float3& impulse) {
  if (dot(impulse, impulse) == 0) return;
  for (int k = 0; k < row.count; ++k) {
    add_wide(team, s.pushes[row.particles[k]].sum,
             impulse * (row.shares[k] * s.rules.per_impulse_unit));
  }
}

/// Adds each row's impulse to its particles, and to its body's ports. There it comes with what the
/// ballast must be given to keep up, so that ballast slows the iteration and changes no result.
template <class Team>
BERM_STAGE void apply_solid_rows(Team& team, const SolidView& s) {
  team.for_each(s.rows.size, [&](int index) {
    const SolidRow& row = s.rows[index];
    const RowAnswer answer = answer_row(s, row);
    push_particles(team, s, row, answer.impulse);
    if (row.ballast == 0) return;
    const SolidLink& link = s.links[row.shape];
    const float scale = s.rules.per_impulse_unit;
    if (link.port != none) {
      const Float3 push = (answer.body_change * row.ballast - answer.impulse) * scale;
      add_wide(team, &s.port_sums[link.port], push);
      add_wide(team, &s.port_sums[link.port + 3], cross(row.arm, push));
    }
    if (link.belt == none) return;
    const Float3 push = row.belt * (answer.belt_change * row.ballast) - answer.impulse;
    team.fetch_add(s.port_sums[link.belt], to_wide_fixed(dot(push, row.belt) * scale));
  });
}

/// Stores the impulses at the probes, and sums them for each shape.
template <class Team>
BERM_STAGE void keep_solid_rows(Team& team, const SolidView& s) {
  team.for_each(s.shape_loads.size, [&](int shape) { s.shape_loads[shape] = {}; });
  team.for_each(s.rows.size, [&](int index) {
    const SolidRow& row = s.rows[index];
    const RowAnswer answer = answer_row(s, row);
    SolidContact& contact = s.contacts[row.slot];
    contact.impulse = answer.impulse;
    contact.gap = fused(dot(answer.velocity, contact.normal), s.rules.step, contact.gap);
    if (s.loads.finds_reactions != 0) push_particles(team, s, row, answer.impulse);
    if (row.shape == none) return;
    SolidLoad& sum = s.shape_loads[row.shape];
    const Float3 push = answer.impulse * -s.rules.per_impulse_unit;
    add_wide(team, sum.impulses.linear, push);
    add_wide(team, sum.impulses.angular, cross(row.arm, push));
    team.fetch_add(sum.belt, to_wide_fixed(dot(push, row.belt)));
  });
}

}  // namespace berm
