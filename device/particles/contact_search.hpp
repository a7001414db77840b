// Finds what each particle touches or nearly touches, and which of those contacts it had before.
#pragma once

#include "device/nearby_shapes.hpp"
#include "device/particles/height_window.hpp"
#include "device/particles/old_contacts.hpp"
#include "device/particles/predicted_balls.hpp"
#include "kernels/contact/ground_contact.hpp"
#include "kernels/neighbours/near_balls.hpp"
#include "kernels/shapes/faces_near.hpp"

namespace berm {

/// A boundary this many radii away is a contact, whatever the velocities: the solve may yet throw
/// the particle at it.
inline constexpr float boundary_margin = 0.4F;
/// A particle sunk this many radii into the ground is being crushed between it and a tool.
inline constexpr float crushing_overlap = 0.8F;
/// No packing of spheres gives one this many neighbours; particles have been forced into each
/// other.
inline constexpr int most_neighbours = 192;

/// One particle's row of `World::neighbours`. It goes on counting when full, to learn the need.
struct NeighbourList {
  Span<int> entries;
  int first;
  int room;
  int count;

  /// Writing always and counting only a hit spares a branch that cannot be predicted.
  BERM_METHOD void offer(int entry, bool hit) {
    entries[first + smaller(count, room)] = entry;
    count += hit ? 1 : 0;
  }

