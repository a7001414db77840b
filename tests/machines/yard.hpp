// A scratch folder with a scene that places one machine, and look-ups by name.
#pragma once

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "host/io/scene_reader.hpp"
#include "host/simulation/batch.hpp"
#include "tests/io/scratch.hpp"

namespace berm {

class Yard : public Scratch {
 public:
  /// Makes the folders on the way.
  void put(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((*this / name).parent_path());
    write(name, text);
  }

  /// Places `file` as the machine `m`, on level ground. `more` follows its `file` key.
  [[nodiscard]] Model place(const std::string& file, const std::string& more = "",
                            const std::vector<std::string>& overrides = {}) const {
    const std::string scene =
        "[terrain]\nsoil = 'sand-1'\nsize = [40, 40]\n[machine.m]\nfile = '" + file + "'\n";
    return parse_scene(scene + more, *this / "site.toml", overrides);
  }
};

template <class Part>
int index_of(const std::vector<Part>& parts, const std::string& name) {
  const auto found = std::ranges::find(parts, name, &Part::name);
  if (found == parts.end()) throw std::out_of_range("nothing is named " + name);
  return static_cast<int>(found - parts.begin());
}

inline const Body& body_named(const Model& model, const std::string& name) {
  return model.bodies[index_of(model.bodies, name)];
}

inline const Joint& joint_named(const Model& model, const std::string& name) {
  return model.joints[index_of(model.joints, name)];
}

/// Where a point of a body starts, in the scene's coordinates.
inline Vector3 start_of(const Model& model, const std::string& body,
                        const Vector3& point = Vector3::Zero()) {
  const Pose& pose = body_named(model, body).pose;
  return model.origin + pose.position + pose.rotation * point;
}

inline std::unique_ptr<Batch> simulate(const Model& model, double seconds) {
  auto simulation =
      std::make_unique<Batch>(std::make_shared<const Model>(model),
                              BatchOptions{.backend = {.kind = BackendKind::cpu, .threads = 1}});
  while (simulation->time() < seconds) simulation->step();
  return simulation;
}

inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

}  // namespace berm
