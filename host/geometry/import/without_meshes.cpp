// What a build without Assimp and OpenVDB answers when it is asked for a mesh file.
#include "berm/input_error.hpp"
#include "host/geometry/import/band.hpp"
#include "host/geometry/import/mesh_file.hpp"

namespace berm {
namespace {

constexpr const char* refusal =
    "cannot be read, since this berm was built without Assimp and OpenVDB. Build with "
    "-DBERM_WITH_MESHES=ON, or make the body of primitives and hulls.";

}  // namespace

Triangles read_triangles(const std::filesystem::path& /*file*/) { throw InputError(refusal); }

std::vector<NearNode> nodes_near(std::span<const std::array<float, 3>> /*vertices*/,
                                 std::span<const std::array<int, 3>> /*faces*/, float /*cells*/) {
  throw InputError(refusal);
}

}  // namespace berm
