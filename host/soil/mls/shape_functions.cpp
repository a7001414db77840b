#include "host/soil/mls/shape_functions.hpp"

#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <utility>

namespace berm {
namespace {

/// In spacings. At 2 the quadratic fit is singular on faces and at corners.
constexpr double support_radius = 2.1;
/// Of a particle's face, the area that may be left unbalanced.
constexpr double patch_tolerance = 1e-7;
/// The rounds to reach that grow with the square of the width. So a large lattice stops after this
/// many, over its particles. What it then lacks is small and smooth.
constexpr int patch_work = 500'000;
constexpr int least_patch_rounds = 60;

/// Where a strip is too thin to show a curvature, this makes the fit linear across it.
constexpr double curvature_ridge = 1e-10;

using NodeField = Eigen::Matrix<double, Eigen::Dynamic, 3, Eigen::RowMajor>;

/// Distances are counted in nodes, so that a sheared lattice keeps its neighbours.
double closeness_of(const Eigen::Array3i& offset) {
  const double left = 1 - offset.square().sum() / (support_radius * support_radius);
  return left * left * left;
}

void list_lattice_neighbours(const Lattice& lattice, int particle, std::vector<int>& neighbours) {
  const Eigen::Array3i& node = lattice.node_of(particle);
  for (int k = 0; k < 125; ++k) {
    const Eigen::Array3i offset(k % 5 - 2, k / 5 % 5 - 2, k / 25 - 2);
    const int other = closeness_of(offset) > 0 ? lattice.index_of(node + offset) : Lattice::absent;
    if (other != Lattice::absent) neighbours.push_back(other);
  }
}

/// The weighted fit of a polynomial round one particle, in centred and scaled coordinates.
template <int Terms>
struct LocalFit {
  static constexpr int most = 33;

  LocalFit(const Lattice& lattice, const ShapeFunctions& functions, int particle, double spacing) {
    const int first = functions.starts[particle];
    const int count = functions.starts[particle + 1] - first;
    basis.resize(Terms, count);
    closeness.resize(count);
    for (int k = 0; k < count; ++k) {
      const int other = functions.neighbours[first + k];
      const Eigen::Vector3d d = (lattice.positions[other] - lattice.positions[particle]) / spacing;
      Eigen::Matrix<double, 10, 1> all;
      all << 1, d, d.cwiseAbs2(), d.y() * d.z(), d.x() * d.z(), d.x() * d.y();
      basis.col(k) = all.head<Terms>();
      closeness[k] = closeness_of(lattice.node_of(other) - lattice.node_of(particle));
    }
    coefficients = basis * closeness.asDiagonal();
    Eigen::Matrix<double, Terms, Terms> moments = coefficients.lazyProduct(basis.transpose());
    for (int term = 4; term < Terms; ++term) moments(term, term) += curvature_ridge;
    const Eigen::LDLT<Eigen::Matrix<double, Terms, Terms>> factors(moments);
    for (int k = 0; k < count; ++k) coefficients.col(k) = factors.solve(coefficients.col(k).eval());
  }

  Eigen::Matrix<double, Terms, Eigen::Dynamic, 0, Terms, most> basis;
  Eigen::Matrix<double, Eigen::Dynamic, 1, 0, most, 1> closeness;
  /// What each neighbour's value adds to each term.
  Eigen::Matrix<double, Terms, Eigen::Dynamic, 0, Terms, most> coefficients;
};

/// The changes to the gradients that no linear field feels: what a linear fit leaves of any field.
class Misfits {
 public:
  Misfits(const Lattice& lattice, const ShapeFunctions& functions)
      : lattice_(lattice), functions_(functions) {
    for (int i = 0; i < lattice.size(); ++i) {
      Eigen::Matrix4d moments = Eigen::Matrix4d::Zero();
      for (int pair = functions.starts[i]; pair < functions.starts[i + 1]; ++pair) {
        const Eigen::Vector4d basis = basis_at(i, pair);
        closeness_.push_back(
            closeness_of(lattice.node_of(functions.neighbours[pair]) - lattice.node_of(i)));
        moments += closeness_.back() * basis * basis.transpose();
      }
      inverse_moments_.emplace_back(moments.inverse());
    }
  }

