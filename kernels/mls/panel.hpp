// A piece of a solid's surface: the bilinear patch between four pseudo-particles.
#pragma once

#include "kernels/contact/particle.hpp"
#include "kernels/shapes/moving_shape.hpp"

namespace berm {

/// The corners run along u and then along v. The outside is towards u × v.
struct Panel {
  Float3 corners[4];
  Sphere bound;
  float wear;   ///< How far it has moved, in spacings.
  int is_free;  ///< Whether it belongs to a body, and not to the ground.
};

/// Both are from 0 to 1 on the panel.
struct PanelPlace {
  float u;
  float v;
};

BERM_INLINE float corner_share(const PanelPlace& at, int corner) {
  return ((corner & 1) != 0 ? at.u : 1 - at.u) * ((corner & 2) != 0 ? at.v : 1 - at.v);
}

struct PanelPoint {
  Float3 position;
  Float3 along_u;
  Float3 along_v;
};

BERM_INLINE PanelPoint point_at(const Panel& panel, const PanelPlace& at) {
  const Float3* c = panel.corners;
  const Float3 first = fused(c[1] - c[0], at.u, c[0]);
  const Float3 along_v = fused(c[3] - c[2], at.u, c[2]) - first;
  return {fused(along_v, at.v, first), fused((c[3] - c[2]) - (c[1] - c[0]), at.v, c[1] - c[0]),
          along_v};
}

BERM_INLINE Float3 normal_at(const PanelPoint& point) {
  return unit(cross(point.along_u, point.along_v));
}

BERM_FN Sphere bound_of(const Panel& panel) {
  Sphere bound{point_at(panel, {0.5F, 0.5F}).position, 0};
  for (const Float3& corner : panel.corners) {
    bound.radius = larger(bound.radius, length(corner - bound.centre));
  }
  return bound;
}

/// The foot of `point`, which may be off the panel.
BERM_FN PanelPlace place_under(const Panel& panel, const Float3& point) {
  PanelPlace at{0.5F, 0.5F};
  for (int round = 0; round < 3; ++round) {
    const auto [position, u, v] = point_at(panel, at);
    const Float3 apart = point - position;
    const float per_area = 1 / larger(dot(u, u) * dot(v, v) - dot(u, v) * dot(u, v), 1e-30F);
    at.u += (dot(apart, u) * dot(v, v) - dot(apart, v) * dot(u, v)) * per_area;
    at.v += (dot(apart, v) * dot(u, u) - dot(apart, u) * dot(u, v)) * per_area;
  }
  return at;
}

/// Where the panel comes nearest to a shape, by halving along both of its edges.
BERM_FN PanelPlace place_nearest(const Panel& panel, const MovingShape& shape) {
  constexpr int halvings = 12;
  constexpr float level = 1e-4F;  // A slope of the distance under this leads nowhere.
  PanelPlace at{0.5F, 0.5F};
  float stride = 0.25F;
  for (int halving = 0; halving < halvings; ++halving, stride /= 2) {
    const PanelPoint point = point_at(panel, at);
    const Float3 away = distance_to(shape, point.position).normal;
    const auto downhill = [&](const Float3& along) {
      const float slope = dot(away, along);
      return magnitude(slope) < level * panel.bound.radius ? 0 : -sign_of(slope) * stride;
    };
    at = {at.u + downhill(point.along_u), at.v + downhill(point.along_v)};
  }
  return at;
}

/// The distance along a line to where it crosses the panel's two triangles, or `miss`.
BERM_FN float cross_panel(const Panel& panel, const Float3& origin, const Float3& direction,
                          float miss) {
  constexpr float seam = 1e-4F;  // Neighbours overlap by this, so that no line slips between.
  const Float3* c = panel.corners;
  float nearest = miss;
  for (int apex = 0; apex < 4; apex += 3) {
    const Float3 first = c[1] - c[apex];
    const Float3 second = c[2] - c[apex];
    const Float3 normal = cross(first, second);
    const float per_facing = 1 / dot(direction, normal);
    const Float3 apart = c[apex] - origin;
    const Float3 sweep = cross(apart, direction);
    const float a = dot(second, sweep) * per_facing;
    const float b = -dot(first, sweep) * per_facing;
    const float distance = dot(apart, normal) * per_facing;
    if (a >= -seam && b >= -seam && a + b <= 1 + seam && distance > 0) {
      nearest = smaller(nearest, distance);
    }
  }
  return nearest;
}

/// Calls `visit(height)` if the panel lies over a point of the plan.
template <class Visit>
BERM_INLINE void visit_height(const Panel& panel, float x, float y, Visit&& visit) {
  const float above = panel.bound.centre.z + 2 * panel.bound.radius;
  const float miss = 4 * panel.bound.radius;
  const float depth = cross_panel(panel, {x, y, above}, {0, 0, -1}, miss);
  if (depth < miss) visit(above - depth);
}

}  // namespace berm
