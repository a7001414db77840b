// Finds where particles meet the resting surface.
#pragma once

#include "device/particles/height_window.hpp"
#include "device/particles/neighbour_list.hpp"
#include "kernels/contact/ground_contact.hpp"

namespace berm {

/// A particle sunk this many radii into the ground is being crushed between it and a tool.
inline constexpr float crushing_overlap = 0.8F;

template <class Team>
BERM_STAGE void list_ground_plane(Team& team, const World& w, int i, int feature,
                                  const Distance& to) {
  const Sphere& own = w.spheres[i];
  const Site& site = w.surface.site;
  const MaterialRules& materials = rules_of(w).materials;
  const float gap = to.distance - own.radius;
  if (feature == 0 && gap < -crushing_overlap * own.radius) w.particles[i].touches = is_crushed;
  const Makeup ground = mixes_soils(w)
                            ? top_makeup(read_column(w.surface, column_under(site, own.centre.x),
                                                     column_under(site, own.centre.y)))
                            : Makeup{};
  list_boundary(team, w, i, feature,
                {{to.normal, gap},
                 {{}, mean_over(ground, materials.ground_friction)},
                 {{}, mean_over(ground, materials.ground_rolling_resistance)},
                 {{}, mean_over(particle_makeup(w, i), materials.cohesion)}});
}

/// Also sets the `Touch` bits that follow from where the ground is.
template <class L, class Team>
BERM_STAGE void list_ground(Team& team, const World& w, const HeightWindow& window,
                            const ParticleRun<L>& run) {
  constexpr int lanes = lane_width<L>;
  const Site& site = w.surface.site;
  const Shortlist<L> low(w, run, [&](const Vec3<L>& centres, L ranges) BERM_LAMBDA {
    return lanes_near_ground(site, window, centres, ranges);
  });
  for (int first = 0; first < search_run<L> && first < low.count; first += lanes) {
    const int* particles = low.particles + first;
    const Vec3<L> centres = gather<L>(w.spheres, 0, particles).vector;
    float ranges[lanes];
    for (int lane = 0; lane < lanes; ++lane) ranges[lane] = run.range_of(particles[lane]);
    IntsOf<L> ticks[9];
    heights_under(w, window, centres, ticks);
    const unsigned open = lanes_before<L>(first, low.count);
    const auto list = [&](int feature, unsigned near, const DistanceOf<L>& to) BERM_LAMBDA {
      visit_lanes<L>(near & open, [&](int lane) BERM_LAMBDA {
        list_ground_plane(team, w, particles[lane], feature, lane_value(to, lane));
      });
    };
    const unsigned off_map = touch_ground(site, ticks, centres, load_unaligned<L>(ranges), list);
    visit_lanes<L>(off_map & open, [&](int lane) BERM_LAMBDA {
      w.particles[particles[lane]].touches = is_off_map;
    });
  }
}

}  // namespace berm
