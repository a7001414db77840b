#include "bench/cases/direct_solid.hpp"

#include <Eigen/SparseCholesky>
#include <chrono>

#include "device/mls/step.hpp"
#include "device/runtime/cpu/cpu_team.hpp"
#include "host/simulation/inspector.hpp"
#include "host/soil/conversions.hpp"

namespace berm::bench {
namespace {

struct OneLane {
  static constexpr int lanes = 1;
};
using DirectMatrix = Eigen::SparseMatrix<double>;

bool is_free_along(const SolidView& s, int i, int axis) {
  return whole(load<float>(s.points, i).freedom).at[axis][axis] > 0.5F;
}

/// Ten rows for each particle, whose squares sum to twice its elastic energy: the trace of its
/// strain, the six parts of the deviator, and its roughness.
DirectMatrix weighted_jacobian(const SolidView& s) {
  constexpr int rows = 10;
  std::vector<Eigen::Triplet<double>> entries;
  for (int i = 0; i < s.count; ++i) {
    const PosedPoint<float> posed = load<float>(s.posed, i);
    const Elastoplastic<float> material = load<float>(s.materials, i);
    const double bulk = std::sqrt(posed.volume * material.bulk_modulus);
    const double shear = std::sqrt(2 * posed.volume * material.shear_modulus);
    const int block = i / block_particles;
    for (int pair = s.near.starts[block]; pair < s.near.starts[block + 1]; ++pair) {
      const auto weights = load<float>(s.near.inward, pair * block_particles + i % block_particles);
      const int j = i + s.near.offsets[pair];
      for (int axis = 0; weights.of[3] != 0 && axis < 3; ++axis) {
        if (!is_free_along(s, j, axis)) continue;
        Slopes<float> motion{};
        motion.axis[axis] = weights;
        const Symmetric<float> rate = strain_rate(posed.deformation, gradient_of(motion));
        const Symmetric<float> e = deviator(rate);
        const double across = std::numbers::sqrt2 * shear;
        int row = rows * i;
        for (const double value : {bulk * trace(rate), shear * e.xx, shear * e.yy, shear * e.zz,
                                   across * e.yz, across * e.xz, across * e.xy}) {
          entries.emplace_back(row++, 3 * j + axis, value);
        }
        entries.emplace_back(row + axis, 3 * j + axis, std::sqrt(posed.smoothing) * weights.of[3]);
      }
    }
  }
  DirectMatrix jacobian(Eigen::Index{rows} * s.count, Eigen::Index{3} * s.count);
  jacobian.setFromTriplets(entries.begin(), entries.end());
  return jacobian;
}

DirectMatrix step_matrix(const SolidView& s) {
  Eigen::VectorXd masses(3 * s.count);
  for (Eigen::Index i = 0; i < s.count; ++i) {
    masses.segment<3>(3 * i).setConstant(1 / load<float>(s.points, static_cast<int>(i)).per_mass);
  }
  for (int index = 0; index < s.rows.size; ++index) {
    const SolidRow& row = s.rows[index];
    for (int k = 0; k < row.count; ++k) {
      masses.segment<3>(Eigen::Index{3} * row.particles[k]).array() +=
          2 * row.spring.grip * std::abs(row.shares[k]);
    }
  }
  const DirectMatrix jacobian = weighted_jacobian(s);
  const DirectMatrix stiffness = jacobian.transpose() * jacobian;
  return spook_lead * s.rules.step * s.rules.step * stiffness + DirectMatrix(masses.asDiagonal());
}

void solve_directly(const SolidView& s, DirectCost& cost) {
  // The factors leave only the yield, the open contacts and the ballast to iterate on.
  constexpr float momentum = 0.7F;
  SolidReport& report = s.report[0];
  if (report.fault != SolidFault::no_fault) return;
  const DirectMatrix matrix = step_matrix(s);
  Eigen::SimplicialLDLT<DirectMatrix> factors;
  factors.analyzePattern(matrix);
  const auto began = std::chrono::steady_clock::now();
  factors.factorize(matrix);
  cost.factor_seconds +=
      std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();

  CpuTeam<OneLane> team(nullptr);
  Eigen::VectorXd lacking(3 * s.count);
  do {
    for (int i = 0; i < s.count; ++i) {
      store<float>(s.pulls, i, answer_at(s, i, slopes_at<float>(s.near, s.probes, i)).pull);
    }
    apply_solid_rows(team, s);
    report.residual = advance_machines(team, s, momentum);
    for (int i = 0; i < s.count; ++i) {
      const SolidPoint point = load<float>(s.points, i);
      const Float3 own =
          times(whole(point.freedom), imbalance_at(s, i, resistance_at<float>(s.near, s.pulls, i)));
      lacking.segment<3>(Eigen::Index{3} * i) = to_doubles(own);
      report.residual = std::max(report.residual, length(own) * point.per_mass);
    }
    const Eigen::VectorXd change = factors.solve(lacking);
    for (int i = 0; i < s.count; ++i) {
      const Float3 velocity =
          load<float>(s.probes, i) - to_floats(change.segment<3>(Eigen::Index{3} * i));
      store<float>(s.probes, i, fused(velocity - load<float>(s.velocities, i), momentum, velocity));
      store<float>(s.velocities, i, velocity);
    }
  } while (++report.iterations < s.rules.most_iterations && report.residual > s.rules.tolerance);
}

}  // namespace

void solve_solids_directly(Batch& simulation, DirectCost& cost) {
  Inspector::solve_solids_by(simulation, [&cost](const SolidView& s) { solve_directly(s, cost); });
}

}  // namespace berm::bench
