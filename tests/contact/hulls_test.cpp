// Convex hulls, and the convex parts of meshes.
#include "host/hulls/hulls.hpp"

#include <gtest/gtest.h>

#include <ctime>
#include <filesystem>
#include <random>

#include "berm/input_error.hpp"
#include "host/geometry/import/mesh_file.hpp"
#include "tests/contact/meshes.hpp"

namespace berm {
namespace {

double volume_of(const Hull& hull) {
  double volume = 0;
  for (const Hull::Face& face : hull.faces) {
    const Vector3& apex = hull.vertices[face.corners[0]];
    for (std::size_t i = 2; i < face.corners.size(); ++i) {
      volume += apex.dot(hull.vertices[face.corners[i - 1]].cross(hull.vertices[face.corners[i]]));
    }
  }
  return volume / 6;
}

TEST(ConvexHull, ASinglePrecisionLatticeBecomesSixFaces) {
  const Quaternion turn(Eigen::AngleAxisd(0.7, Vector3(1, 2, 3).normalized()));
  std::vector<Vector3> points;
  for (int index = 0; index < 125; ++index) {
    const Eigen::Vector3i node(index % 5, index / 5 % 5, index / 25);
    points.emplace_back((turn * node.cast<double>()).cast<float>().cast<double>());
  }
  const Hull hull = convex_hull(points);
  EXPECT_EQ(hull.vertices.size(), 8);
  EXPECT_EQ(hull.faces.size(), 6);
  EXPECT_NEAR(volume_of(hull), 64, 1e-4);
}

TEST(ConvexHull, ThickensFlatPointsAndRefusesOnePoint) {
  const std::vector<Vector3> triangle{{0, 0, 1}, {3, 0, 1}, {0, 4, 1}};
  EXPECT_NEAR(volume_of(convex_hull(triangle)), 6 * 0.005, 1e-9);
  EXPECT_NEAR(volume_of(convex_hull(std::span(triangle).first(2))), 3 * 0.003 * 0.003, 1e-9);
  EXPECT_THROW(convex_hull(std::span(triangle).first(1)), InputError);
}

TEST(ConvexHull, ACoarseBallKeepsMostOfItsVolume) {
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  std::vector<Vector3> points(5000);
  for (Vector3& point : points) point = Vector3{normal(random), normal(random), normal(random)};
  for (Vector3& point : points) point.normalize();
  const Hull hull = coarse_hull(points, 64);
  EXPECT_EQ(hull.vertices.size(), 64);
  EXPECT_GT(volume_of(hull), 0.85 * volume_of(convex_hull(points)));
}

/// Negative inside some hull; outside, no more than the distance to the nearest.
double clearance(const std::vector<Hull>& hulls, const Vector3& point) {
  double least = unlimited;
  for (const Hull& hull : hulls) {
    double outside = -unlimited;
    for (const Hull::Face& face : hull.faces) {
      outside = std::max(outside, face.normal.dot(point - hull.vertices[face.corners[0]]));
    }
    least = std::min(least, outside);
  }
  return least;
}

double worst_cover(const std::vector<Hull>& hulls, const Mesh& mesh) {
  double worst = 0;
  for (const auto& [a, b, c] : mesh.triangles) {
    const Vector3 middle = (mesh.vertices[a] + mesh.vertices[b] + mesh.vertices[c]) / 3;
    worst = std::max(worst, clearance(hulls, middle));
  }
  return worst;
}

TEST(ConvexParts, ATubBecomesItsFivePlatesAtAnyAngle) {
  for (const double wall : {0.0, 0.005, 0.2}) {
    for (const double angle : {0.0, 0.7}) {
      const Eigen::AngleAxisd turn(angle, Vector3(1, 2, 3).normalized());
      Mesh mesh = test::tub({2, 1, 0.5}, wall);
      for (Vector3& vertex : mesh.vertices) vertex = turn * vertex;
      const std::vector<Hull> parts = convex_parts(mesh.vertices, mesh.triangles);
      SCOPED_TRACE(testing::Message() << "wall " << wall << ", angle " << angle);
      EXPECT_EQ(parts.size(), 5);
      EXPECT_LT(worst_cover(parts, mesh), 1e-9);
      const double sheet = wall > 0 ? 1e-9 : 0.003;  // A sheet is thickened.
      EXPECT_NEAR(clearance(parts, turn * Vector3(0.3, 0.2, -0.2)), 0.3 - wall, sheet);
    }
  }
}

TEST(ConvexParts, AFineBowlStaysHollowAndGivesTheSamePartsTwice) {
  const Mesh mesh = test::bowl(1, 56);
  const std::vector<Hull> parts = convex_parts(mesh.vertices, mesh.triangles);
  EXPECT_LT(worst_cover(parts, mesh), 0.02);
  EXPECT_GT(clearance(parts, Vector3::Zero()), 0.9);
  const std::vector<Hull> again = convex_parts(mesh.vertices, mesh.triangles);
  ASSERT_EQ(parts.size(), again.size());
  for (std::size_t part = 0; part < parts.size(); ++part) {
    EXPECT_EQ(parts[part].vertices, again[part].vertices);
    EXPECT_LE(parts[part].vertices.size(), 32);
  }
}

TEST(ConvexParts, AClosedBallIsOnePart) {
  Mesh mesh = test::bowl(1, 8);
  for (Vector3& vertex : mesh.vertices) {
    const double down = 2 * std::asin(-vertex.z());
    vertex << std::sin(down) * vertex.head<2>().normalized(), std::cos(down);
  }
  EXPECT_EQ(convex_parts(mesh.vertices, mesh.triangles).size(), 1);
}

TEST(ConvexParts, CadBucketsKeepTheirCavities) {
  const auto data = std::filesystem::path(BERM_SOURCE_DIR) / "../shared/data";
#ifndef BERM_WITH_MESHES
  GTEST_SKIP() << "this build reads no mesh files";
#endif
  if (!std::filesystem::exists(data)) GTEST_SKIP() << "there is no ../shared";
  for (const char* name :
       {"lunabot/v2_bot_bucket.stl", "pwri-zx120/zx120_description/meshes/zx120-bucket.dae"}) {
    const Triangles surface = read_triangles(data / name);
    Mesh mesh;
    mesh.vertices = surface.vertices;
    mesh.triangles = surface.faces;
    const std::clock_t start = std::clock();
    const std::vector<Hull> parts = convex_parts(mesh.vertices, mesh.triangles);
    RecordProperty(std::filesystem::path(name).stem().string() + "_ms",
                   1000 * (std::clock() - start) / CLOCKS_PER_SEC);
    double volume = 0;
    for (const Hull& part : parts) volume += volume_of(part);
    EXPECT_LT(volume, 0.3 * volume_of(convex_hull(mesh.vertices))) << name;
    EXPECT_LT(worst_cover(parts, mesh), 0.005 * bounds_of(surface).diagonal().norm()) << name;
  }
}

}  // namespace
}  // namespace berm
