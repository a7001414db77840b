// How machines in joint coordinates answer impulses, from their reduced mass matrices.
#pragma once

#include <Eigen/Cholesky>
#include <span>
#include <vector>

#include "host/multibody/reduced_machine.hpp"

namespace berm::multibody {

class ReducedFactor {
 public:
  /// Every row of `held` holds, as a spring does or a motor that never stalls. It and the machines
  /// must outlive the next call.
  void factor(std::span<const ReducedMachine> machines, std::span<const Lump> lumps,
              const Problem& held);

  /// As `MoverFactor::mobility`.
  [[nodiscard]] Eigen::MatrixXd mobility(std::span<const int> movers) const;

 private:
  /// Adds what a push on a mover does to each unknown. False if it has none: then it is free.
  bool add_push(int mover, const Vector6& push, Eigen::Ref<Eigen::VectorXd> efforts) const;

  const Problem* held_ = nullptr;
  /// For each mover, the first unknown of its machine or else of its own six, and that machine.
  std::vector<int> firsts_;
  std::vector<const ReducedMachine*> owners_;
  Eigen::LLT<Eigen::MatrixXd> factor_;
};

}  // namespace berm::multibody
