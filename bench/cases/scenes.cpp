#include "bench/cases/scenes.hpp"

#include <stdexcept>

#include "bench/cases/scene_files.hpp"
#include "host/io/scene_reader.hpp"
#include "host/model/mechanism.hpp"

namespace berm::bench {

Model shipped_scene(std::string_view name, const std::vector<std::string>& overrides) {
  const std::string_view text = scene_text(name);
  const std::string file = std::string(name) + ".toml";
  if (text.find("machines/") == std::string_view::npos) return parse_scene(text, file, overrides);
  const TemporaryFolder folder;
  return read_scene(write_scene(folder, std::string(name)), overrides);
}

Model moved_across_grid(Model model, double heading, const Vector3& shift) {
  const Quaternion turn(Eigen::AngleAxisd(heading, Vector3::UnitZ()));
  move_mechanism(model, {turn * model.origin + shift - model.origin, turn});
  return model;
}

int tool_body(const Model& model) {
  for (int body = 0; body < std::ssize(model.bodies); ++body) {
    if (model.bodies[body].tool) return body;
  }
  throw std::invalid_argument("the model has no tool");
}

}  // namespace berm::bench
