#include "host/view/layout.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "host/api/episode_batch.hpp"
#include "host/model/powertrain.hpp"
#include "host/series/skin.hpp"
#include "host/view/world_parts.hpp"

namespace berm {
namespace {

// What a control offers where the motor has no speed limit: about what an earthmover does.
constexpr double usual_turning = 1;    // rad/s
constexpr double usual_sliding = 0.5;  // m/s
constexpr double usual_travel = 2;     // m/s, at the rim of a wheel or sprocket

ViewSkin view_skin(int body, Livery livery, std::span<const Shape> shapes) {
  const Skin skin = skin_of(shapes);
  ViewSkin flat{body, static_cast<int>(livery), {}, {}};
  for (const Vector3& vertex : skin.vertices) append_floats(flat.vertices, vertex);
  for (const Triangle& corners : skin.triangles) {
    flat.triangles.insert(flat.triangles.end(), corners.begin(), corners.end());
  }
  return flat;
}

std::vector<ViewSkin> view_skins(const WorldParts& parts) {
  const BodyShapes& shapes = parts.soil.shapes(parts.place);
  std::vector<MovingShape> posed(shapes.count());
  shapes.pose(parts.machines, posed.data());
  auto next = posed.begin();
  std::vector<ViewSkin> skins;
  for (int body = 0; body < std::ssize(parts.model.bodies); ++body) {
    std::map<Livery, std::vector<Shape>> by_livery;
    for (const Shape& shape : parts.model.bodies[body].shapes) {
      by_livery[(next++)->livery].push_back(shape);
    }
    for (const auto& [livery, alike] : by_livery) skins.push_back(view_skin(body, livery, alike));
  }
  return skins;
}

double top_speed(const Model& model, const Joint& joint) {
  if (!joint.motor) return 0;
  if (joint.motor->max_speed < unlimited) return joint.motor->max_speed;
  double speed = joint.type == JointType::hinge ? usual_turning : usual_sliding;
  for (const RunningGear& gear : model.running_gear) {
    const int turning = gear.length > 0 ? gear.sprocket : gear.body;
    if (turning == joint.child) speed = usual_travel / gear.radius;
  }
  if (joint.motor->mode == MotorMode::speed) {
    for (const Setpoint& setpoint : joint.motor->schedule) {
      speed = std::max(speed, std::abs(setpoint.value));
    }
  }
  return speed;
}

ViewJoint view_joint(const Model& model, const Joint& joint) {
  ViewJoint described{.name = joint.name,
                      .turns = joint.type == JointType::hinge,
                      .has_motor = joint.motor.has_value(),
                      .range = {},
                      .top_speed = top_speed(model, joint)};
  if (joint.range) {
    described.range = {joint.range->low + joint.start, joint.range->high + joint.start};
  }
  return described;
}

}  // namespace

ViewLayout view_layout(const EpisodeBatch& worlds, int world) {
  const WorldParts parts(worlds, world);
  const Model& model = parts.model;
  const ColumnRange& extent = model.terrain.extent;
  ViewLayout layout;
  layout.origin = {model.origin.x(), model.origin.y(), model.origin.z()};
  layout.resolution = model.terrain.resolution;
  layout.depth = model.terrain.depth;
  layout.extent = {extent.x0, extent.y0, extent.x1, extent.y1};
  layout.skins = view_skins(parts);
  for (const Body& body : model.bodies) {
    layout.bodies.push_back({body.name, body.fixed, body.tool || body.bed});
  }
  for (const Joint& joint : model.joints) layout.joints.push_back(view_joint(model, joint));
  for (const Driveline& driveline : model.drivelines) {
    layout.drivelines.push_back({driveline.name,
                                 static_cast<int>(driveline.powertrain->forward.size()),
                                 static_cast<int>(driveline.powertrain->reverse.size())});
    for (const int joint : driveline.joints) layout.joints[joint].in_driveline = true;
  }
  return layout;
}

std::uint64_t episode_key(const EpisodeBatch& worlds, int world) {
  const Episode& episode = worlds.episode(world);
  std::uint64_t key = hashed(scrambled(episode.seed), static_cast<std::uint64_t>(episode.number));
  for (const double value : episode.values) key = hashed(key, std::bit_cast<std::uint64_t>(value));
  return key;
}

std::uint64_t scene_fingerprint(const EpisodeBatch& worlds) {
  return worlds.source().fingerprint();
}

}  // namespace berm
