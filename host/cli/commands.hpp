// The commands of the program. Each throws if it cannot finish.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "device/runtime/options.hpp"

namespace berm {

struct SceneRequest {
  std::filesystem::path file;
  std::vector<std::string> overrides;
};

void check_scene(const SceneRequest& request);
void print_info();

}  // namespace berm
