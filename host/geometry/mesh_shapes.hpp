// Makes shapes from mesh files and from points.
#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "host/geometry/triangles.hpp"
#include "host/model/model.hpp"

namespace berm {

/// Its pose puts it where the file has it. A file is read once for each scale, for as long as any
/// shape holds it. Throws InputError with a message that reads on from the file's name.
Shape mesh_shape(const std::filesystem::path& file, const std::optional<Vector3>& scale);

/// The same from what was read of the file earlier. It shares nothing.
Shape mesh_shape(Triangles surface, const std::filesystem::path& file,
                 const std::optional<Vector3>& scale);

/// The convex hull of the points, posed where they are. Throws InputError for an unlikely size.
Shape hull_shape(std::span<const Vector3> points);

}  // namespace berm
