// Signed distances on a grid, as a mesh appears to the kernels.
#pragma once

#include "kernels/math/scalar.hpp"
#include "kernels/math/span.hpp"
#include "kernels/math/vec3.hpp"

namespace berm {

/// A thin wall is thickened by at most this on each side.
inline constexpr float most_growth_cells = 0.5F;

/// Values at the nodes, in metres and negative inside. x varies fastest.
struct Field {
  Span<const float> values;
  Float3 origin;  ///< The first node.
  float spacing;
  int size_x;
  int size_y;
  int size_z;
};

template <class L>
struct DistanceOf {
  Vec3<L> normal;  ///< Out of the shape.
  L distance;
};
using Distance = DistanceOf<float>;

template <class L>
BERM_INLINE Distance lane_value(const DistanceOf<L>& to, int lane) {
  return {lane_value(to.normal, lane), lane_value(to.distance, lane)};
}

struct FieldSample {
  Float3 slope;  ///< The change of the value over a cell.
  float value;
  float twist;  ///< How much the slope changes across the cell.
};

BERM_INLINE Float3 last_node(const Field& field) {
  return {static_cast<float>(field.size_x - 1), static_cast<float>(field.size_y - 1),
          static_cast<float>(field.size_z - 1)};
}

/// Trilinear, at a place counted in cells from the first node. Any place is safe to ask for.
BERM_INLINE FieldSample sample(const Field& field, const Float3& place) {
  const int x = larger(smaller(floor_to_int(place.x), field.size_x - 2), 0);
  const int y = larger(smaller(floor_to_int(place.y), field.size_y - 2), 0);
  const int z = larger(smaller(floor_to_int(place.z), field.size_z - 2), 0);
  const Float3 t =
      place - Float3{static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)};
  const auto on_line = [&](int row, int layer) BERM_LAMBDA {
    const int first = x + field.size_x * (row + field.size_y * layer);
    const float rise = field.values[first + 1] - field.values[first];
    return FieldSample{{rise, 0, 0}, fused(rise, t.x, field.values[first]), 0};
  };
  const auto on_layer = [&](int layer) BERM_LAMBDA {
    const FieldSample low = on_line(y, layer);
    const FieldSample high = on_line(y + 1, layer);
    const float rise = high.value - low.value;
    return FieldSample{{fused(high.slope.x - low.slope.x, t.y, low.slope.x), rise, 0},
                       fused(rise, t.y, low.value),
                       magnitude(high.slope.x - low.slope.x)};
  };
  const FieldSample low = on_layer(z);
  const FieldSample high = on_layer(z + 1);
  const float rise = high.value - low.value;
  return {{fused(high.slope.x - low.slope.x, t.z, low.slope.x),
           fused(high.slope.y - low.slope.y, t.z, low.slope.y), rise},
          fused(rise, t.z, low.value),
          larger(low.twist, high.twist) + magnitude(high.slope.x - low.slope.x) +
              magnitude(high.slope.y - low.slope.y)};
}

/// From the surface point that is nearest to `place` out to `target`, all in cells.
BERM_FN Float3 from_surface(const Field& field, const Float3& place, const Float3& target) {
  const FieldSample at = sample(field, place);
  return fused(unit(at.slope), at.value / field.spacing, target - place);
}

/// From beyond the grid, the surface point nearest to its border is a first guess. The one nearest
/// to where the line to a guess enters the grid is a better one.
BERM_FN Distance distance_from_afar(const Field& field, const Float3& place, const Float3& border) {
  const auto share = [](float beyond, float whole) {
    return magnitude(beyond) < magnitude(whole) ? beyond / whole : 0.0F;
  };
  const Float3 beyond = place - border;
  Float3 away = from_surface(field, border, place);
  for (int round = 0; round < 3; ++round) {
    const float outside =
        larger(share(beyond.x, away.x), larger(share(beyond.y, away.y), share(beyond.z, away.z)));
    const Float3 better = from_surface(field, fused(away, -outside, place), place);
    const bool settled = dot(better, better) > 0.99F * dot(away, away);
    away = better;
    if (settled) break;
  }
  return {unit(away), length(away) * field.spacing};
}

/// A cell that twists more than this holds a crease or a tight curve.
inline constexpr float most_flat_twist = 0.1F;

struct FieldReading {
  Distance face;
  float twist;  ///< In cells.
};

BERM_FN FieldReading read_field(const Field& field, const Float3& point) {
  const float per_cell = 1 / field.spacing;
  const Float3 place = (point - field.origin) * per_cell;
  const Float3 last = last_node(field);
  const Float3 within{clamped(place.x, 0.0F, last.x), clamped(place.y, 0.0F, last.y),
                      clamped(place.z, 0.0F, last.z)};
  if (within.x != place.x || within.y != place.y || within.z != place.z) {
    return {distance_from_afar(field, place, within), 0};
  }
  const FieldSample at = sample(field, place);
  return {{unit(at.slope), at.value}, at.twist * per_cell};
}

}  // namespace berm
