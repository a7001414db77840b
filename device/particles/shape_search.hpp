// Finds where particles meet the shapes of bodies.
#pragma once

#include "device/nearby_shapes.hpp"
#include "device/particles/neighbour_list.hpp"
#include "kernels/contact/ground_contact.hpp"
#include "kernels/shapes/faces_near.hpp"

namespace berm {

/// Lists a face of shape s for those of the `particles` in `open` that the step may bring to it.
template <class L, class Team>
BERM_STAGE void list_face(Team& team, const World& w, int s, int face, const int* particles,
                          unsigned open, const Quad<L>& spheres, const DistanceOf<L>& to) {
  const SoilRules& rules = rules_of(w);
  const MovingShape& shape = w.shapes[s];
  const Vec3<L> velocity = velocity_at(shape, fused(to.normal, -to.distance, spheres.vector));
  const L closing =
      larger(dot(velocity - gather<L>(w.motions, 0, particles).vector, to.normal), L{});
  const L range =
      fused(closing, splat<L>(rules.contact.step), spheres.scalar * (1 + boundary_margin));
  const L gap = to.distance - spheres.scalar;
  const std::uint32_t touch = w.feels_particles[s] != 0 ? is_hemmed : 0U;
  visit_lanes<L>(open & ~lane_bits(to.distance >= range), [&](int lane) BERM_LAMBDA {
    const int i = particles[lane];
    w.particles[i].touches |= touch;
    list_boundary(
        team, w, i, ground_features + face_keys * s + face,
        {{lane_value(to.normal, lane), lane_value(gap, lane)},
         {lane_value(velocity, lane), shape.friction},
         {shape.spin, mean_over(particle_makeup(w, i), rules.materials.rolling_resistance)},
         {{}, shape.adhesion}});
  });
}

/// `box` holds all that the shape passes through in the step.
template <class L, class Team>
BERM_STAGE void list_shape(Team& team, const World& w, int s, const Bounds& box,
                           const ParticleRun<L>& run) {
  const MovingShape& shape = w.shapes[s];
  const float step = rules_of(w).contact.step;
  const Shortlist<L> near(w, run, [&](const Vec3<L>& centres, L ranges) BERM_LAMBDA {
    return lanes_near(box, centres, ranges) & lanes_near(shape, step, centres, ranges);
  });
  if constexpr (lane_width<L> != 1) {
    if (shape.primitive == Primitive::box) {
      for (int first = 0; first < near.count; first += lane_width<L>) {
        Quad<L> spheres = gather<L>(w.spheres, 0, near.particles + first);
        list_face(team, w, s, 0, near.particles + first, lanes_before<L>(first, near.count),
                  spheres, distances_to_box(shape, spheres.vector));
      }
      return;
    }
  }
  for (int k = 0; k < search_run<L> && k < near.count; ++k) {
    const int i = near.particles[k];
    const Quad<float> sphere = gather<float>(w.spheres, 0, &i);
    visit_faces_near(shape, sphere.vector, fused(shape.top_speed, step, run.range_of(i)),
                     [&](int face, const Distance& to)
                         BERM_LAMBDA { list_face(team, w, s, face, &i, 1, sphere, to); });
  }
}

template <class L, class Team>
BERM_STAGE void list_shapes(Team& team, const World& w, const ParticleRun<L>& run) {
  if (w.shapes.size == 0 || run.free == 0) return;
  const Balls balls(w.balls);
  LaneBounds<L> centres;
  L ranges{};
  for (int k = 0; k < search_run<L> && run.first + k < run.end; k += lane_width<L>) {
    const auto counts = lane_numbers<L>() < static_cast<float>(run.end - run.first - k);
    centres.add(counts, balls.at<L>(run.first + k).vector);
    ranges = counts ? larger(load_unaligned<L>(run.ranges + k), ranges) : ranges;
  }
  const Bounds all = centres.of_all();
  const float range = greatest_lane(ranges);
  for (int first = 0, place = 0; first < w.shapes.size; first += shapes_per_run, ++place) {
    if (!is_near(w.bounds[first + place], all, range)) continue;
    for (int s = first; s < smaller(first + shapes_per_run, w.shapes.size); ++s) {
      const Bounds& box = w.bounds[s + place + 1];
      if (is_near(box, all, range)) list_shape(team, w, s, box, run);
    }
  }
}

}  // namespace berm
