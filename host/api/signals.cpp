#include "host/api/signals.hpp"

#include <cstring>
#include <iterator>

namespace berm {
namespace {

enum class Per { world, variable, body, joint, driveline };

/// One body, joint or other item of one world.
struct Of {
  const EpisodeBatch& worlds;
  const Batch& batch;
  int world;
  int item;

  [[nodiscard]] const Model& model() const { return batch.model(world); }
  [[nodiscard]] const BodyState& motion() const { return batch.motion(world, item); }
  [[nodiscard]] BodyReading body() const { return batch.body(world, item); }
  [[nodiscard]] JointReading joint() const { return batch.joint(world, item); }
  [[nodiscard]] DrivelineReading driveline() const { return batch.driveline(world, item); }
};

struct Out {
  std::byte* next;

  template <class T>
  void put(T value) {
    static_assert(size_of(element_type_of<T>()) == sizeof(T));
    std::memcpy(next, &value, sizeof(T));
    next += sizeof(T);
  }
  void put(const Vector3& vector) {
    for (const double value : vector) put(value);
  }
  void put(const Quaternion& rotation) {
    for (const double value : {rotation.w(), rotation.x(), rotation.y(), rotation.z()}) put(value);
  }
  void put(const DrivelineCommand& command) {
    for (const double value : {command.throttle, command.brake, command.gear}) put(value);
  }
};

struct Signal {
  const char* name;
  ElementType type;
  Per per;
  int width;
  const char* unit;
  const char* meaning;
  void (*read)(const Of& of, Out& out);
};

Vector3 velocity_of_origin(const BodyState& body) {
  return body.velocity + body.angular_velocity.cross(body.pose.position - body.centre);
}

std::int32_t mode_of(const Of& of) {
  if (!of.model().joints[of.item].motor) return -1;
  return static_cast<std::int32_t>(of.batch.command(of.world, of.item).mode);
}

constexpr ElementType int32 = ElementType::int32;
constexpr ElementType int64 = ElementType::int64;
constexpr ElementType float64 = ElementType::float64;

const Signal all_signals[]{
    {"episode", int64, Per::world, 1, "", "The number of the episode",
     [](const Of& of, Out& out) { out.put(of.worlds.episode(of.world).number); }},
    {"step", int64, Per::world, 1, "", "Steps since the episode began",
     [](const Of& of, Out& out) { out.put(of.batch.steps(of.world)); }},
    {"time", float64, Per::world, 1, "s", "Time since the episode began",
     [](const Of& of, Out& out) { out.put(of.batch.time(of.world)); }},
    {"duration", float64, Per::world, 1, "s", "How long the scene says that the episode lasts",
     [](const Of& of, Out& out) { out.put(of.model().simulation.duration); }},
    {"fault", int32, Per::world, 1, "", "Why the world stopped; 0 while it runs",
     [](const Of& of, Out& out) {
       out.put(static_cast<std::int32_t>(of.batch.fault_code(of.world)));
     }},
    {"variables", float64, Per::variable, 1, "", "The episode's value of each random variable",
     [](const Of& of, Out& out) { out.put(of.worlds.episode(of.world).values[of.item]); }},
    {"body_position", float64, Per::body, 3, "m", "The origin of each body's frame",
     [](const Of& of, Out& out) {
       out.put(Vector3(of.motion().pose.position + of.model().origin));
     }},
    {"body_rotation", float64, Per::body, 4, "", "The quaternion of each body's frame: w, x, y, z",
     [](const Of& of, Out& out) { out.put(of.motion().pose.rotation); }},
    {"body_velocity", float64, Per::body, 3, "m/s", "Of the origin of each body's frame",
     [](const Of& of, Out& out) { out.put(velocity_of_origin(of.motion())); }},
    {"body_angular_velocity", float64, Per::body, 3, "rad/s", "In the scene's axes",
     [](const Of& of, Out& out) { out.put(of.motion().angular_velocity); }},
    {"soil_force", float64, Per::body, 3, "N", "Of the soil on each body, in the scene's axes",
     [](const Of& of, Out& out) { out.put(of.body().soil_force); }},
    {"soil_torque", float64, Per::body, 3, "N m",
     "Of the soil on each body, about its frame's origin",
     [](const Of& of, Out& out) { out.put(of.body().soil_torque); }},
    {"penetration_force", float64, Per::body, 3, "N", "The teeth's part of soil_force",
     [](const Of& of, Out& out) { out.put(of.body().penetration_force); }},
    {"payload", float64, Per::body, 1, "kg", "The soil that each bucket or bed carries",
     [](const Of& of, Out& out) { out.put(of.body().payload); }},
    {"soil_work", float64, Per::body, 1, "J", "The work that each body has done on the soil",
     [](const Of& of, Out& out) { out.put(of.batch.soil_work(of.world, of.item)); }},
    {"joint_position", float64, Per::joint, 1, "rad or m", "Of each joint",
     [](const Of& of, Out& out) { out.put(of.joint().position); }},
    {"joint_velocity", float64, Per::joint, 1, "rad/s or m/s", "Of each joint",
     [](const Of& of, Out& out) { out.put(of.joint().velocity); }},
    {"joint_effort", float64, Per::joint, 1, "N m or N", "Of each joint's motor or driveline",
     [](const Of& of, Out& out) { out.put(of.joint().effort); }},
    {"joint_work", float64, Per::joint, 1, "J", "The net work that this effort has done",
     [](const Of& of, Out& out) { out.put(of.batch.joint_work(of.world, of.item)); }},
    {"joint_command", float64, Per::joint, 1, "as the mode",
     "What each motor was told in the last step, before its dead time",
     [](const Of& of, Out& out) { out.put(of.batch.command(of.world, of.item).value); }},
    {"joint_mode", int32, Per::joint, 1, "",
     "The kind of that command: 0 speed, 1 position, 2 effort, -1 no motor",
     [](const Of& of, Out& out) { out.put(mode_of(of)); }},
    {"driveline_command", float64, Per::driveline, 3, "",
     "The throttle, brake and gear that each was told in the last step",
     [](const Of& of, Out& out) { out.put(of.batch.driveline_command(of.world, of.item)); }},
    {"engine_speed", float64, Per::driveline, 1, "rad/s", "Of each driveline",
     [](const Of& of, Out& out) { out.put(of.driveline().engine_speed); }},
    {"engine_torque", float64, Per::driveline, 1, "N m", "Of each driveline",
     [](const Of& of, Out& out) { out.put(of.driveline().engine_torque); }},
    {"gear", int32, Per::driveline, 1, "", "The gear that each driveline is in",
     [](const Of& of, Out& out) { out.put(of.driveline().gear); }},
    {"particle_count", int32, Per::world, 1, "", "The particles of moving soil",
     [](const Of& of, Out& out) { out.put(of.batch.soil(of.world).particles); }},
    {"particle_max_speed", float64, Per::world, 1, "m/s", "Of the fastest of them",
     [](const Of& of, Out& out) { out.put(of.batch.soil(of.world).max_speed); }},
};

int count_of(Per per, const SceneSource& source) {
  const Model& model = source.scene().model;
  switch (per) {
    case Per::world:
      break;
    case Per::variable:
      return static_cast<int>(source.variables().size());
    case Per::body:
      return static_cast<int>(model.bodies.size());
    case Per::joint:
      return static_cast<int>(model.joints.size());
    case Per::driveline:
      return static_cast<int>(model.drivelines.size());
  }
  return 1;
}

}  // namespace

int signal_count() { return static_cast<int>(std::size(all_signals)); }

std::vector<Channel> signal_channels(const SceneSource& source) {
  std::vector<Channel> channels;
  for (const Signal& signal : all_signals) {
    Channel& channel =
        channels.emplace_back(Channel{signal.name, signal.type, {}, signal.unit, signal.meaning});
    if (signal.per != Per::world) channel.shape.push_back(count_of(signal.per, source));
    if (signal.width > 1) channel.shape.push_back(signal.width);
  }
  return channels;
}

void read_signal(int signal, const EpisodeBatch& worlds, int world, void* values) {
  const Signal& chosen = all_signals[signal];
  Out out{static_cast<std::byte*>(values)};
  const int count = count_of(chosen.per, worlds.source());
  for (int item = 0; item < count; ++item) chosen.read({worlds, worlds.batch(), world, item}, out);
}

}  // namespace berm
