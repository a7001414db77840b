// The command `berm run`.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "host/cli/commands.hpp"

namespace berm {

struct RunRequest {
  SceneRequest scene;
  std::filesystem::path out;  ///< Empty: out/ and the scene's name.
  BackendOptions backend;
  double memory_limit_mb = 0;
  std::optional<int> worlds;  ///< By default 1, or what the checkpoint has.
  std::optional<std::int64_t> episode;
  std::optional<std::filesystem::path> resume;
};

void run_scene(const RunRequest& request);

}  // namespace berm
