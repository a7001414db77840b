// Finds the scenes that come with berm.
#pragma once

#include <filesystem>

namespace berm {

/// `scene` itself if there is such a file. Else the shipped scene that it names, if there is one.
std::filesystem::path find_scene(const std::filesystem::path& scene);

}  // namespace berm
