#include "host/multibody/hull_geometry.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

namespace berm::multibody {
namespace {

// A face steeper than 60° is too far from touching to stand in for its edge.
constexpr double least_face_alignment = 0.5;

/// A face, and the edge of it that leaves the farthest vertex most nearly level.
struct Lean {
  double slope = std::numeric_limits<double>::infinity();
  double alignment = 0;
  const Hull::Face* face = nullptr;
  int neighbour = 0;
};

// The face that looks most nearly along the direction need not hold the edge that touches, and the
// hull would rock on one end of it. So the edge is chosen first.
Lean lean_from(const Hull& hull, int vertex, const Vector3& direction) {
  Lean best;
  for (const Hull::Face& face : hull.faces) {
    const int count = static_cast<int>(face.corners.size());
    int at = 0;
    while (at < count && face.corners[at] != vertex) ++at;
    if (at == count) continue;
    const double alignment = face.normal.dot(direction);
    for (const int step : {1, count - 1}) {
      const int neighbour = face.corners[(at + step) % count];
      const Vector3 edge = hull.vertices[vertex] - hull.vertices[neighbour];
      const double slope = edge.normalized().dot(direction);
      if (std::tie(slope, best.alignment) < std::tie(best.slope, alignment)) {
        best = {slope, alignment, &face, neighbour};
      }
    }
  }
  return best;
}

// The corners that lie farthest in eight directions, which are fixed in the hull.
std::array<int, 8> outline_of(const Hull& hull, const Hull::Face& face) {
  const Vector3 u = face.normal.unitOrthogonal();
  const Vector3 v = face.normal.cross(u);
  const std::array<Vector3, 8> directions{u, u + v, v, v - u, -u, -u - v, -v, u - v};
  std::array<int, 8> outline{};
  std::ranges::transform(directions, outline.begin(), [&](const Vector3& direction) {
    return std::ranges::max(face.corners, {},
                            [&](int corner) { return hull.vertices[corner].dot(direction); });
  });
  return outline;
}

}  // namespace

int farthest_vertex(const Hull& hull, const Vector3& direction) {
  int farthest = 0;
  double greatest = -std::numeric_limits<double>::infinity();
  for (int index = 0; index < std::ssize(hull.vertices); ++index) {
    const double along = hull.vertices[index].dot(direction);
    if (along > greatest) {
      greatest = along;
      farthest = index;
    }
  }
  return farthest;
}

Feature facing_feature(const Hull& hull, const Vector3& direction) {
  const int vertex = farthest_vertex(hull, direction);
  const Lean lean = lean_from(hull, vertex, direction);
  Feature points;
  if (lean.alignment < least_face_alignment) {
    points.add(hull.vertices[vertex]);
    points.add(hull.vertices[lean.neighbour]);
  } else if (std::ssize(lean.face->corners) <= most_feature_corners) {
    for (const int corner : lean.face->corners) points.add(hull.vertices[corner]);
  } else {
    const std::array<int, 8> outline = outline_of(hull, *lean.face);
    for (const int corner : lean.face->corners) {
      if (corner == vertex || corner == lean.neighbour || std::ranges::count(outline, corner) > 0) {
        points.add(hull.vertices[corner]);
      }
    }
  }
  return points;
}

bool excludes(const Hull& hull, const Vector3& point, double distance) {
  return std::ranges::any_of(hull.faces, [&](const Hull::Face& face) {
    return height_over(hull, face, point) > distance;
  });
}

}  // namespace berm::multibody
