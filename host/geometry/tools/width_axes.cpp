// Draws directions from a surface's flat parts, and ranks them by how well it mirrors in each.
#include "host/geometry/tools/width_axes.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace berm {
namespace {

constexpr int spot_count = 1 << 15;
/// Directions are judged by every so many spots.
constexpr int direction_stride = 32;
constexpr int most_flats = 8;
constexpr double same_direction = 0.5 * one_degree;
constexpr double distinct_direction = 10 * one_degree;
/// A bucket's shell, or a blade's face, is at least this share of its surface.
constexpr double least_straight_share = 0.2;
/// Against the share of the surface that mirrors, so that these decide only near ties.
constexpr double weight_of_level = 0.04;
constexpr double weight_of_length = 0.01;

struct Spot {
  Vector3 point;
  Vector3 normal;
  int face;
};

struct Rated {
  Vector3 direction;
  double rating;
};

/// Spread evenly by area, so that finely meshed details count for no more than their size.
std::vector<Spot> spots_on(const Triangles& surface) {
  constexpr double plastic_number = 1.324717957244746;  // Its powers scatter points most evenly.
  double total = 0;
  for (int face = 0; face < std::ssize(surface.faces); ++face) {
    total += doubled_area(corners_of(surface, face)).norm();
  }
  std::vector<Spot> spots;
  double due = 0;
  for (int face = 0; face < std::ssize(surface.faces); ++face) {
    const Corners corners = corners_of(surface, face);
    due += doubled_area(corners).norm() / total * spot_count;
    while (static_cast<double>(spots.size()) + 0.5 < due) {
      const auto i = static_cast<double>(spots.size());
      const double u = std::sqrt(std::fmod(i / plastic_number, 1.0));
      const double v = std::fmod(i / (plastic_number * plastic_number), 1.0);
      spots.push_back({(1 - u) * corners[0] + u * ((1 - v) * corners[1] + v * corners[2]),
                       doubled_area(corners).normalized(), face});
    }
  }
  return spots;
}

/// `test` says how far a normal counts, from 0 to 1.
template <class Test>
double share_of_normals(const std::vector<Spot>& spots, const Test& test) {
  double count = 0;
  for (std::size_t i = 0; i < spots.size(); i += direction_stride) {
    count += test(spots[i].normal);
  }
  return count * direction_stride / static_cast<double>(spots.size());
}

/// The best first, without those that are close to a better one.
std::vector<Rated> best_distinct(std::vector<Rated> all) {
  std::ranges::stable_sort(all, std::greater{}, &Rated::rating);
  std::vector<Rated> kept;
  for (const Rated& next : all) {
    const auto is_close = [&](const Rated& other) {
      return std::abs(other.direction.dot(next.direction)) > std::cos(distinct_direction);
    };
    if (std::ranges::none_of(kept, is_close)) kept.push_back(next);
  }
  return kept;
}

/// Where the largest flats meet. A lone sheet meets nothing, so the sides of triangles count too.
std::vector<Vector3> directions_to_try(const Triangles& surface, const std::vector<Spot>& spots) {
  std::vector<Rated> flats;
  for (std::size_t i = 0; i < spots.size(); i += direction_stride) {
    const auto is_parallel = [&](const Vector3& normal) {
      return std::abs(normal.dot(spots[i].normal)) > std::cos(same_direction);
    };
    flats.push_back({spots[i].normal, share_of_normals(spots, is_parallel)});
  }
  flats = best_distinct(flats);
  flats.resize(std::min<std::size_t>(flats.size(), most_flats));
  std::vector<Vector3> directions;
  for (std::size_t i = 0; i < flats.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      directions.push_back(flats[i].direction.cross(flats[j].direction).normalized());
    }
  }
  if (!directions.empty()) return directions;
  for (std::size_t i = 0; i < spots.size(); i += spot_count / most_flats) {
    const Corners corners = corners_of(surface, spots[i].face);
    for (int k = 0; k < 3; ++k)
      directions.push_back((corners[(k + 1) % 3] - corners[k]).normalized());
  }
  return directions;
}

/// The share of spots whose mirror image has another within a cell of it.
double mirrored_share(const std::vector<Spot>& spots, const Matrix3& axes, const Box3& bounds) {
  constexpr int cells = 32;
  constexpr int side = cells + 2;
  const Vector3 cell = bounds.sizes().cwiseMax(bounds.sizes().maxCoeff() / cells) / (cells - 1);
  const auto index_of = [&](const Spot& spot, double mirror) {
    Vector3 place = (axes * spot.point - bounds.center()).cwiseQuotient(cell);
    place.z() *= mirror;
    return (place.array() + side / 2)
        .cast<int>()
        .matrix()
        .dot(Eigen::Vector3i(1, side, side * side));
  };
  std::vector<std::uint8_t> near(side * side * side);
  for (const Spot& spot : spots) {
    const int index = index_of(spot, 1);
    for (int i = 0; i < 27; ++i) {
      near[index + i % 3 - 1 + side * (i / 3 % 3 - 1 + side * (i / 9 - 1))] = 1;
    }
  }
  const auto is_matched = [&](const Spot& spot) { return near[index_of(spot, -1)] != 0; };
  return static_cast<double>(std::ranges::count_if(spots, is_matched)) / spot_count;
}

double likelihood(const std::vector<Spot>& spots, const Vector3& axis, const Vector3& up) {
  Matrix3 axes;
  axes << axis.unitOrthogonal().transpose(), axis.cross(axis.unitOrthogonal()).transpose(),
      axis.transpose();
  Box3 bounds;
  for (const Spot& spot : spots) bounds.extend(axes * spot.point);
  return mirrored_share(spots, axes, bounds) - weight_of_level * std::abs(axis.dot(up)) +
         weight_of_length * bounds.sizes().z() / bounds.sizes().norm();
}

}  // namespace

std::vector<Vector3> width_axes(const Triangles& surface, const Vector3& up) {
  const std::vector<Spot> spots = spots_on(surface);
  std::vector<Rated> straight;
  for (const Vector3& direction : directions_to_try(surface, spots)) {
    const double share = share_of_normals(spots, [&](const Vector3& normal) {
      return std::max(1 - std::abs(normal.dot(direction)) / same_direction, 0.0);
    });
    if (share >= least_straight_share) straight.push_back({direction, share});
  }
  straight = best_distinct(straight);
  for (Rated& axis : straight) axis.rating = likelihood(spots, axis.direction, up);
  std::vector<Vector3> axes;
  for (const Rated& axis : best_distinct(straight)) axes.push_back(axis.direction);
  return axes;
}

}  // namespace berm
