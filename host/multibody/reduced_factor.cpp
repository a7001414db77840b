#include "host/multibody/reduced_factor.hpp"

#include <algorithm>

#include "host/multibody/mover_factor.hpp"

namespace berm::multibody {
namespace {

constexpr int no_unknown = -1;

Matrix6 inverse_mass_of(const Mover& mover) {
  Matrix6 inverse = mover.inverse_mass * Matrix6::Identity();
  inverse.bottomRightCorner<3, 3>() = mover.inverse_inertia;
  return inverse;
}

}  // namespace

void ReducedFactor::factor(std::span<const ReducedMachine> machines, std::span<const Lump> lumps,
                           const Problem& held) {
  held_ = &held;
  firsts_.assign(held.movers.size(), no_unknown);
  owners_.assign(held.movers.size(), nullptr);
  std::vector<Eigen::MatrixXd> masses;
  int size = 0;
  for (const ReducedMachine& machine : machines) {
    for (int mover = 0; mover < std::ssize(firsts_); ++mover) {
      if (!machine.has(body_of(mover))) continue;
      firsts_[mover] = size;
      owners_[mover] = &machine;
    }
    size += static_cast<int>(masses.emplace_back(machine.mass_matrix(lumps)).rows());
  }
  for (const Block& block : held.blocks) {
    held.visit_reach(block, held.rows[block.first_row],
                     [&](int mover, const Vector6& /*jacobian*/) {
                       if (firsts_[mover] != no_unknown) return;
                       firsts_[mover] = std::exchange(size, size + 6);
                       masses.emplace_back(inverse_mass_of(held.movers[mover]).inverse());
                     });
  }
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(size, size);
  for (Eigen::Index first = 0; const Eigen::MatrixXd& mass : masses) {
    matrix.block(first, first, mass.rows(), mass.rows()) = mass;
    first += mass.rows();
  }
  for (const Block& block : held.blocks) {
    for (const Row& row : std::span(held.rows).subspan(block.first_row, block.row_count)) {
      if (row.compliance == 0) continue;  // The coordinates keep it.
      Eigen::VectorXd efforts = Eigen::VectorXd::Zero(size);
      held.visit_reach(block, row, [&](int mover, const Vector6& jacobian) {
        add_push(mover, jacobian, efforts);
      });
      matrix.noalias() += stiffness_of(mobility_of(held, block, row), row.compliance) * efforts *
                          efforts.transpose();
    }
  }
  factor_.compute(matrix);
}

bool ReducedFactor::add_push(int mover, const Vector6& push,
                             Eigen::Ref<Eigen::VectorXd> efforts) const {
  if (const ReducedMachine* machine = owners_[mover]) {
    efforts.segment(firsts_[mover], machine->freedoms()) +=
        machine->efforts_of(body_of(mover), held_->movers[mover].centre, push);
  } else if (firsts_[mover] != no_unknown) {
    efforts.segment<6>(firsts_[mover]) += push;
  }
  return firsts_[mover] != no_unknown;
}

Eigen::MatrixXd ReducedFactor::mobility(std::span<const int> movers) const {
  const Eigen::Index ports = 6 * std::ssize(movers);
  Eigen::MatrixXd efforts = Eigen::MatrixXd::Zero(factor_.rows(), ports);
  Eigen::MatrixXd all = Eigen::MatrixXd::Zero(ports, ports);
  for (Eigen::Index port = 0; port < ports; ++port) {
    const int mover = movers[port / 6];
    if (!add_push(mover, Vector6::Unit(port % 6), efforts.col(port)) && port % 6 == 0) {
      all.block<6, 6>(port, port) = inverse_mass_of(held_->movers[mover]);
    }
  }
  if (factor_.rows() == 0) return all;
  factor_.matrixL().solveInPlace(efforts);
  all.noalias() += efforts.transpose() * efforts;
  return all;
}

}  // namespace berm::multibody
