// A machine in joint coordinates, with its loops closed by coordinate partitioning.
#pragma once

#include <Eigen/LU>
#include <span>
#include <vector>

#include "host/multibody/joint_tree.hpp"
#include "host/multibody/memory.hpp"
#include "host/multibody/partition.hpp"

namespace berm::multibody {

/// It keeps nothing from step to step: `begin` reads all that it needs from the memory.
class ReducedMachine {
 public:
  /// One for each set of bodies that joints, rods or gears tie together. Both must outlive them.
  static std::vector<ReducedMachine> all_of(const Model& model,
                                            std::span<const Coupling> couplings);

  [[nodiscard]] bool has(int body) const { return tree_.has(body); }
  [[nodiscard]] int freedoms() const { return static_cast<int>(partition_.independent.size()); }

  /// Reads the coordinates and their rates, and partitions them. `given` is a copy of the bodies.
  void begin(Memory& memory, std::span<const BodyState> given);
  /// Moves the independent coordinates at their rates, and then solves for the others and for the
  /// bodies' velocities. False if a loop will not close; then it is left open.
  bool drift(double seconds, Memory& memory);
  /// Finds how the bodies accelerate while the independent rates hold.
  void find_bias(Memory& memory);
  /// The same at rates that are θ of the way to those of a trial solve.
  void refine_bias(std::span<const Mover> movers, std::span<const Lump> lumps, Memory& memory);
  [[nodiscard]] Vector6 bias(int body, const Vector3& point) const {
    return tree_.acceleration(body, point);
  }
  /// Gives the independent rates the momentum that the movers have been solved to have.
  void take_momentum(std::span<const Mover> movers, std::span<const Lump> lumps, Memory& memory);

  /// Of the independent coordinates.
  [[nodiscard]] Eigen::MatrixXd mass_matrix(std::span<const Lump> lumps) const;
  /// What a force and a torque about `centre` do to each of them.
  [[nodiscard]] Eigen::VectorXd efforts_of(int body, const Vector3& centre,
                                           const Vector6& push) const;

 private:
  ReducedMachine(const Model& model, std::span<const Coupling> couplings, const Forest& forest,
                 std::vector<int> bodies);

  [[nodiscard]] Eigen::VectorXd reduced(const Eigen::VectorXd& efforts) const;
  /// All the rates, from the independent ones.
  [[nodiscard]] Eigen::VectorXd spread(const Eigen::VectorXd& independent) const;
  [[nodiscard]] std::vector<Lump> bare_lumps(const Memory& memory) const;
  Eigen::VectorXd gain_for(std::span<const Mover> movers, std::span<const Lump> lumps,
                           Memory& memory);
  /// How much less the independent rates would gain with the mass matrix of `seconds` later.
  [[nodiscard]] Eigen::VectorXd lost_to_final_mass(const Eigen::VectorXd& gain, double seconds,
                                                   Memory memory) const;
  void accelerate(const Eigen::VectorXd& independent, Memory& memory);
  void pose_loops(Memory& memory);
  void partition();
  void factor();
  bool close_loops(Memory& memory);
  void fit_velocities(Memory& memory);
  /// Each row's speed, where `motion(body)` gives a body's velocity at its centre.
  template <class Motion>
  [[nodiscard]] Eigen::VectorXd speeds(const Motion& motion) const;
  /// The change of the dependent coordinates that takes these errors from the rows.
  [[nodiscard]] Eigen::VectorXd correction(const Eigen::VectorXd& errors) const;

  const Model* model_;
  std::span<const Coupling> couplings_;
  std::vector<int> bodies_;
  JointTree tree_;
  std::vector<int> closers_;    ///< The joints and rods that are not in the tree.
  std::vector<int> followers_;  ///< The joints that are geared to others.
  double size_ = 0;             ///< m

  Eigen::VectorXd rates_;
  Problem loops_;
  std::vector<Closure> closures_;  ///< For each of its rows.
  Eigen::MatrixXd jacobian_;
  Partition partition_;
  Eigen::PartialPivLU<Eigen::MatrixXd> dependent_;  ///< That part of the Jacobian.
  Eigen::MatrixXd following_;  ///< The dependent rates for a unit of each independent one.
};

}  // namespace berm::multibody
