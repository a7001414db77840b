// The command `berm generate`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/cli/commands.hpp"
#include "host/dataset/generate.hpp"

namespace berm {

struct GenerateRequest {
  SceneRequest scene;
  GenerateOptions options;  ///< Its job and devices follow from the members below.
  std::string shard = "0/1";
  BackendOptions backend;
  std::vector<int> gpus;
  std::optional<std::int64_t> seed;
  bool particles = false;
};

void generate_episodes(const GenerateRequest& request);

}  // namespace berm
