// Solves a machine with many rigid contacts by Newton's method, in a few direct stages.
//
// Each contact is softened about its last impulse, and its shear limit is held. That leaves a
// convex energy to minimise, so a line search makes every stage an improvement, where pivoting
// cycles. Friction that sticks stays in the direct stages: swept, it could not move a chain's light
// links and the heavy machine together.
#pragma once

#include <vector>

#include "host/multibody/contact_laws.hpp"
#include "host/multibody/solver.hpp"

namespace berm::multibody {

class StagedSolver {
 public:
  explicit StagedSolver(const Capacity& capacity);

  /// The first `contacts` blocks are rigid contacts. Their impulses are a guess, which the
  /// velocities do not include. `direct` solves all other rows exactly in each stage. Returns the
  /// count of factorisations.
  int solve(Problem& problem, int contacts, Solver& direct, Care care = Care::full);

 private:
  /// Of one contact, in its three rows.
  struct Iterate {
    Vector3 impulse = Vector3::Zero();  ///< What the velocities come from.
    Vector3 trial = Vector3::Zero();    ///< What it would carry at those velocities, unbounded.
  };
  struct Contact {
    Vector3 goal = Vector3::Zero();  ///< The speeds at which it carries nothing.
    Vector3 give = Vector3::Ones();  ///< The speed that it yields to a unit of impulse.
    double normal_limit = 0;
    double shear_limit = 0;
    Iterate now;
    Iterate next;  ///< From the latest stage.

    [[nodiscard]] Vector3 bounded(Vector3 impulse) const;
    [[nodiscard]] bool slides() const { return now.trial.tail<2>().norm() > shear_limit; }
    /// Whether `bounded` may be other than linear from `now` to `next`.
    [[nodiscard]] bool bends() const;
    [[nodiscard]] Iterate between(double step) const;
    void turn_to_slip(std::span<Row> rows);
    void pose(std::span<Row> rows);
  };

  void start(const Problem& problem, int contacts);
  int solve_stage(Problem& problem, Solver& direct);
  [[nodiscard]] double best_step();
  [[nodiscard]] double error() const;
  void finish(Problem& problem);

  ContactLaws laws_;
  std::vector<Vector6> free_velocities_;
  std::vector<Contact> contacts_;
  std::vector<const Contact*> bending_;  ///< Within one line search.
};

}  // namespace berm::multibody
