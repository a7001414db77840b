// The narrow phase of stones: finds each pair's contacts, and hands them the last step's impulses.
#pragma once

#include "device/stones/stone_neighbours.hpp"
#include "kernels/hulls/manifold.hpp"

namespace berm {

/// Besides their deepest point, forms touch at those within this many radii. Others would
/// need a spin to close, and a bed has nearly one for each contact that bears.
inline constexpr float stone_rim = 0.015F;

/// A pair as the last step left it, seen from the stone that lists it now. It is worked on where it
/// will lie, since a processor stalls on copying what it has just written piece by piece.
struct RecalledPair {
  NewPair& made;
  bool has_swapped;
};

/// Neighbours seldom change their order, so the search begins at `rank`.
BERM_INLINE int find_old_pair(const World& w, int owner, int partner, int rank) {
  const int first = w.pair_starts[owner];
  const int end = w.pair_starts[owner + 1];
  if (first + rank < end && w.pairs[first + rank].partner == partner) return first + rank;
  for (int p = first; p < end; ++p) {
    if (w.pairs[p].partner == partner) return p;
  }
  return none;
}

BERM_INLINE RecalledPair recall_pair(const World& w, int i, int partner, int rank, NewPair& made) {
  const int old_a = w.particles[i].previous;
  const int old_b = partner < 0 ? partner : w.particles[partner].previous;
  const bool were_there = old_a != none && (partner < 0 || old_b != none);
  const int own = were_there ? find_old_pair(w, old_a, old_b, rank) : none;
  const int turned =
      were_there && own == none && partner >= 0 ? find_old_pair(w, old_b, old_a, 0) : none;
  StonePair& pair = made.pair;
  if (own == none && turned == none) {
    pair = {};
  } else {
    pair = w.pairs[larger(own, turned)];
  }
  pair.partner = partner;
  made.old_touches = made.touchpoint = 0;
  if (turned == none) return {made, false};
  const PairMemory& old = w.pairs[turned].memory;
  pair.memory.normal = old.normal * -1.0F;
  for (int k = 0; k < 3; ++k) {
    pair.memory.first[k] = old.second[k];
    pair.memory.second[k] = old.first[k];
  }
  return {made, true};
}

/// `origin` is where its centre lies from that of the stone in hand.
BERM_INLINE PosedForm posed_stone(const World& w, int i, const Float3& origin) {
  const StoneFrame& frame = w.frames[i];
  return {&forms_of(w).forms[frame.form], axes_of(frame), origin, frame.scale};
}

/// Adds the pair's old points to the search. Their arms were from `origin`.
BERM_INLINE void recall_points(const World& w, const StonePair& pair, const Float3& origin,
                               TouchSearch& search) {
  for (int k = 0; k < pair.memory.touches; ++k) search.old.add(origin + w.arms[pair.first + k]);
}

/// Puts the touches in the pool. Each old impulse goes to the nearest, and they keep the order of
/// the old points as far as they can, and so their colours.
template <class Team>
BERM_STAGE int pool_touches(Team& team, const World& w, const RecalledPair& old,
                            const TouchSearch& search, const TouchList& touches, bool rolls) {
  const int count = touches.size();
  const int first = team.fetch_add(w.work[0].touchpoints, count);
  if (first + count > w.touchpoints.size) return first;
  int slots[most_touches] = {none, none, none, none};
  int used = 0;
  const auto pooled = [&](int k) -> Touchpoint& {
    if (slots[k] == none) {
      slots[k] = first + used++;
      w.touchpoints[slots[k]] = {{old.made.pair.memory.normal, touches[k].gap},
                                 {touches[k].point, rolls ? 1.0F : 0.0F},
                                 {}};
    }
    return w.touchpoints[slots[k]];
  };
  const float sign = old.has_swapped ? -1.0F : 1.0F;
  for (int j = 0; j < search.old.size(); ++j) {
    int nearest = 0;
    float least = 1e30F;
    for (int k = 0; count > 1 && k < count; ++k) {
      const Float3 apart = touches[k].point - search.old[j];
      nearest = dot(apart, apart) < least ? k : nearest;
      least = smaller(dot(apart, apart), least);
    }
    const Impulse& impulse = w.impulses[first_impulse + old.made.pair.first + j];
    Impulse& warm = pooled(nearest).warm;
    warm.linear.vector = fused(impulse.linear.vector, sign, warm.linear.vector);
    warm.linear.scalar += impulse.linear.scalar;
    warm.angular.vector = fused(impulse.angular.vector, sign, warm.angular.vector);
  }
  for (int k = 0; k < count; ++k) pooled(k);
  return first;
}

template <class Team>
BERM_STAGE void finish_pair(Team& team, const World& w, const RecalledPair& old,
                            const TouchSearch& search, const TouchList& touches, bool rolls) {
  NewPair& made = old.made;
  made.old_touches = made.pair.memory.touches;
  made.pair.memory.touches = static_cast<std::uint8_t>(touches.size());
  if (touches.size() > 0) made.touchpoint = pool_touches(team, w, old, search, touches, rolls);
}

/// A pair whose gap cannot have closed since it was measured costs next to nothing.
template <class Team>
BERM_STAGE void touch_stones(Team& team, const World& w, int a, int b, const RecalledPair& old) {
  const StoneFrame& first = w.frames[a];
  const StoneFrame& second = w.frames[b];
  const float travel = fused(length(w.motions[a].linear.vector - w.motions[b].linear.vector),
                             rules_of(w).contact.step, first.sweep + second.sweep);
  const float radius = smaller(first.scale, second.scale);
  const float margin = fused(stone_margin, radius, travel);
  StonePair& pair = old.made.pair;
  pair.slack -= travel;
  if (pair.slack > margin) {
    pair.memory.touches = 0;
    return;
  }
  const Float3 origin = w.spheres[b].centre - w.spheres[a].centre;
  TouchSearch search{radius, margin, fused(stone_rim, radius, travel)};
  recall_points(w, pair, old.has_swapped ? origin : Float3{}, search);
  TouchList touches;
  pair.slack = touch_forms({forms_of(w), posed_stone(w, a, {}), posed_stone(w, b, origin),
                            parting_tolerance(radius, larger(first.scale, second.scale))},
                           search, pair.memory, touches);
  finish_pair(team, w, old, search, touches,
              first.form == sphere_form && second.form == sphere_form);
}

template <class Team>
BERM_STAGE void touch_boundary(Team& team, const World& w, int i, int key,
                               const RecalledPair& old) {
  const FormSet& set = forms_of(w);
  const PosedForm stone = posed_stone(w, i, {});
  const float margin = ground_margin(w, i);
  TouchSearch search{stone.scale, margin,
                     fused(stone_rim - stone_boundary_margin, stone.scale, margin)};
  recall_points(w, old.made.pair, {}, search);
  TouchList touches;
  if (key < first_part_key) {
    Plane own{};
    visit_planes_near(w, i, [&](int found, const Plane& plane) {
      if (found == key) own = plane;
    });
    touch_plane(set, stone, own, search, old.made.pair.memory, touches);
  } else {
    const Form& part = set.forms[key - first_part_key];
    const MovingShape& shape = w.shapes[part.shape];
    const Float3& centre = w.spheres[i].centre;
    const float speed =
        fused(length(shape.spin), reach_of(w, i), length(velocity_at(shape, centre)));
    search.margin = fused(speed, rules_of(w).contact.step, search.margin);
    search.rim = fused(speed, rules_of(w).contact.step, search.rim);
    touch_forms({set,
                 stone,
                 {&part, shape.axes, shape.position - centre, 1},
                 parting_tolerance(stone.scale, part.reach)},
                search, old.made.pair.memory, touches);
  }
  finish_pair(team, w, old, search, touches, w.frames[i].form == sphere_form);
}

/// Describes a contact of stone i with a boundary to the solver, and returns its boundary point.
template <class Team>
BERM_STAGE int add_boundary_point(Team& team, const World& w, int i, int key,
                                  const Touchpoint& touch) {
  const MaterialRules& materials = rules_of(w).materials;
  const Makeup makeup = mixes_soils(w) ? makeup_of(w.particles[i].mass) : Makeup{};
  const int slot = team.fetch_add(w.work[0].boundary_points, 1);
  BoundaryPoint& point = w.boundary_points[slot];
  point = {touch.geometry,
           {{}, mean_over(makeup, materials.ground_friction)},
           {{}, mean_over(makeup, materials.rolling_resistance)},
           {{}, mean_over(makeup, materials.cohesion)}};
  w.boundary_features[slot] = 0;
  if (key < first_part_key) return slot;
  const int s = forms_of(w).forms[key - first_part_key].shape;
  const MovingShape& shape = w.shapes[s];
  point.linear = {velocity_at(shape, w.spheres[i].centre + touch.arm.vector), shape.friction};
  point.angular.vector = shape.spin;
  point.adhesion.scalar = shape.adhesion;
  w.boundary_features[slot] = ground_features + face_keys * s;
  return slot;
}

/// Makes stone i's new pairs the ones to remember, and lists their contacts from `marks[i]` on.
template <class Team>
BERM_STAGE void keep_pairs(Team& team, const World& w, int i) {
  int contact = w.marks[i];
  int boundary_colour = first_boundary_colour;
  for (int p = w.entries[i]; p < w.entries[i + 1]; ++p) {
    const NewPair& made = w.new_pairs[p];
    const int partner = made.pair.partner;
    w.pairs[p] = made.pair;
    w.pairs[p].first = contact;
    for (int k = 0; k < made.pair.memory.touches; ++k, ++contact) {
      const int source = made.touchpoint + k;
      w.arms[contact] = w.touchpoints[source].arm.vector;
      if (partner < 0) {
        w.new_contacts[contact] = {i,
                                   ~add_boundary_point(team, w, i, ~partner, w.touchpoints[source]),
                                   source, smaller(boundary_colour++, colour_count - 1)};
        continue;
      }
      const int colour = k < made.old_touches ? w.contacts[made.pair.first + k].colour : none;
      w.new_contacts[contact] = {i, partner, source,
                                 colour < first_boundary_colour - 1 ? colour : none};
    }
  }
}

struct BoundaryTally {
  int points = 0;
  BERM_METHOD void merge(const BoundaryTally& other) { points += other.points; }
};

/// Leaves what `find_contacts` does, and each contact's geometry and warm start in `touchpoints`.
template <class Team>
BERM_STAGE bool find_stone_contacts(Team& team, const World& w) {
  Work& work = w.work[0];
  const int particles = active_particles(w);
  team.single([&] {
    work.boundary_points = work.touchpoints = 1;  // The first of each is for padding rows.
    w.touchpoints[0] = {{{0, 0, 1}, 1000}, {}, {}};
    w.entries[particles] = w.marks[particles] = 0;
  });
  frame_stones(team, w);
  const int longest = list_stone_neighbours(team, w);
  if (longest > most_stone_neighbours) return fail(team, w, Fault::crowded);
  const int pairs = team.exclusive_scan(w.entries, particles + 1);
  bool fits = has_room(team, w, Buffer::neighbours, longest);
  fits &= has_room(team, w, Buffer::pairs, pairs);
  if (!fits) return false;

  const auto touch_all = [&](int i, BoundaryTally& tally) {
    const NeighbourList list = neighbour_list(w, i);
    int contacts = 0;
    for (int p = w.entries[i], k = 0; p < w.entries[i + 1]; ++p, ++k) {
      const int partner = list.entries[list.first + k];
      const RecalledPair old = recall_pair(w, i, partner, k, w.new_pairs[p]);
      partner >= 0 ? touch_stones(team, w, i, partner, old)
                   : touch_boundary(team, w, i, ~partner, old);
      const int touches = w.new_pairs[p].pair.memory.touches;
      contacts += touches;
      tally.points += partner < 0 ? touches : 0;
    }
    w.marks[i] = contacts;
  };
  const int points = team.reduce(particles, BoundaryTally{}, touch_all, stone_grain).points;
  const int contacts = team.exclusive_scan(w.marks, particles + 1);
  fits &= has_room(team, w, Buffer::boundary_points, points + 1);
  fits &= has_room(team, w, Buffer::contacts, contacts);
  if (!fits) return false;

  team.for_each(particles + 1, [&](int i) {
    w.pair_starts[i] = w.entries[i];
    if (i < particles) keep_pairs(team, w, i);
  });
  team.single([&] { work.contacts = contacts; });
  return true;
}

}  // namespace berm
