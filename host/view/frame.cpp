#include "host/view/frame.hpp"

#include <algorithm>

#include "host/io/report/framing.hpp"
#include "host/soil/conversions.hpp"
#include "host/soil/drawn_cylinders.hpp"
#include "host/view/world_parts.hpp"

namespace berm {
namespace {

/// A plate that lies flatter would draw a wedge far longer than any tool.
constexpr double least_plate_rise = 0.4;  // The sine of its angle from level.

std::vector<float> view_rods(const WorldParts& parts) {
  std::vector<MovingShape> shapes;
  add_drawn_cylinders(parts.model, parts.machines, shapes);
  std::vector<float> rods;
  for (const MovingShape& shape : shapes) {
    const Vector3 half = shape.half_size.z * to_doubles(shape.axes.z);
    append_floats(rods, to_doubles(shape.position) - half);
    append_floats(rods, to_doubles(shape.position) + half);
    rods.insert(rods.end(), {shape.half_size.x, static_cast<float>(shape.livery)});
  }
  return rods;
}

void append_wedges(std::vector<float>& corners, const ActiveZone& zone) {
  const Vector3 along = to_doubles(zone.along);
  Vector3 up_the_plate = along.cross(to_doubles(zone.separation.normal));
  if (up_the_plate.z() < 0) up_the_plate = -up_the_plate;
  const double width = static_cast<double>(zone.width) / zone.wedge_count;
  for (int slice = 0; slice < zone.wedge_count; ++slice) {
    const Wedge& wedge = zone.wedges[slice];
    if (wedge.length <= 0) continue;
    const Vector3 plane =
        wedge.length * (to_doubles(zone.forward) + wedge.slope * Vector3::UnitZ());
    const double plate = std::max(plane.z(), 0.0) / std::max(up_the_plate.z(), least_plate_rise);
    for (const int side : {slice, slice + 1}) {
      const Vector3 edge =
          to_doubles(zone.edge_start) + side * width * along + wedge.lift * Vector3::UnitZ();
      append_floats(corners, edge);
      append_floats(corners, edge + plane);
      append_floats(corners, edge + plate * up_the_plate);
    }
  }
}

}  // namespace

ViewFrame view_frame(const EpisodeBatch& worlds, int world) {
  const WorldParts parts(worlds, world);
  ViewFrame frame;
  for (int body = 0; body < std::ssize(parts.model.bodies); ++body) {
    const Pose& pose = parts.machines.body(body).pose;
    append_floats(frame.positions, pose.position);
    frame.rotations.push_back(static_cast<float>(pose.rotation.w()));
    append_floats(frame.rotations, pose.rotation.vec());
  }
  frame.rods = view_rods(parts);
  const Span<ActiveZone> zones = parts.soil.batch().exchange(parts.place).zones;
  for (int i = 0; i < zones.size; ++i) {
    const bool cuts = zones[i].kind == ZoneKind::tool || zones[i].kind == ZoneKind::deformer;
    if (cuts && zones[i].buried != 0) append_wedges(frame.wedges, zones[i]);
  }
  const ColumnRange disturbed = worlds.batch().disturbed(world);
  frame.disturbed = {disturbed.x0, disturbed.y0, disturbed.x1, disturbed.y1};
  return frame;
}

std::vector<float> view_heights(const EpisodeBatch& worlds, int world, std::span<const int> xs,
                                std::span<const int> ys) {
  std::vector<float> start;
  std::vector<float> now;
  for (const int y : ys) {
    // Neighbouring columns are read together.
    for (std::size_t first = 0, end = 0; first < xs.size(); first = end) {
      for (end = first + 1; end < xs.size() && xs[end] == xs[end - 1] + 1;) ++end;
      const SurfacePatch row =
          worlds.batch().surface(world, {xs[first], y, xs[end - 1] + 1, y + 1});
      start.insert(start.end(), row.start.begin(), row.start.end());
      now.insert(now.end(), row.now.begin(), row.now.end());
    }
  }
  start.insert(start.end(), now.begin(), now.end());
  return start;
}

std::array<std::array<double, 3>, 2> view_camera(const EpisodeBatch& worlds, int world) {
  const Batch& batch = worlds.batch();
  const Model& model = batch.model(world);
  Sample sample;
  for (int body = 0; body < std::ssize(model.bodies); ++body) {
    sample.bodies.push_back(batch.body(world, body));
  }
  const Camera camera = frame_the_work(model, sample, batch.disturbed(world));
  return {{{camera.eye.x(), camera.eye.y(), camera.eye.z()},
           {camera.target.x(), camera.target.y(), camera.target.z()}}};
}

}  // namespace berm
