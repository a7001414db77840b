// Lists what may touch a stone: other grains, planes of the ground, and the convex parts of bodies.
#pragma once

#include "device/particles/contact_search.hpp"
#include "device/stones/stone_motion.hpp"
#include "kernels/math/real.hpp"

namespace berm {

/// A boundary's key is a feature of the ground, a wall, or this plus the form of a body's part.
inline constexpr int first_part_key = ground_features + 4;
/// A boundary this many radii away is a contact: the solve may yet throw the stone at it.
inline constexpr float stone_boundary_margin = 0.15F;
/// The largest stone of a wide grading lies among about a thousand of the smallest.
inline constexpr int most_stone_neighbours = 4096;

/// A stone is a microsecond or two of work, so few are worth handing to another CPU thread.
inline constexpr int stone_grain = 32;

/// The widest gap to the ground that counts.
BERM_INLINE float ground_margin(const World& w, int i) {
  const StoneFrame& frame = w.frames[i];
  return fused(length(w.motions[i].linear.vector), rules_of(w).contact.step,
               fused(stone_boundary_margin, frame.scale, frame.sweep));
}

BERM_INLINE float reach_of(const World& w, int i) {
  return forms_of(w).forms[w.frames[i].form].reach * w.frames[i].scale;
}

/// Calls `visit(key, plane)` for the ground and the walls near stone i, which is their origin.
template <class Visit>
BERM_INLINE void visit_planes_near(const World& w, int i, Visit&& visit) {
  const Float3& centre = w.spheres[i].centre;
  const float range = reach_of(w, i) + ground_margin(w, i);
  const Site& site = w.surface.site;
  const float west = static_cast<float>(site.extent.x0) * site.voxel;
  const float east = static_cast<float>(site.extent.x1) * site.voxel;
  const float south = static_cast<float>(site.extent.y0) * site.voxel;
  const float north = static_cast<float>(site.extent.y1) * site.voxel;
  int ticks[9];
  heights_under(w, {}, centre, ticks);
  touch_ground(site, ticks, centre, range, [&](int feature, unsigned near, const Distance& to) {
    if (near != 0) visit(feature, Plane{to.normal, -to.distance});
  });
  if (rules_of(w).stones.walled == 0) return;
  const Plane walls[4] = {{{1, 0, 0}, west - centre.x},
                          {{-1, 0, 0}, centre.x - east},
                          {{0, 1, 0}, south - centre.y},
                          {{0, -1, 0}, centre.y - north}};
  for (int wall = 0; wall < 4; ++wall) {
    if (-walls[wall].offset < range) visit(ground_features + wall, walls[wall]);
  }
}

BERM_FN void list_boundaries_of_stone(const World& w, int i, NeighbourList& list) {
  visit_planes_near(w, i, [&](int key, const Plane& /*plane*/) { list.offer(~key, true); });
  const FormSet& set = forms_of(w);
  const Float3& centre = w.spheres[i].centre;
  const float range = reach_of(w, i) + ground_margin(w, i);
  visit_shapes_near(w, centre, range, [&](int s) {
    const MovingShape& shape = w.shapes[s];
    const float reach = fused(shape.top_speed, rules_of(w).contact.step, range);
    const Float3 point = to_frame(shape.axes, centre - shape.position);
    for (int part = set.parts[s]; part < set.parts[s + 1]; ++part) {
      const Form& form = set.forms[part];
      list.offer(~(first_part_key + part),
                 distance_to_box(point - form.middle, form.half_size).distance < reach);
    }
  });
}

/// The cells suit the largest stone, so each has hundreds to try, and a vector tries them at once.
/// Two frozen stones have no contact.
template <class L>
BERM_INLINE void list_stones_near(const World& w, const CellGrid& grid, int i,
                                  NeighbourList& list) {
  const Balls balls(w.balls);
  const Quad<float> own = balls.at<float>(i);
  const bool frozen = is_frozen(w, i);
  visit_ahead(grid, w.cell_starts, i, entry_of(grid, own.vector), [&](int begin, int end) {
    visit_vectors<L>(begin, end, [&](int first, unsigned open) BERM_LAMBDA {
      if (frozen) open &= lane_bits(load_quads<L>(w.motions, first).scalar != 0.0F);
      list.offer_lanes<L>(open & balls.overlapping<L>(own, first), first);
    });
  });
}

/// Fills `neighbours`, and `entries` with their counts. Returns the most that any stone has.
template <class Team>
BERM_STAGE int list_stone_neighbours(Team& team, const World& w) {
  const CellGrid grid = w.work[0].grid;
  const auto list_for = [&](int i, LongestList& most) {
    NeighbourList list = neighbour_list(w, i);
    list_stones_near<ListLane<Team::lanes>>(w, grid, i, list);
    if (!is_frozen(w, i)) list_boundaries_of_stone(w, i, list);
    w.entries[i] = list.count;
    most.merge({list.count});
  };
  return team.reduce(active_particles(w), LongestList{}, list_for, stone_grain).count;
}

}  // namespace berm
