// Finds the scenes that come with berm.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace berm {

/// The file of each, by its name: its path in the folder `scenes`, without the extension.
std::map<std::string, std::filesystem::path> shipped_scenes();

/// `scene` itself if there is such a file. Else the shipped scene that it names, with or without
/// `.toml`. Throws InputError for what looks like a name and is none.
std::filesystem::path find_scene(const std::filesystem::path& scene);

}  // namespace berm