  /// Calls `visit(particle, pair, change)`.
  template <class Visit>
  void of(const NodeField& field, const Visit& visit) const {
    using Plane = Eigen::Matrix<double, 4, 3>;
    for (int i = 0; i < lattice_.size(); ++i) {
      const auto value = [&](int pair) { return field.row(functions_.neighbours[pair]); };
      Plane sums = Plane::Zero();
      for (int pair = functions_.starts[i]; pair < functions_.starts[i + 1]; ++pair) {
        sums.noalias() += basis_at(i, pair) * (closeness_[pair] * value(pair)).eval();
      }
      const Eigen::Matrix<double, 3, 4> plane = (inverse_moments_[i] * sums).transpose();
      for (int pair = functions_.starts[i]; pair < functions_.starts[i + 1]; ++pair) {
        visit(i, pair, closeness_[pair] * (value(pair) - (plane * basis_at(i, pair)).transpose()));
      }
    }
  }

  /// What those changes add to the areas. This is symmetric and not negative.
  [[nodiscard]] NodeField areas_from(const NodeField& field) const {
    NodeField areas = NodeField::Zero(lattice_.size(), 3);
    of(field, [&](int i, int pair, const Eigen::RowVector3d& change) {
      areas.row(functions_.neighbours[pair]) += lattice_.volumes[i] * change;
    });
    return areas;
  }

 private:
  [[nodiscard]] Eigen::Vector4d basis_at(int i, int pair) const {
    const Eigen::Vector3d apart =
        lattice_.positions[functions_.neighbours[pair]] - lattice_.positions[i];
    return {1, apart.x(), apart.y(), apart.z()};
  }

  const Lattice& lattice_;
  const ShapeFunctions& functions_;
  std::vector<double> closeness_;  ///< Of each pair.
  std::vector<Eigen::Matrix4d> inverse_moments_;
};

/// Gradients that are exact for every quadratic field.
ShapeFunctions fit_shape_functions(const Lattice& lattice) {
  const double spacing = lattice.mean_spacing();
  ShapeFunctions functions{{0}, {}, {}};
  for (int i = 0; i < lattice.size(); ++i) {
    list_lattice_neighbours(lattice, i, functions.neighbours);
    functions.starts.push_back(static_cast<int>(functions.neighbours.size()));
    const LocalFit<10> quadratic(lattice, functions, i, spacing);
    const LocalFit<4> linear(lattice, functions, i, spacing);
    for (int k = 0; k < linear.basis.cols(); ++k) {
      const double own = functions.neighbours[functions.starts[i] + k] == i ? 1 : 0;
      Eigen::Vector4d weights;
      weights << quadratic.coefficients.col(k).segment<3>(1), own - linear.coefficients(0, k);
      functions.weights.emplace_back(weights / spacing);
    }
  }
  return functions;
}

void pass_patch_test(const Lattice& lattice, ShapeFunctions& functions) {
  NodeField lacking(lattice.size(), 3);
  for (int i = 0; i < lattice.size(); ++i) lacking.row(i) = lattice.areas[i];
  for (int i = 0; i < lattice.size(); ++i) {
    for (int pair = functions.starts[i]; pair < functions.starts[i + 1]; ++pair) {
      lacking.row(functions.neighbours[pair]) -=
          lattice.volumes[i] * functions.weights[pair].head<3>();
    }
  }
  // Conjugate residuals, so that what is lacking falls in every round.
  const Misfits misfits(lattice, functions);
  const double allowed = patch_tolerance * std::pow(lattice.mean_spacing(), 2);
  NodeField field = NodeField::Zero(lattice.size(), 3);
  NodeField direction = lacking;
  NodeField change = misfits.areas_from(direction);
  double energy = lacking.cwiseProduct(change).sum();
  for (int left = std::max(patch_work / lattice.size(), least_patch_rounds);
       left > 0 && lacking.cwiseAbs().maxCoeff() > allowed; --left) {
    const double stride = energy / change.squaredNorm();
    field += stride * direction;
    lacking -= stride * change;
    const NodeField next = misfits.areas_from(lacking);
    const double before = std::exchange(energy, lacking.cwiseProduct(next).sum());
    direction = lacking + energy / before * direction;
    change = next + energy / before * change;
  }
  misfits.of(field, [&](int /*i*/, int pair, const Eigen::RowVector3d& extra) {
    functions.weights[pair].head<3>() += extra;
  });
}

}  // namespace

ShapeFunctions balanced_shape_functions(const Lattice& lattice) {
  ShapeFunctions functions = fit_shape_functions(lattice);
  pass_patch_test(lattice, functions);
  return functions;
}

}  // namespace berm