  template <class L>
  BERM_METHOD void offer_lanes(unsigned hits, int first_entry) {
    count += write_set_lanes<L>(hits, first_entry, &entries[first + smaller(count, room)]);
  }
};

BERM_INLINE NeighbourList neighbour_list(const World& w, int particle) {
  const int room = capacity_of(w, Buffer::neighbours);
  return {w.neighbours, particle * (room + neighbour_slack), room, 0};
}

/// How near a boundary must be to a particle for the step to bring them together.
template <class L>
BERM_INLINE L boundary_range(L radius, const Vec3<L>& velocity, float step) {
  return fused(length(velocity), splat<L>(step), radius * (1 + boundary_margin));
}

BERM_INLINE Makeup particle_makeup(const World& w, int i) {
  return mixes_soils(w) ? makeup_of(w.particles[i].mass) : Makeup{};
}

template <class Team>
BERM_STAGE void list_boundary(Team& team, const World& w, int feature, const BoundaryPoint& point,
                              NeighbourList& list) {
  const int slot = team.fetch_add(w.work[0].boundary_points, 1);
  list.offer(~slot, true);
  if (slot >= w.boundary_points.size) return;
  copy_lanes<float>(w.boundary_points[slot], point);
  w.boundary_features[slot] = feature;
}

/// Returns the particle's `Touch` bits that follow from where the ground is.
template <class Team>
BERM_STAGE std::uint32_t list_ground_near(Team& team, const World& w, const HeightWindow& window,
                                          int i, float range, NeighbourList& list) {
  const Site& site = w.surface.site;
  const Sphere own = w.spheres[i];
  const MaterialRules& materials = rules_of(w).materials;
  std::uint32_t touches = 0;
  const auto add = [&](int feature, const Distance& to) BERM_LAMBDA {
    const float gap = to.distance - own.radius;
    if (feature == 0 && gap < -crushing_overlap * own.radius) touches |= is_crushed;
    const Makeup ground = mixes_soils(w)
                              ? top_makeup(read_column(w.surface, column_under(site, own.centre.x),
                                                       column_under(site, own.centre.y)))
                              : Makeup{};
    list_boundary(team, w, feature,
                  {{to.normal, gap},
                   {{}, mean_over(ground, materials.ground_friction)},
                   {{}, mean_over(ground, materials.ground_rolling_resistance)},
                   {{}, mean_over(particle_makeup(w, i), materials.cohesion)}},
                  list);
  };
  int ticks[9];
  heights_under(w, window, own.centre, ticks);
  return touch_ground(site, ticks, own.centre, range, add) ? touches : is_off_map;
}

template <class Team>
BERM_STAGE void list_shape_near(Team& team, const World& w, int s, int i, float range,
                                NeighbourList& list) {
  const SoilRules& rules = rules_of(w);
  const MovingShape& shape = w.shapes[s];
  const Sphere own = w.spheres[i];
  const float step = rules.contact.step;
  const float reach = fused(shape.top_speed, step, range);
  visit_faces_near(shape, own.centre, reach, [&](int face, const Distance& to) BERM_LAMBDA {
    const Float3 surface_velocity = velocity_at(shape, fused(to.normal, -to.distance, own.centre));
    const float closing =
        larger(dot(surface_velocity - w.motions[i].linear.vector, to.normal), 0.0F);
    if (to.distance >= fused(closing, step, own.radius * (1 + boundary_margin))) return;
    if (w.feels_particles[s] != 0) w.particles[i].touches |= is_hemmed;
    const float rolling = mean_over(particle_makeup(w, i), rules.materials.rolling_resistance);
    list_boundary(team, w, ground_features + face_keys * s + face,
                  {{to.normal, to.distance - own.radius},
                   {surface_velocity, shape.friction},
                   {shape.spin, rolling},
                   {{}, shape.adhesion}},
                  list);
  });
}

/// Starts the lists of the particles from `first` to `end`, and leaves their counts in `marks`.
/// Returns the greatest. `free` has a bit for each that is not frozen.
template <class L>
BERM_INLINE int list_pairs(const World& w, const CellGrid grid, const Vec3<L>& centres,
                           unsigned free, int first, int end) {
  constexpr int lanes = lane_width<L>;
  static_assert(lanes <= neighbour_slack && lanes <= idle_particles);
  const Balls now(w.balls, 0);
  const Balls later(w.balls, 1);
  const Span<int> starts = w.cell_starts;
  int entries[lanes];
  entries_of(grid, centres, entries);
  CellSearch<L, true> searches[lanes];
  const auto each = [&](auto&& step) BERM_LAMBDA {
    BERM_KEEP_LOOP
    for (int i = first; i < end; ++i) step(searches[i - first], i);
  };
  each([&](auto& search, int i) BERM_LAMBDA { search.find_runs(grid, starts, i, entries[i - first]); });
  each([&](auto& search, int i) BERM_LAMBDA {
    const BallTest<L> balls(now, later, i);
    search.test_runs([&](int from) BERM_LAMBDA { return balls.hits(from); });
  });
  int longest = 0;
  const NeighbourList lists = neighbour_list(w, 0);
  each([&, marks = w.marks, particles = w.particles](const auto& search, int i) BERM_LAMBDA {
    NeighbourList list{lists.entries, i * (lists.room + neighbour_slack), lists.room, 0};
    const auto test = [&](int from) BERM_LAMBDA { return BallTest<L>(now, later, i).hits(from); };
    if ((free >> (i - first) & 1U) != 0) {
      search.take_hits(grid, starts, test,
                       [&](int from, unsigned hits) BERM_LAMBDA { list.offer_lanes<L>(hits, from); });
      particles[i].touches = 0;
    } else {
      // Two frozen grains have no contact.
      search.take_hits(grid, starts, test, [&](int from, unsigned hits) BERM_LAMBDA {
        list.offer_lanes<L>(hits & lane_bits(load_quads<L>(w.motions, from).scalar != 0.0F), from);
      });
    }
    longest = larger(longest, marks[i] = list.count);
  });
  return longest;
}

/// Lists all that is near the particles from `first` to `end`, which are a vector's worth at most,
/// and leaves their counts in `marks`. Returns the greatest.
template <class L, class Team>
BERM_STAGE int list_neighbours(Team& team, const World& w, const CellGrid& grid,
                               const HeightWindow& window, int first, int end) {
  const SoilRules& rules = rules_of(w);
  const Quad<L> spheres = load_quads<L>(w.spheres, first);
  const Quad<L> motions = load_quads<L>(w.motions, first);
  const L ranges = boundary_range(spheres.scalar, motions.vector, rules.contact.step);
  const unsigned free = lane_bits(motions.scalar != 0.0F) & lanes_before<L>(first, end);
  int longest = list_pairs<L>(w, grid, spheres.vector, free, first, end);
  const auto extend = [&](int i, auto&& add) BERM_LAMBDA {
    NeighbourList own = neighbour_list(w, i);
    own.count = w.marks[i];
    add(own);
    longest = larger(longest, w.marks[i] = own.count);
  };
  unsigned low =
      rules.grains.lined != 0
          ? 0
          : free & lanes_near_ground(w.surface.site, window, spheres.vector, ranges, end - first);
  for (; low != 0; low &= low - 1) {
    const int lane = lowest_set_bit(low);
    const int i = first + lane;
    extend(i, [&](NeighbourList& own) BERM_LAMBDA {
      w.particles[i].touches = list_ground_near(team, w, window, i, lane_value(ranges, lane), own);
    });
  }
  visit_lanes_near_shapes(w, spheres.vector, ranges, free, [&](int s, int lane) BERM_LAMBDA {
    extend(first + lane, [&](NeighbourList& own) BERM_LAMBDA {
      list_shape_near(team, w, s, first + lane, lane_value(ranges, lane), own);
    });
  });
  return longest;
}

struct LongestList {
  int count = 0;
  BERM_METHOD void merge(const LongestList& other) { count = larger(count, other.count); }
};

/// Leaves the contacts in `new_contacts`, particle by particle, and their starts in `marks`.
template <class Team>
BERM_STAGE bool find_contacts(Team& team, const World& w) {
  Work& work = w.work[0];
  const int particles = active_particles(w);
  const CellGrid grid = work.grid;
  const Span<int> starts = w.marks;
  team.single([&] {
    work.boundary_points = 1;  // The first is for padding rows.
    starts[particles] = 0;
  });
  const HeightWindow window = copy_heights(team, w, rules_of(w).grains.lined == 0 ? particles : 0);
  using L = ListLane<Team::lanes>;
  constexpr int lanes = lane_width<L>;
  predict_balls<L>(team, w, particles);
  const auto list_some = [&](int i, LongestList& most) {
    const int end = smaller((i + 1) * lanes, particles);
    most.merge({list_neighbours<L>(team, w, grid, window, i * lanes, end)});
  };
  const LongestList longest =
      team.reduce((particles + lanes - 1) / lanes, LongestList{}, list_some, default_grain / lanes);
  if (longest.count > most_neighbours) return fail(team, w, Fault::crowded);
  const int contacts = team.exclusive_scan(starts, particles + 1);
  bool fits = has_room(team, w, Buffer::neighbours, longest.count);
  fits &= has_room(team, w, Buffer::boundary_points, work.boundary_points);
  fits &= has_room(team, w, Buffer::contacts, contacts);
  if (!fits) return false;

  team.for_each(particles,
                [&w, starts, fresh = w.new_contacts, lists = neighbour_list(w, 0)](int i) {
                  const OldContacts own(w.contact_starts, w.contacts, w.particles[i].previous);
                  int entry = i * (lists.room + neighbour_slack);
                  int boundaries = 0;
                  for (int c = starts[i], end = starts[i + 1]; c < end; ++c) {
                    const int other = lists.entries[entry++];
                    fresh[c] = other >= 0 ? pair_contact(w, own, i, other)
                                          : boundary_contact(w, own, i, ~other, boundaries++);
                  }
                });
  team.single([&] { work.contacts = contacts; });
  return true;
}

}  // namespace berm
