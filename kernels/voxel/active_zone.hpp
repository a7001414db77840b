// A tool's active zone: which ground it fails, and which moving soil belongs to it.
#pragma once

#include "kernels/math/int_lanes.hpp"
#include "kernels/math/vec3.hpp"
#include "kernels/voxel/site.hpp"

namespace berm {

inline constexpr int max_wedges = 8;
inline constexpr int max_cavity_planes = 8;

/// One of the parallel slices that the zone is made of. Lengths are in plan, from the edge.
struct Wedge {
  float slope;        ///< Of the failure plane.
  float length;       ///< Ground above the plane fails out to here.
  float swept;        ///< How far the edge came forward in this step.
  float swept_slope;  ///< The slope down which it came.
  float lift;         ///< Of its part of the edge, above the straight line.
};

enum class ZoneKind : int {
  idle,  ///< It holds and cuts nothing.
  tool,
  deformer,  ///< A tool's side or back, while that pushes soil.
  bed,       ///< Only a cavity.
};

struct ActiveZone {
  ZoneKind kind;
  int body;
  int buried;            ///< Whether the edge is in resting soil.
  ColumnRect footprint;  ///< Holds every column that the tool can change in this step.
  Float3 edge_start;     ///< One end of the cutting edge.
  Float3 along;          ///< The edge's direction.
  float width;
  Float3 across;   ///< The edge's direction in plan; z is its rise per metre of plan.
  Float3 forward;  ///< Level, and square to the edge.
  float plan_width;
  float aside;        ///< The width of the strip of soil that each end pushes out of the cut.
  float aside_reach;  ///< That soil comes up no further out than this.
  float overcut;      ///< How far below its own track the edge ploughs.
  float bridged;      ///< The gap under a rising edge that cohesion keeps the soil out of.
  int wedge_count;
  Wedge wedges[max_wedges];

  float plate_run;    ///< How far back the plate reaches, in plan.
  float plate_slope;  ///< Its rise towards the back.
  float plate_slack;  ///< Ground may stand this far inside it, so a resting tool cuts nothing.
  Plane plate_face;   ///< The side that takes soil.
  Plane separation;   ///< The plate, or the one that the deadload forms.
  Plane opening;      ///< Through the cutting edge and the top edge.
  int cavity_count;
  Plane cavity[max_cavity_planes];  ///< With `opening`, these bound the cavity; normals point out.
  float rear;                       ///< Soil outside the cavity belongs between these, in plan.
  float reach;
};

template <class L>
struct PlanPointOf {
  L across;
  L ahead;
};
using PlanPoint = PlanPointOf<float>;

template <class L>
BERM_INLINE PlanPointOf<L> in_plan(const ActiveZone& zone, L x, L y) {
  const L dx = x - zone.edge_start.x;
  const L dy = y - zone.edge_start.y;
  return {fused(dx, splat<L>(zone.across.x), dy * zone.across.y),
          fused(dx, splat<L>(zone.forward.x), dy * zone.forward.y)};
}

/// The wedges that some points are abreast of, or nearest to.
template <class L>
class WedgesAt {
 public:
  BERM_METHOD WedgesAt(const ActiveZone& zone, const PlanPointOf<L>& point) : wedges_(zone.wedges) {
    const L share = point.across / zone.plan_width * static_cast<float>(zone.wedge_count);
    places_ =
        clamped(floor_to_int(share), IntsOf<L>{}, IntsOf<L>{} + larger(zone.wedge_count - 1, 0));
  }

  BERM_METHOD L operator[](float Wedge::*field) const {
    if constexpr (lane_width<L> == 1) {
      return wedges_[places_].*field;
    } else {
      constexpr int stride = sizeof(Wedge) / sizeof(float);
      return as_floats(
          ints_at(reinterpret_cast<const int*>(&(wedges_[0].*field)), places_ * stride));
    }
  }

