// Finds what the meshfree solids touch: shapes, the ground, and each other.
//
// Every pseudo-particle is a point that shapes push, so a tool may go in between them and soil may
// flow round an edge. A panel takes a contact only where a shape would poke between its corners.
// Panels that always bore would widen every footprint by a cell.
#pragma once

#include "device/mls/products.hpp"
#include "device/nearby_shapes.hpp"

namespace berm {

// In spacings.
inline constexpr float resting_margin = 0.03F;
/// A panel is touched where it is this much nearer to a shape than its corners are.
inline constexpr float least_prominence = 0.005F;
inline constexpr float backing = 0.25F;
/// Ground cannot break up, so shapes drop a particle that they have lifted this far over the fit of
/// its neighbours. Else a track would carry off whatever spills on it, on a thread of soil.
inline constexpr float most_lift = 0.5F;

/// The contacts of a site with the least gaps.
struct NearestContacts {
  SolidContact list[slots_per_site];
  int count = 0;

  BERM_METHOD void add(const SolidContact& contact) {
    int at = count < slots_per_site ? count++ : slots_per_site;
    for (; at > 0 && list[at - 1].gap > contact.gap; --at) {
      if (at < slots_per_site) list[at] = list[at - 1];
    }
    if (at < slots_per_site) list[at] = contact;
  }
};

/// Null if the site had none with this partner in the last step.
BERM_INLINE const SolidContact* last_contact(const SolidView& s, int site, int partner) {
  for (int k = 0; k < s.contact_counts[site]; ++k) {
    const SolidContact& last = s.contacts[site * slots_per_site + k];
    if (last.partner == partner) return &last;
  }
  return nullptr;
}

/// A contact that lasts keeps its impulse.
BERM_FN void replace_contacts(const SolidView& s, int site, NearestContacts& found) {
  for (int k = 0; k < found.count; ++k) {
    const SolidContact* last = last_contact(s, site, found.list[k].partner);
    if (last != nullptr) found.list[k].impulse = last->impulse;
  }
  for (int k = 0; k < found.count; ++k) s.contacts[site * slots_per_site + k] = found.list[k];
  s.contact_counts[site] = found.count;
}

/// A site at the start of the step.
struct SiteProbe {
  int site;
  Float3 position;
  Float3 velocity;
  float margin;
  float step;
};

BERM_INLINE SiteProbe probe_of(const SolidView& s, int site, int particle, const Float3& position) {
  const float step = s.rules.step;
  const float margin = fused(resting_margin, s.parts[s.sites[particle].part].spacing,
                             length(s.loads.gravity) * step * step);
  return {site, position, load<float>(old_velocities_of(s), particle), margin, step};
}

BERM_INLINE float range_of(const SiteProbe& probe) {
  return fused(length(probe.velocity), probe.step, probe.margin);
}

/// `velocity` is the partner's.
BERM_INLINE bool may_close(const SiteProbe& probe, const SolidContact& contact,
                           const Float3& velocity) {
  const float opening = dot(probe.velocity - velocity, contact.normal);
  return fused(smaller(opening, 0.0F), probe.step, contact.gap) < probe.margin;
}

/// The direction in which a particle is pushed: as it last was, and into the surface if it lies on
/// that. Zero if there is neither.
BERM_FN Float3 push_on(const SolidView& s, int i) {
  Float3 last{};
  for (int k = 0; k < s.contact_counts[i]; ++k) {
    const SolidContact& contact = s.contacts[i * slots_per_site + k];
    last = fused(contact.normal, dot(contact.impulse, contact.normal), last);
  }
  const bool loaded = dot(last, last) > 1e-30F;
  if (loaded) last = unit(last);
  const SolidPoint point = load<float>(s.points, i);
  // A patch's sides are no surface. Taken for one, its rim would be a kerb.
  const bool is_rim = s.parts[s.sites[i].part].is_free == 0 && trace(point.freedom) < 2.5F;
  const Float3 area = is_rim ? Float3{0, 0, larger(point.area.z, 0.0F)} : point.area;
  if (length(area) < s.sites[i].area / 4) {
    return loaded || s.contact_counts[i] == 0 ? last : s.contacts[i * slots_per_site].normal;
  }
  const Slopes<float> shape = slopes_at<float>(s.near, displacements_of(s), i);
  const Float3 inward = unit(times(cofactors(plus_identity(gradient_of(shape))), area)) * -1.0F;
  return dot(last, inward) < 0 ? last : unit(last + inward);
}

/// A point that bears on a shape is a little inside it. There it could come out on the far side of
/// a thin plate, or catch in the seam between two links or on the edge of a sliding block. So it
/// sees the shapes from further back, which gives the same gap to a flat face.
BERM_FN Distance seen_from_behind(const MovingShape& shape, const Float3& point, const Float3& push,
                                  float depth) {
  const Distance own = distance_to(shape, point);
  const bool is_clear = own.distance > 0 && dot(own.normal, push) > 0.5F;
  if (is_clear || dot(push, push) == 0) return own;
  Distance to = distance_to(shape, fused(push, depth, point));
  if (!(to.distance > 0 && dot(to.normal, push) > 0)) return own;  // The shape is behind it.
  to.distance -= depth * dot(push, to.normal);
  return to;
}

BERM_FN void touch_shapes(const SolidView& s, const SiteProbe& probe, NearestContacts& found) {
  constexpr float least_lifting = 0.1F;  // Of a normal, upwards.
  const SolidPart& part = s.parts[s.sites[probe.site].part];
  Float3 push{};
  bool has_push = false;
  visit_shapes_near(s, probe.position, range_of(probe), [&](int index) {
    if (s.links[index].yields == 0 && trace(load<float>(s.points, probe.site).freedom) < 0.5F)
      return;
    const MovingShape& shape = s.shapes[index];
    if (!has_push) push = push_on(s, probe.site);
    has_push = true;
    const Distance to = seen_from_behind(shape, probe.position, push, backing * part.spacing);
    const bool lifts = to.normal.z > least_lifting && part.is_free == 0;
    if (lifts && load<float>(s.states, probe.site).relaxed_roughness.z > most_lift) return;
    const SolidContact contact{index, none, {}, to.normal, to.distance, {}};
    if (may_close(probe, contact, velocity_at(shape, probe.position))) found.add(contact);
  });
}

BERM_FN void touch_ground(const SolidView& s, const SiteProbe& probe, NearestContacts& found) {
  const GroundPoint ground = ground_at(s.ground[0].surface, probe.position.x, probe.position.y);
  if (!ground.exists) return;
  const Float3 normal = normal_of(ground);
  const float gap = (probe.position.z - ground.height) * normal.z;
  const SolidContact contact{ground_partner, none, {}, normal, gap, {}};
  if (may_close(probe, contact, {})) found.add(contact);
}

/// Of the solids before its own, the panel that it is least deep behind.
BERM_FN void touch_solids(const SolidView& s, const SiteProbe& probe, NearestContacts& found) {
  constexpr float overhang = 0.05F;  // Of a panel. It closes the gaps at a concave fold.
  const int end = s.parts[s.sites[probe.site].part].first_facet;
  const float range = range_of(probe);
  SolidContact best{solid_partner, none, {}, {}, -1e30F, {}};
  for (int first = 0; first < end; first += panels_per_run) {
    if (!is_near(s.panel_runs[first / panels_per_run], {probe.position, probe.position}, range))
      continue;
    for (int facet = first; facet < smaller(first + panels_per_run, end); ++facet) {
      const Panel& panel = s.panels[facet];
      if (length(probe.position - panel.bound.centre) > panel.bound.radius + range) continue;
      const PanelPlace at = place_under(panel, probe.position);
      if (!(larger(magnitude(at.u - 0.5F), magnitude(at.v - 0.5F)) < 0.5F + overhang)) continue;
      const PanelPoint point = point_at(panel, at);
      const float gap = dot(probe.position - point.position, normal_at(point));
      const PanelPlace on{clamped(at.u, 0.0F, 1.0F), clamped(at.v, 0.0F, 1.0F)};
      if (gap > best.gap) best = {solid_partner, facet, on, normal_at(point), gap, {}};
    }
  }
  if (best.facet == none) return;
  const Float3 velocity = load<float>(old_velocities_of(s), s.facets[best.facet].corners[0]);
  if (may_close(probe, best, velocity)) found.add(best);
}

BERM_FN void find_particle_contacts(const SolidView& s, int i) {
  const SolidSite& site = s.sites[i];
  NearestContacts found;
  if (site.tie != none) {
    found.add({site.tie, none, {}, {0, 0, 1}, 0, {}});
    return replace_contacts(s, i, found);
  }
  const SiteProbe probe = probe_of(s, i, i, position_of(s, i));
  touch_shapes(s, probe, found);
  if (s.parts[site.part].is_free != 0) {
    if (s.ground.size > 0) touch_ground(s, probe, found);
    touch_solids(s, probe, found);
  }
  replace_contacts(s, i, found);
}

/// After the particles' contacts.
BERM_FN void find_facet_contacts(const SolidView& s, int facet) {
  const Panel& panel = s.panels[facet];
  const int* corners = s.facets[facet].corners;
  SiteProbe probe = probe_of(s, s.count + facet, corners[0], panel.bound.centre);
  const float prominence = least_prominence * s.parts[s.sites[corners[0]].part].spacing;
  float nearest = 1e30F;
  for (int c = 0; c < 4; ++c) {
    if (s.contact_counts[corners[c]] == 0) continue;
    nearest = smaller(nearest, s.contacts[corners[c] * slots_per_site].gap);
  }
  NearestContacts found;
  const float range = panel.bound.radius + range_of(probe);
  const auto touch = [&](int index) {
    const MovingShape& shape = s.shapes[index];
    const float reach = fused(shape.top_speed, probe.step, range);
    if (distance_to(shape, panel.bound.centre).distance > reach) return;
    const PanelPlace at = place_nearest(panel, shape);
    const PanelPoint point = point_at(panel, at);
    const Distance to = distance_to(shape, point.position);
    SolidContact contact{index, facet, at, normal_at(point) * -1.0F, to.distance, {}};
    const SolidContact* last = last_contact(s, probe.site, index);
    if (last != nullptr && last->gap < 0 && to.distance < prominence) {
      contact.gap = smaller(contact.gap, last->gap);  // A needle is never deep by its own measure.
    } else if (dot(to.normal, contact.normal) < 0.5F || (last == nullptr && to.distance < 0)) {
      return;  // It is beside the panel, or has gone through.
    }
    if (!may_close(probe, contact, velocity_at(shape, point.position))) return;
    float corner_gap = nearest;
    for (const Float3& corner : panel.corners) {
      corner_gap = smaller(corner_gap, distance_to(shape, corner).distance);
    }
    if (corner_gap > larger(contact.gap, 0.0F) + prominence) found.add(contact);
  };
  if (nearest > prominence) visit_shapes_near(s, probe.position, range, touch);
  replace_contacts(s, probe.site, found);
}

/// Moves the panels to where their corners are.
template <class Team>
BERM_STAGE void place_panels(Team& team, const SolidView& s) {
  team.for_each(s.facets.size, [&](int facet) {
    Panel& panel = s.panels[facet];
    const int* corners = s.facets[facet].corners;
    const SolidPart& part = s.parts[s.sites[corners[0]].part];
    panel.wear = 0;
    for (int c = 0; c < 4; ++c) {
      panel.corners[c] = position_of(s, corners[c]);
      panel.wear += length(load<float>(displacements_of(s), corners[c])) / (4 * part.spacing);
    }
    panel.bound = bound_of(panel);
    panel.is_free = part.is_free;
  });
}

template <class Team>
BERM_STAGE void bound_panels(Team& team, const SolidView& s) {
  team.for_each(s.parts.size > 1 ? s.panel_runs.size : 0, [&](int run) {
    Bounds all = no_bounds();
    const int first = run * panels_per_run;
    for (int facet = first; facet < smaller(first + panels_per_run, s.panels.size); ++facet) {
      const Sphere& bound = s.panels[facet].bound;
      const Float3 half{bound.radius, bound.radius, bound.radius};
      all = joined(all, {bound.centre - half, bound.centre + half});
    }
    s.panel_runs[run] = all;
  });
}

template <class Team>
BERM_STAGE void find_solid_contacts(Team& team, const SolidView& s) {
  bound_shapes(team, s, s.rules.step);
  bound_panels(team, s);
  team.for_each(
      s.count, [&](int i) { find_particle_contacts(s, i); }, solid_grain);
  team.for_each(
      s.facets.size, [&](int facet) { find_facet_contacts(s, facet); }, solid_grain);
  const int contacts = count_and_scan(team, s.row_starts, s.contact_counts.size,
                                      [&](int site) { return s.contact_counts[site]; });
  team.single([&] { s.report[0].contacts = contacts; });
}

}  // namespace berm
