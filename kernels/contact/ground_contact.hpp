// Where a particle meets the resting surface.
#pragma once

#include "kernels/contact/particle.hpp"
#include "kernels/shapes/moving_shape.hpp"
#include "kernels/voxel/surface.hpp"

namespace berm {

/// The floor beneath a particle, and a wall beside it along x and along y.
inline constexpr int ground_features = 3;

/// Calls `touch(feature, lanes, distances)` for each part of the ground, with a bit for each centre
/// that has it within its range. Returns a bit for each that is off the map. `ticks` are the
/// heights of their columns and those round.
///
/// The floor is the tangent plane below the centre. Alone it would let a particle half into the
/// foot of a trench wall, so a neighbouring cell that rises much more steeply is a plane too.
template <class L, class Touch>
BERM_INLINE unsigned touch_ground(const Site& site, const IntsOf<L> (&ticks)[9],
                                  const Vec3<L>& centre, L range, Touch&& touch) {
  constexpr float wall_steepening = 0.5F;
  const unsigned off_map = lane_bits(ticks[4] == no_ground);
  IntsOf<L> highest = ticks[0];
  L heights[9];
  BERM_UNROLL
  for (int i = 0; i < 9; ++i) {
    highest = larger(highest, ticks[i]);
    heights[i] = to_metres(site, ticks[i] == no_ground ? ticks[4] : ticks[i]);
  }
  const L lowest = centre.z - range;
  const unsigned low = lane_bits(lowest <= to_metres(site, highest)) & ~off_map;
  if (low == 0) return off_map;

  // Mirrored so that the centre lies in the cell towards +u and +v of its nearest column.
  const float scale = site.voxels_per_metre;
  const auto offset = [&](L along) BERM_LAMBDA {
    return (along - (to_float(floor_to_int(along * scale)) + 0.5F) * site.voxel) * scale;
  };
  const L offset_x = offset(centre.x);
  const L offset_y = offset(centre.y);
  const L u = with_sign_of(offset_x, L{});
  const L v = with_sign_of(offset_y, L{});
  const auto height = [&](int du, int dv) BERM_LAMBDA {
    const auto in_row = [&](int middle) BERM_LAMBDA {
      return offset_x < 0.0F ? heights[middle - du] : heights[middle + du];
    };
    return offset_y < 0.0F ? in_row(4 - 3 * dv) : in_row(4 + 3 * dv);
  };
  const auto touch_plane = [&](int feature, unsigned lanes,
                               const GroundPointOf<L>& plane) BERM_LAMBDA {
    if (lanes == 0) return;
    const Vec3<L> up{offset_x < 0.0F ? plane.slope_x : -plane.slope_x,
                     offset_y < 0.0F ? plane.slope_y : -plane.slope_y, splat<L>(1)};
    const L shrink = 1.0F / length(up);
    const L distance = (centre.z - plane.height) * shrink;
    touch(feature, lanes & lane_bits(distance < range), DistanceOf<L>{up * shrink, distance});
  };
  const L own = heights[4];
  const auto floor = between(own, height(1, 0), height(0, 1), height(1, 1), u, v, scale);
  touch_plane(0, low, floor);

  // A wall counts only below its top.
  const auto wall_x = between(height(-1, 0), own, height(-1, 1), height(0, 1), 1.0F + u, v, scale);
  touch_plane(1,
              low & lane_bits(wall_x.slope_x < smaller(floor.slope_x, L{}) - wall_steepening) &
                  lane_bits(lowest < fused(height(-1, 1) - height(-1, 0), v, height(-1, 0))),
              wall_x);
  const auto wall_y = between(height(0, -1), height(1, -1), own, height(1, 0), u, 1.0F + v, scale);
  touch_plane(2,
              low & lane_bits(wall_y.slope_y < smaller(floor.slope_y, L{}) - wall_steepening) &
                  lane_bits(lowest < fused(height(1, -1) - height(0, -1), u, height(0, -1))),
              wall_y);
  return off_map;
}

}  // namespace berm
