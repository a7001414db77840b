// The polytope grows inside the Minkowski difference from any tetrahedron. Starting from the last
// simplex of a distance search is usual, but that one is flat exactly when shapes rest on each
// other.
#include "host/multibody/overlap.hpp"

#include <algorithm>
#include <array>

namespace berm::multibody {
namespace {

constexpr int most_corners =
    64;  // Flat faces take about a dozen, and a cylinder's side twice that.
constexpr double depth_tolerance = 1e-8;  // m, of the depth.
constexpr double least_rise = 1e-11;      // m; a face must have a point this far outside to see it.

class Polytope {
 public:
  struct Face {
    std::array<int, 3> corners;  ///< Anticlockwise from outside.
    Vector3 normal;
    double offset;  ///< Of its plane from the origin; negative if the origin is outside.
  };

  explicit Polytope(std::array<Vector3, 4> points) {
    if ((points[1] - points[0]).cross(points[2] - points[0]).dot(points[3] - points[0]) > 0) {
      std::swap(points[1], points[2]);
    }
    for (const Vector3& point : points) corners_.add(point);
    add_face(0, 1, 2);
    add_face(1, 0, 3);
    add_face(2, 1, 3);
    add_face(0, 2, 3);
  }

  [[nodiscard]] const Face& nearest() const {
    return *std::ranges::min_element(faces_, {}, &Face::offset);
  }

  /// False if there is no room, or round-off has torn the surface; then it is of no further use.
  bool expand(const Vector3& point) {
    if (corners_.full()) return false;
    Rim rim;
    for (int index = faces_.size() - 1; index >= 0; --index) {
      const Face& face = faces_[index];
      if (face.normal.dot(point) - face.offset < least_rise) continue;
      for (int side = 0; side < 3; ++side) {
        if (rim.full()) return false;
        toggle(rim, face.corners[side], face.corners[(side + 1) % 3]);
      }
      faces_.remove(index);
    }
    if (rim.size() < 3 || faces_.size() + rim.size() > 2 * most_corners) return false;
    corners_.add(point);
    for (const auto& [from, to] : rim) add_face(from, to, corners_.size() - 1);
    return true;
  }

 private:
  using Rim = ShortList<std::array<int, 2>, 2 * most_corners>;

  // An edge between two faces that both go is no part of the rim.
  static void toggle(Rim& rim, int from, int to) {
    const auto* twin = std::ranges::find(rim, std::array{to, from});
    if (twin == rim.end()) {
      rim.add({from, to});
    } else {
      rim.remove(static_cast<int>(twin - rim.begin()));
    }
  }

  void add_face(int a, int b, int c) {
    const Vector3 normal =
        (corners_[b] - corners_[a]).cross(corners_[c] - corners_[a]).normalized();
    faces_.add({{a, b, c}, normal, normal.dot(corners_[a])});
  }

  ShortList<Vector3, most_corners> corners_;
  ShortList<Face, 2 * most_corners> faces_;
};

/// Samples the Minkowski difference, and keeps the best axis that it has been asked about.
struct Probe {
  Vector3 operator()(const Vector3& outwards) {
    Vector3 point = first.support(outwards) - second.support(-outwards);
    const double distance = -point.dot(outwards);
    if (distance > best.distance && !outwards.isZero()) best = {-outwards, distance};
    return point;
  }

  /// Of the two extremes along an axis, the one farther from `origin`.
  Vector3 away_from(const Vector3& origin, const Vector3& axis) {
    const Vector3 ahead = (*this)(axis);
    const Vector3 behind = (*this)(-axis);
    return (ahead - origin).dot(axis) > (origin - behind).dot(axis) ? ahead : behind;
  }

  const Convex& first;
  const Convex& second;
  Separation best;
};

}  // namespace

Separation separation_along(const Convex& first, const Convex& second, const Vector3& normal) {
  return {normal, (first.support(-normal) - second.support(normal)).dot(normal)};
}

Separation least_overlap(const Convex& first, const Convex& second, const Vector3& guess,
                         double enough) {
  Probe probe{first, second, {}};
  const Vector3 a = probe(-guess);
  if (probe.best.distance > enough) return probe.best;
  const Vector3 b = probe(guess);
  const Vector3 c = probe.away_from(a, (b - a).unitOrthogonal());
  const Vector3 d = probe.away_from(a, (b - a).cross(c - a).normalized());
  Polytope polytope({a, b, c, d});
  while (probe.best.distance <= enough) {
    const Polytope::Face& face = polytope.nearest();
    const Vector3 point = probe(face.normal);
    if (face.normal.dot(point) - face.offset < depth_tolerance || !polytope.expand(point)) break;
  }
  return probe.best;
}

}  // namespace berm::multibody
