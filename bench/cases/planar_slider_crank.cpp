// The slider-crank with clearance, in the absolute angles of its crank, rod and slider.
#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "bench/cases/linkages.hpp"

namespace berm::bench {
namespace {

struct PlanarCrank {
  static constexpr double crank = 0.153;
  static constexpr double rod = 0.306;
  static constexpr double bar_mass = 0.038;  // Of each.
  static constexpr double slider_mass = 0.076;
  static constexpr double carried = bar_mass / 2 + slider_mass;
  static constexpr double coupling = carried * crank * rod;

  static Matrix3 mass(const Vector3& q) {
    const double across = coupling * std::cos(q[0] - q[1]);
    return (Matrix3() << 7.4e-5 + (1.25 * bar_mass + slider_mass) * crank * crank, across, 0,
            across, 5.9e-4 + (bar_mass / 4 + slider_mass) * rod * rod, 0, 0, 0, 2.7e-6)
        .finished();
  }

  static Vector3 force(const Vector3& q, const Vector3& v) {
    const double whirl = coupling * std::sin(q[0] - q[1]);
    return {-whirl * v[1] * v[1] - 9.81 * (bar_mass + carried) * crank * std::cos(q[0]),
            whirl * v[0] * v[0] - 9.81 * carried * rod * std::cos(q[1]), 0};
  }

  struct Corner {
    Vector3 normal;
    Vector3 tangent;
    double push = 0;
    double drag = 0;
  };

  /// Those of the slider that touch the guide.
  static std::vector<Corner> corners(const Vector3& q) {
    std::vector<Corner> touching;
    for (int corner = 0; corner < 4; ++corner) {
      const double up = corner < 2 ? 1 : -1;
      const Eigen::Vector2d arm =
          Eigen::Rotation2Dd(q[2]) * Eigen::Vector2d(corner % 2 == 0 ? 0.05 : -0.05, 0.025 * up);
      const Vector3 runs(crank * std::cos(q[0]), rod * std::cos(q[1]), arm.x());
      const Vector3 rises(crank * std::sin(q[0]), rod * std::sin(q[1]), arm.y());
      if (up * rises.sum() >= 0.026) touching.push_back({-up * runs, -rises});
    }
    return touching;
  }

  /// The velocity after a step that has its midpoint at q, with the forces taken at `mean`.
  static Vector3 stepped(const Vector3& q, const Vector3& v, const Vector3& mean, double step) {
    const Matrix3 inverse = mass(q).inverse();
    Vector3 next = v + step * inverse * force(q, mean);
    const auto relax = [&](const Vector3& row, double target, Range bounds, double& impulse) {
      const double wanted = impulse + (target - row.dot(next)) / row.dot(inverse * row);
      const double allowed = std::clamp(wanted, bounds.low, bounds.high);
      next += inverse * row * (allowed - impulse);
      impulse = allowed;
    };
    std::vector<Corner> touching = corners(q);
    for (int sweep = 0; sweep < 50; ++sweep) {
      for (Corner& at : touching) {
        relax(at.normal, -0.4 * at.normal.dot(v), {0, unlimited}, at.push);
        relax(at.tangent, 0, {-0.01 * at.push, 0.01 * at.push}, at.drag);
      }
    }
    return next;
  }
};

}  // namespace

CrankRun planar_slider_crank(double step, double duration) {
  CrankRun run{step, {0}, {}};
  Vector3 q = Vector3::Zero();
  Vector3 v(150, -75, 0);
  for (auto left = std::lround(duration / step); left > 0; --left) {
    q += step / 2 * v;
    v = PlanarCrank::stepped(q, v, (v + PlanarCrank::stepped(q, v, v, step)) / 2, step);
    q += step / 2 * v;
    run.angles.push_back(q[0]);
  }
  return run;
}

}  // namespace berm::bench
