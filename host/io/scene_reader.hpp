// Turns a scene file into a model.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "berm/input_error.hpp"
#include "host/model/model.hpp"

namespace berm {

/// Which of a model's bodies and joints came from one `[machine.NAME]`.
struct PlacedMachine {
  std::string name;
  Vector3 position = Vector3::Zero();  ///< Of its frame, in the scene's coordinates.
  std::size_t first_body = 0;
  std::size_t body_count = 0;
  std::size_t first_joint = 0;
  std::size_t joint_count = 0;
};

struct DatasetPlan;

struct Scene {
  Model model;
  std::vector<PlacedMachine> machines;
  std::shared_ptr<const DatasetPlan> dataset{};
};

/// Each override is `KEY=VALUE`, as for `--set`. Throws InputError.
Model read_scene(const std::filesystem::path& file, const std::vector<std::string>& overrides = {});
/// The same, keeping which parts belong to which machine.
Scene load_scene(const std::filesystem::path& file, const std::vector<std::string>& overrides = {});

/// Reads `text` as though it were the file `name_and_base`: errors carry that name, and relative
/// paths start from its folder.
Model parse_scene(std::string_view text, const std::filesystem::path& name_and_base,
                  const std::vector<std::string>& overrides = {});

/// One of the soils built into berm. Throws InputError for a name that is not among them.
Soil library_soil(std::string_view name);
std::vector<std::string> library_soil_names();

}  // namespace berm
