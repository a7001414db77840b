// Builds a scene from tables that leave nothing to chance.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "host/io/scene/entry.hpp"
#include "host/io/scene_reader.hpp"
#include "host/machines/description.hpp"

namespace berm {

/// Where the work starts, which is where positions need their precision. The first build of a scene
/// finds it and the others keep it, so that all have one origin and can share a survey.
struct Focus {
  bool is_found = false;
  std::optional<Vector3> point{};
};

/// Refuses a document of another format, or with a table that no scene has.
void check_scene_tables(const Entry& scene);

/// `files` has the file of each `[machine.NAME]`. Paths start from `folder`.
Scene build_scene(const Entry& scene, std::vector<machines::MachineFile> files,
                  const std::filesystem::path& folder, Focus& focus);

}  // namespace berm
