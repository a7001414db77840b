#include "bench/cases/solid_oracle.hpp"

#include <Eigen/LU>
#include <Eigen/SparseCholesky>
#include <cmath>

#include "device/mls/constraints.hpp"

namespace berm::bench {
namespace {

/// Of a particle: its strain with the shears doubled, and then its roughness.
constexpr Eigen::Index solid_rows = 9;
using SolidRows = Eigen::Matrix<double, solid_rows, 1>;
using Sparse = Eigen::SparseMatrix<double>;

template <template <class> class Record>
struct HostPlanes {
  explicit HostPlanes(int count)
      : values(Planes<Record>::size_for(count)),
        planes{{values.data(), static_cast<int>(values.size())}, plane_pitch(count)} {}

  std::vector<float> values;
  Planes<Record> planes;
};

Eigen::Vector3d widened(const Float3& a) { return {a.x, a.y, a.z}; }

Eigen::Matrix3d unrelaxing(const SolidState& state) {
  using Stored = Eigen::Matrix<float, 3, 3, Eigen::RowMajor>;
  return Eigen::Matrix3d::Identity() + Stored(&state.relaxed.at[0][0]).cast<double>();
}

Eigen::VectorXd field_of(const SpecimenPlan& plan, Float3 SolidState::*member) {
  Eigen::VectorXd field(3 * plan.states.size());
  for (Eigen::Index i = 0; i < std::ssize(plan.states); ++i) {
    field.segment<3>(3 * i) = widened(plan.states[i].*member);
  }
  return field;
}

SolidRows constraints_at(const SpecimenPlan& plan, Eigen::Index i, const Eigen::VectorXd& moved) {
  Eigen::Matrix<double, 3, 4> slopes = Eigen::Matrix<double, 3, 4>::Identity();
  for (int pair = plan.starts[i]; pair < plan.starts[i + 1]; ++pair) {
    const Eigen::Index j = plan.neighbours[pair];
    slopes += (moved.segment<3>(3 * j) - moved.segment<3>(3 * i)) *
              Eigen::RowVector4f(plan.weights[pair].of).cast<double>();
  }
  const Eigen::Matrix3d elastic = slopes.leftCols<3>() * unrelaxing(plan.states[i]);
  const Eigen::Matrix3d twice = elastic.transpose() * elastic - Eigen::Matrix3d::Identity();
  SolidRows rows;
  rows << twice.diagonal() / 2, twice(1, 2), twice(0, 2), twice(0, 1),
      slopes.col(3) - widened(plan.states[i].relaxed_roughness);
  return rows;
}

Sparse differenced_jacobian(const SpecimenPlan& plan) {
  constexpr double nudge = 1e-5;
  Eigen::VectorXd moved = field_of(plan, &SolidState::displacement);
  std::vector<Eigen::Triplet<double, Eigen::Index>> entries;
  for (Eigen::Index i = 0; i < std::ssize(plan.points); ++i) {
    for (int k = 3 * plan.starts[i]; k < 3 * plan.starts[i + 1]; ++k) {
      const int column = 3 * plan.neighbours[k / 3] + k % 3;
      const double was = moved[column];
      moved[column] = was + nudge;
      const SolidRows ahead = constraints_at(plan, i, moved);
      moved[column] = was - nudge;
      const SolidRows slope = (ahead - constraints_at(plan, i, moved)) / (2 * nudge);
      moved[column] = was;
      for (int row = 0; row < solid_rows; ++row) {
        entries.emplace_back(solid_rows * i + row, column, slope[row]);
      }
    }
  }
  Sparse jacobian(solid_rows * std::ssize(plan.points), moved.size());
  jacobian.setFromTriplets(entries.begin(), entries.end());
  return jacobian;
}

/// The constraints' stresses, times their volumes.
SolidRows forces_at(const SpecimenPlan& plan, const Elastoplastic<double>& material, Eigen::Index i,
                    const SolidRows& rows, bool yields) {
  const SolidState& state = plan.states[i];
  Symmetric<double> strain{rows[0], rows[1], rows[2], rows[3] / 2, rows[4] / 2, rows[5] / 2};
  if (yields) strain = strain + isotropic(std::clamp<double>(-trace(strain), 0, state.opened) / 3);
  Symmetric<double> stress = stress_of(material, strain);
  Eigen::Vector3d smoothing = plan.points[i].smoothing * rows.tail<3>();
  if (yields) {
    Hardening<double> hardening{state.hardening.tip, state.hardening.room};
    return_stress(material, hardening, stress);
    const YieldSurface<double>& surface = material.surface;
    double round = 0;
    for (int pair = plan.starts[i]; pair < plan.starts[i + 1]; ++pair) {
      if (plan.weights[pair].of[3] == 0) continue;
      round = std::max<double>(round, -trace(plan.states[plan.neighbours[pair]].stress) / 3);
    }
    const double pressure = smoothing_hardening * length(state.relaxed_roughness) * round -
                            smoothing_friction * trace(state.stress) / 3;
    const double most = std::max(surface.intercept + surface.slope * pressure, 0.0);
    if (smoothing.norm() > most) smoothing *= most / smoothing.norm();
  }
  stress = stress * (std::exp(-state.opened) / unrelaxing(state).determinant());
  SolidRows forces;
  forces << stress.xx, stress.yy, stress.zz, stress.yz, stress.xz, stress.xy, smoothing;
  return plan.points[i].volume * forces;
}

Sparse moduli_of(const SpecimenPlan& plan, const Elastoplastic<double>& material) {
  const Eigen::Index size = solid_rows * std::ssize(plan.points);
  Sparse moduli(size, size);
  moduli.reserve(Eigen::VectorXi::Constant(size, solid_rows));
  for (Eigen::Index column = 0; column < size; ++column) {
    const Eigen::Index i = column / solid_rows;
    const SolidRows forces =
        forces_at(plan, material, i, SolidRows::Unit(column % solid_rows), false);
    for (int row = 0; row < solid_rows; ++row) {
      if (forces[row] != 0) moduli.insert(solid_rows * i + row, column) = forces[row];
    }
  }
  return moduli;
}

/// With no loads, and nothing driven. One solve is exact for an elastic solid, and a plastic one
/// repeats it on the same factors.
Eigen::VectorXd direct_velocities(const SpecimenPlan& plan, const Elastoplastic<double>& material) {
  constexpr int most_solves = 2000;
  const double step = plan.settings.step;
  const Eigen::VectorXd before = field_of(plan, &SolidState::velocity);
  const Eigen::VectorXd moved = field_of(plan, &SolidState::displacement);
  Eigen::VectorXd masses(before.size());
  Eigen::VectorXd freedom(before.size());
  for (Eigen::Index k = 0; k < before.size(); ++k) {
    masses[k] = plan.points[k / 3].mass;
    freedom[k] = whole(plan.points[k / 3].freedom).at[k % 3][k % 3];
  }
  const Sparse jacobian = differenced_jacobian(plan) * freedom.asDiagonal();
  Sparse matrix = jacobian.transpose() * moduli_of(plan, material) * jacobian;
  matrix *= spook_lead * step * step;
  matrix.diagonal() += masses;
  const Eigen::SimplicialLDLT<Sparse> factors(matrix);

  Eigen::VectorXd velocities = before;
  for (int solve = 0; solve < most_solves; ++solve) {
    Eigen::VectorXd rows = jacobian * (step * (spook_lead * velocities - spook_lag * before));
    for (Eigen::Index i = 0; i < std::ssize(plan.points); ++i) {
      auto own = rows.segment<solid_rows>(solid_rows * i);
      own = forces_at(plan, material, i, own + constraints_at(plan, i, moved), true);
    }
    const Eigen::VectorXd lacking =
        masses.cwiseProduct(velocities - before) + step * (jacobian.transpose() * rows);
    const Eigen::VectorXd change = factors.solve(lacking);
    velocities -= change;
    if (change.norm() < 1e-9 * velocities.norm()) break;
  }
  return velocities;
}

}  // namespace

SpecimenPlan twisted_block(const SolidMaterial& material, const BackendOptions& backend) {
  const Lattice lattice = make_lattice({4, 5, 6}, [](const Eigen::Array3i& node) {
    const Eigen::Vector3d plain = 0.2 * node.cast<double>();
    return Eigen::Vector3d(plain.x() + 0.2 * plain.z(), plain.y() * (1 + 0.2 * plain.x()),
                           plain.z());
  });
  SpecimenPlan plan(lattice, material, {.step = 0.002, .tolerance = 1e-6});
  for (SolidPoint& point : plan.points) {
    point.driven = point.position.z > 0.99F ? 1 : 0;
    if (point.position.z == 0 || point.driven != 0) hold_fast(point);
  }
  SolidSpecimen specimen(plan, backend);
  specimen.advance({.drive = {0, 0, -0.5F}, .stretching = {{{0, -2, 0}, {2, 0, 0}, {0, 0, 0}}}},
                   10);
  plan.states.assign(specimen.states().begin(), specimen.states().end());
  for (SolidPoint& point : plan.points) {
    if (std::exchange(point.driven, 0) != 0) point.freedom = isotropic(1.0F);
  }
  return plan;
}

double jacobian_error(const SpecimenPlan& plan) {
  const Sparse jacobian = differenced_jacobian(plan);
  const std::unique_ptr<Backend> host = make_backend({BackendKind::cpu, 0, 1});
  MemoryBudget budget(host->total_memory());
  const SolidConstants constants(*host, budget, plan, false);
  const Neighbourhoods& near = constants.view().near;
  const int count = plan.size();
  const HostPlanes<StateOf> states(count);
  for (int i = 0; i < count; ++i) store<float>(states.planes, i, plan.states[i]);
  Eigen::VectorXd rates(jacobian.rows());
  Eigen::VectorXd stresses(jacobian.rows());
  const HostPlanes<Slopes> pulls(count);
  for (int i = 0; i < count; ++i) {
    const auto shape = slopes_at<float>(near, states.planes.from<Vec3>(0), i);
    const auto motion = slopes_at<float>(near, states.planes.from<Vec3>(3), i);
    const Deformation<float> deformation =
        deformation_of(gradient_of(shape), plan.states[i].relaxed);
    const Symmetric<float> e = strain_rate(deformation, gradient_of(motion));
    const Float3 rough = roughness_of(motion);
    rates.segment<solid_rows>(solid_rows * i) << e.xx, e.yy, e.zz, 2 * e.yz, 2 * e.xz, 2 * e.xy,
        widened(rough);
    // Any stress would do.
    stresses.segment<solid_rows>(solid_rows * i) << e.xx, e.yy, e.zz, e.yz, e.xz, e.xy,
        widened(rough);
    store<float>(pulls.planes, i, slopes_of(nominal_stress(deformation, e), rough));
  }
  Eigen::VectorXd forces(jacobian.cols());
  for (Eigen::Index i = 0; i < count; ++i) {
    forces.segment<3>(3 * i) =
        widened(resistance_at<float>(near, pulls.planes, static_cast<int>(i)));
  }
  return std::max((jacobian * field_of(plan, &SolidState::velocity) - rates).norm() / rates.norm(),
                  (jacobian.transpose() * stresses - forces).norm() / forces.norm());
}

double iteration_error(const SpecimenPlan& plan, const SolidMaterial& material,
                       const BackendOptions& backend) {
  const Eigen::VectorXd direct = direct_velocities(plan, elastoplastic_of<double>(material));
  SolidSpecimen specimen(plan, backend);
  specimen.advance({});
  SpecimenPlan after = plan;
  after.states.assign(specimen.states().begin(), specimen.states().end());
  return (field_of(after, &SolidState::velocity) - direct).cwiseAbs().maxCoeff() /
         (field_of(plan, &SolidState::velocity) - direct).cwiseAbs().maxCoeff();
}

}  // namespace berm::bench
