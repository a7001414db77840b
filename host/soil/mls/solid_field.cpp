#include "host/soil/mls/solid_field.hpp"

#include <Eigen/LU>

#include "host/soil/conversions.hpp"

namespace berm {
namespace {

Matrix3 inverse_plastic_part(const SolidState& state) {
  using Stored = Eigen::Matrix<float, 3, 3, Eigen::RowMajor>;
  return Matrix3::Identity() + Stored(&state.relaxed.at[0][0]).cast<double>();
}

Tensor6 green_strain(const Matrix3& deformation) {
  const Matrix3 e = (deformation.transpose() * deformation - Matrix3::Identity()) / 2;
  return (Tensor6() << e.diagonal(), e(0, 1), e(1, 2), e(0, 2)).finished();
}

}  // namespace

Matrix3 displacement_gradient(const SolidPlan& plan, std::span<const SolidState> states,
                              int particle) {
  Matrix3 gradient = Matrix3::Zero();
  for (int pair = plan.starts[particle]; pair < plan.starts[particle + 1]; ++pair) {
    gradient += (to_doubles(states[plan.neighbours[pair]].displacement) -
                 to_doubles(states[particle].displacement)) *
                Eigen::RowVector3f(plan.weights[pair].of).cast<double>();
  }
  return gradient;
}

SolidField field_of(const SceneSolids& solids, std::span<const SolidState> states) {
  const SolidPlan& plan = solids.plan;
  SolidField field{{}, solids.cells};
  for (int i = 0; i < plan.size(); ++i) {
    const SolidState& state = states[i];
    // The pre-stress is in the first relaxed shape, and is no flow.
    const Matrix3 plastic =
        inverse_plastic_part(plan.states[i]) * inverse_plastic_part(state).inverse();
    const Symmetric<float>& s = state.stress;
    field.particles.push_back(
        {to_doubles(plan.points[i].position) + to_doubles(state.displacement),
         to_doubles(state.displacement), to_doubles(state.velocity),
         plan.parts[plan.sites[i].part].spacing / 2, plan.points[i].mass, plan.sites[i].part,
         (Tensor6() << s.xx, s.yy, s.zz, s.xy, s.yz, s.xz).finished(),
         green_strain(Matrix3::Identity() + displacement_gradient(plan, states, i)),
         green_strain(plastic), state.flow, 1 - plastic.determinant()});
  }
  return field;
}

}  // namespace berm
