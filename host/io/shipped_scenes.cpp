#include "host/io/shipped_scenes.hpp"

namespace berm {

std::filesystem::path find_scene(const std::filesystem::path& scene) { return scene; }

}  // namespace berm