 private:
  const Wedge* wedges_;
  IntsOf<L> places_;
};

template <class L>
BERM_INLINE L edge_height(const ActiveZone& zone, const PlanPointOf<L>& point,
                          const WedgesAt<L>& wedge) {
  return fused(point.across, splat<L>(zone.across.z), zone.edge_start.z + wedge[&Wedge::lift]);
}

template <class L>
BERM_INLINE auto within_width(const ActiveZone& zone, const PlanPointOf<L>& point) {
  return point.across >= 0.0F && point.across < zone.plan_width;
}

/// A bit for each point that the edge passed over in this step.
template <class L>
BERM_INLINE unsigned lanes_swept(const ActiveZone& zone, const PlanPointOf<L>& point) {
  const unsigned behind = lane_bits(within_width(zone, point) && point.ahead < 0.0F);
  return behind == 0 ? 0
                     : behind & lane_bits(point.ahead >= -WedgesAt<L>(zone, point)[&Wedge::swept]);
}

inline constexpr float uncut = 1e30F;

/// The height above which the tool leaves no resting soil at a point, or `uncut`. Ahead of the edge
/// that is the failure plane; behind it, the edge's track and then the plate.
template <class L>
BERM_INLINE L cut_height(const ActiveZone& zone, const PlanPointOf<L>& point) {
  L height = splat<L>(uncut);
  const auto abreast = within_width(zone, point);
  if (!any_lane(abreast)) return height;
  const WedgesAt<L> wedge(zone, point);
  const L edge = edge_height(zone, point, wedge);
  if (any_lane(point.ahead >= 0.0F)) {
    height = point.ahead < wedge[&Wedge::length] ? fused(point.ahead, wedge[&Wedge::slope], edge)
                                                 : height;
  }
  if (any_lane(point.ahead < 0.0F)) {
    const L behind = -point.ahead;
    const L track = fused(behind, wedge[&Wedge::swept_slope], edge - zone.overcut);
    const L plate = fused(behind, splat<L>(zone.plate_slope), edge + zone.plate_slack);
    const L rear = behind <= wedge[&Wedge::swept]
                       ? track
                       : (behind < zone.plate_run ? plate : splat<L>(uncut));
    height = point.ahead < 0.0F ? rear : height;
  }
  return abreast ? height : splat<L>(uncut);
}

/// The parts of a zone, as numbers that a lane can hold.
inline constexpr float outside_zone = 0;
inline constexpr float in_wedge = 1;
inline constexpr float in_deadload = 2;

/// The part of the cavity that points behind the opening lie in.
template <class L>
BERM_INLINE L part_of_cavity(const ActiveZone& zone, const Vec3<L>& points) {
  L beyond = splat<L>(zone.cavity_count == 0 ? 1.0F : 0.0F);
  for (int i = 0; i < zone.cavity_count; ++i) {
    beyond = larger(beyond, height_above(zone.cavity[i], points));
  }
  const L part =
      height_above(zone.separation, points) < 0.0F ? splat<L>(in_deadload) : splat<L>(in_wedge);
  return beyond > 0.0F ? splat<L>(outside_zone) : part;
}

/// The same for points in front of it, which are `apart` from the start of the edge.
template <class L>
BERM_INLINE L part_ahead(const ActiveZone& zone, const Vec3<L>& apart) {
  const L across = fused(apart.x, splat<L>(zone.across.x), apart.y * zone.across.y);
  const L ahead = fused(apart.x, splat<L>(zone.forward.x), apart.y * zone.forward.y);
  const L place = across * (static_cast<float>(zone.wedge_count) / zone.plan_width);
  L floor = fused(ahead, splat<L>(zone.wedges[0].slope), splat<L>(zone.wedges[0].lift));
  for (int i = 1; i < zone.wedge_count; ++i) {
    const L own = fused(ahead, splat<L>(zone.wedges[i].slope), splat<L>(zone.wedges[i].lift));
    floor = place >= static_cast<float>(i) ? own : floor;
  }
  const auto above = apart.z >= fused(across, splat<L>(zone.across.z), floor);
  const auto within = ahead >= zone.rear && ahead <= zone.reach && (ahead < 0.0F || above);
  return within ? splat<L>(in_wedge) : splat<L>(outside_zone);
}

template <class L>
BERM_INLINE L part_at(const ActiveZone& zone, const Vec3<L>& points) {
  L part = splat<L>(outside_zone);
  if (zone.kind == ZoneKind::idle) return part;
  const Vec3<L> apart = points - splat<L>(zone.edge_start);
  const L along = dot(apart, splat<L>(zone.along));
  const auto abreast = along >= 0.0F && along <= zone.width;
  const L outward = height_above(zone.opening, points);
  const auto behind = abreast && outward < 0.0F;
  const auto before = abreast && outward >= 0.0F;
  if (any_lane(behind)) part = behind ? part_of_cavity(zone, points) : part;
  if (any_lane(before)) part = before ? part_ahead(zone, apart) : part;
  return part;
}

/// Shifts a point sideways by a little of `spacing`: particles born on a lattice would stack.
BERM_INLINE Float3 jittered(const Float3& point, float spacing, std::uint64_t noise) {
  return fused(Float3{uniform(noise, 0) - 0.5F, uniform(noise, 1) - 0.5F, 0}, 0.3F * spacing,
               point);
}

/// Where soil cut at `point` starts out: in front of the plate and clear of any side walls.
BERM_FN Float3 place_in_zone(const ActiveZone& zone, Float3 point, float voxel) {
  const float inset = smaller(0.8F * voxel, 0.5F * zone.width);
  const float along = dot(point - zone.edge_start, zone.along);
  point = fused(zone.along, clamped(along, inset, zone.width - inset) - along, point);
  const float lacking = 0.3F * voxel - height_above(zone.plate_face, point);
  return fused(zone.plate_face.normal, larger(lacking, 0.0F), point);
}

}  // namespace berm
