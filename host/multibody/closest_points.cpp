#include "host/multibody/closest_points.hpp"

#include <array>
#include <limits>

namespace berm::multibody {
namespace {

constexpr int max_iterations = 40;  // Flat faces take a handful; a cylinder's rim takes the rest.
constexpr double distance_tolerance = 1e-10;  // Of the squared distance.
constexpr double sliver = 1e-14;  // The squared sine under which a triangle counts as a line.

/// Up to three points of the Minkowski difference, and their mix that is nearest the origin.
struct Simplex {
  std::array<ClosestPoints, 3> corners;
  int size = 0;
  ClosestPoints nearest;
  double square = std::numeric_limits<double>::infinity();
};

void keep_nearer(Simplex& best, const std::array<ClosestPoints, 3>& corners, int size,
                 const Vector3& weights) {
  if ((weights.head(size).array() <= 0).any()) return;
  ClosestPoints mix{Vector3::Zero(), Vector3::Zero()};
  for (int corner = 0; corner < size; ++corner) {
    mix.on_first += weights[corner] * corners[corner].on_first;
    mix.offset += weights[corner] * corners[corner].offset;
  }
  if (mix.offset.squaredNorm() < best.square) best = {corners, size, mix, mix.offset.squaredNorm()};
}

// The cores are apart, so the nearest point lies on a corner, edge or face that has the new point.
Simplex extended(const Simplex& old, const ClosestPoints& added) {
  Simplex best;
  keep_nearer(best, {added, added, added}, 1, Vector3::UnitX());
  for (int i = 0; i < old.size; ++i) {
    const Vector3 u = old.corners[i].offset - added.offset;
    if (u.squaredNorm() == 0) continue;
    const double along = -added.offset.dot(u) / u.squaredNorm();
    keep_nearer(best, {added, old.corners[i], added}, 2, {1 - along, along, 0});
    for (int j = 0; j < i; ++j) {
      const Vector3 v = old.corners[j].offset - added.offset;
      const Vector3 normal = u.cross(v);
      const double area = normal.squaredNorm();
      if (area <= sliver * u.squaredNorm() * v.squaredNorm()) continue;
      const double s = v.cross(added.offset).dot(normal) / area;
      const double t = added.offset.cross(u).dot(normal) / area;
      keep_nearer(best, {added, old.corners[i], old.corners[j]}, 3, {1 - s - t, s, t});
    }
  }
  return best;
}

}  // namespace

ClosestPoints closest_points(const Convex& first, const Convex& second, const Vector3& shift) {
  Simplex simplex;
  simplex.nearest = {first.centre + shift, first.centre + shift - second.centre};
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    const Vector3 offset = simplex.nearest.offset;
    const Vector3 on_first = first.support(-offset) + shift;
    const ClosestPoints added{on_first, on_first - second.support(offset)};
    if (added.offset.dot(offset) >= (1 - distance_tolerance) * simplex.square) break;
    const Simplex next = extended(simplex, added);
    if (next.square >= simplex.square) break;
    simplex = next;
  }
  return simplex.nearest;
}

}  // namespace berm::multibody
