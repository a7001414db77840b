// The solver on random problems, against enumeration and against Coulomb's law itself.
#include "host/multibody/solver.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cmath>
#include <random>

namespace berm::multibody {
namespace {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}
  double between(double low, double high) {
    return low + (high - low) * std::ldexp(static_cast<double>(engine_()), -64);
  }
  int below(int count) { return static_cast<int>(engine_() % count); }
  Vector3 vector() { return Vector3{between(-1, 1), between(-1, 1), between(-1, 1)}; }

 private:
  std::mt19937_64 engine_;
};

Problem with_movers(Dice& dice, int count) {
  Problem problem;
  problem.movers.resize(count + 1);
  for (int index = 1; index <= count; ++index) {
    Mover& mover = problem.movers[index];
    mover.inverse_mass = std::pow(10, dice.between(-3, 0));
    mover.inverse_inertia =
        (mover.inverse_mass * (dice.vector().array() + 2)).matrix().asDiagonal();
    mover.centre = dice.vector();
    mover.velocity.head<3>() = dice.vector();
    mover.velocity.tail<3>() = dice.vector();
  }
  return problem;
}

Block& add_random_block(Dice& dice, Problem& problem) {
  const int first = 1 + dice.below(static_cast<int>(problem.movers.size()) - 1);
  return problem.add_block(first, dice.below(first));
}

// A row on up to five movers, some of them perhaps twice.
Row& add_wide_row(Dice& dice, Problem& problem) {
  Row& row = problem.add_open_row();
  for (int count = 3 + dice.below(3); count > 0; --count) {
    Vector6 jacobian;
    jacobian.head<3>() = dice.vector();
    jacobian.tail<3>() = dice.vector();
    problem.extend_row(1 + dice.below(static_cast<int>(problem.movers.size()) - 1), jacobian);
  }
  return row;
}

Row& add_pair_row(Dice& dice, Problem& problem) {
  if (problem.blocks.empty() || problem.blocks.back().term_count > 0 || dice.below(2) == 0) {
    add_random_block(dice, problem);
  }
  const Vector3 point = dice.vector();
  return problem.add_linear_row(point, dice.vector().normalized());
}

Problem bounded_problem(Dice& dice) {
  Problem problem = with_movers(dice, 1 + dice.below(5));
  for (int rows = 1 + dice.below(7); rows > 0; --rows) {
    Row& row = dice.below(3) == 0 ? add_wide_row(dice, problem) : add_pair_row(dice, problem);
    row.target = dice.between(-1, 1);
    row.compliance = 1e-5;
    if (dice.below(4) > 0) row.low = dice.between(-20, 0);
    if (dice.below(2) > 0) row.high = dice.between(0, 20);
    row.bound = static_cast<Bound>(dice.below(3));
  }
  return problem;
}

Problem frictional_problem(Dice& dice) {
  Problem problem = with_movers(dice, 1 + dice.below(4));
  for (int contacts = 1 + dice.below(6); contacts > 0; --contacts) {
    Block& block = add_random_block(dice, problem);
    block.has_friction = true;
    block.friction = dice.between(0.1, 1);
    block.cohesion = dice.below(2) * dice.between(0, 2);
    const Vector3 point = dice.vector();
    const Vector3 normal = dice.vector().normalized();
    Row& row = problem.add_linear_row(point, normal);
    row.low = -dice.below(2);
    if (dice.below(4) == 0) row.high = 5;
    problem.add_linear_row(point, normal.unitOrthogonal());
    problem.add_linear_row(point, normal.cross(normal.unitOrthogonal()));
  }
  for (Row& row : problem.rows) row.compliance = 1e-10;
  return problem;
}

/// Slacks are `matrix` times the impulses, plus `offset`.
struct Dense {
  Eigen::MatrixXd matrix;
  Eigen::VectorXd offset;
};

Dense dense_form(const Problem& problem) {
  const int size = static_cast<int>(problem.rows.size());
  Dense dense{Eigen::MatrixXd::Zero(size, size), Eigen::VectorXd::Zero(size)};
  for (int index = 0; index < std::ssize(problem.movers); ++index) {
    const Mover& mover = problem.movers[index];
    std::vector<Vector6> jacobian(size, Vector6::Zero());
    for (const Block& block : problem.blocks) {
      for (int row = block.first_row; row < block.end_row(); ++row) {
        if (block.movers[0] == index) jacobian[row] = problem.rows[row].jacobian[0];
        if (block.movers[1] == index) jacobian[row] = problem.rows[row].jacobian[1];
      }
      for (const Term& term : problem.terms_of(block)) {
        if (term.mover == index) jacobian[block.first_row] = term.jacobian;
      }
    }
    for (int i = 0; i < size; ++i) {
      dense.offset[i] += jacobian[i].dot(mover.velocity);
      for (int j = 0; j < size; ++j) {
        dense.matrix(i, j) +=
            mover.inverse_mass * jacobian[i].head<3>().dot(jacobian[j].head<3>()) +
            jacobian[i].tail<3>().dot(mover.inverse_inertia * jacobian[j].tail<3>());
      }
    }
  }
  for (int i = 0; i < size; ++i) {
    dense.matrix(i, i) += problem.rows[i].compliance;
    dense.offset[i] -= problem.rows[i].target;
  }
  return dense;
}

// The solution minimises a convex energy, so it is the best feasible one over all active sets.
Eigen::VectorXd enumerate(const Problem& problem) {
  const Dense dense = dense_form(problem);
  const int size = static_cast<int>(problem.rows.size());
  Eigen::VectorXd best;
  double least = unbounded;
  for (int set = 0; set < std::lround(std::pow(3, size)); ++set) {
    Eigen::MatrixXd matrix = dense.matrix;
    Eigen::VectorXd impulses = -dense.offset;
    for (int i = 0, digits = set; i < size; ++i, digits /= 3) {
      if (digits % 3 == 0) continue;
      matrix.row(i) = Eigen::RowVectorXd::Unit(size, i);
      impulses[i] = digits % 3 == 1 ? problem.rows[i].low : problem.rows[i].high;
    }
    for (int i = 0; i < size; ++i) {  // Gauss-Jordan
      for (int j = 0; j < size; ++j) {
        const double ratio = j == i ? 0 : matrix(j, i) / matrix(i, i);
        matrix.row(j) -= ratio * matrix.row(i);
        impulses[j] -= ratio * impulses[i];
      }
    }
    bool feasible = true;
    double energy = 0;
    impulses.array() /= matrix.diagonal().array();
    for (int i = 0; i < size; ++i) {
      feasible =
          feasible && impulses[i] >= problem.rows[i].low && impulses[i] <= problem.rows[i].high;
      energy += impulses[i] * (dense.matrix.col(i).dot(impulses) / 2 + dense.offset[i]);
    }
    if (feasible && energy < least) {
      least = energy;
      best = impulses;
    }
  }
  return best;
}

bool within_bounds_and_cone(const Problem& problem, const Block& block) {
  const Row* rows = &problem.rows[block.first_row];
  return rows[0].impulse >= rows[0].low - 1e-9 && rows[0].impulse <= rows[0].high + 1e-9 &&
         std::hypot(rows[1].impulse, rows[2].impulse) <=
             block.shear_limit(rows[0].impulse) * (1 + 1e-6) + 1e-6;
}

bool obeys_coulomb(const Problem& problem, const Block& block) {
  const Row* rows = &problem.rows[block.first_row];
  const double opening = problem.slack(block, rows[0]);
  const Eigen::Vector2d slip(problem.slack(block, rows[1]), problem.slack(block, rows[2]));
  const Eigen::Vector2d shear(rows[1].impulse, rows[2].impulse);
  const double limit = block.shear_limit(rows[0].impulse);
  return within_bounds_and_cone(problem, block) &&
         (opening < 1e-7 || rows[0].impulse == rows[0].low) &&
         (opening > -1e-7 || rows[0].impulse == rows[0].high) &&
         (slip.norm() < 1e-5 || (shear + limit * slip.normalized()).norm() <= 1e-3 * limit + 1e-6);
}

TEST(Solver, AgreesWithEnumerationOnBoundedProblems) {
  Solver solver({});
  const auto property = [&] {
    Dice dice(*rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>()));
    const Problem problem = bounded_problem(dice);
    const Eigen::VectorXd expected = enumerate(problem);
    for (const Unknowns unknowns : {Unknowns::impulses, Unknowns::velocities}) {
      Problem solved = problem;
      RC_ASSERT(solver.solve(solved, unknowns).exact);
      for (int row = 0; row < expected.size(); ++row) {
        RC_ASSERT(std::abs(solved.rows[row].impulse - expected[row]) <
                  1e-6 * (1 + expected.norm()));
      }
    }
  };
  rc::detail::TestParams parameters;
  parameters.seed = 1;
  parameters.maxSuccess = 500;
  const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata{}, parameters);
  if (!result.is<rc::detail::SuccessResult>()) {
    std::ostringstream message;
    rc::detail::printResultMessage(result, message);
    FAIL() << message.str();
  }
}

TEST(Solver, FindsTheSameVelocitiesByEitherUnknownsWhenRowsAreRigidAndRedundant) {
  Solver solver({});
  for (int seed = 0; seed < 100; ++seed) {
    Dice dice(seed);
    Problem problem = with_movers(dice, 20);
    for (int rows = 0; rows < 70; ++rows) {
      (rows % 10 == 0 ? add_wide_row(dice, problem) : add_pair_row(dice, problem)).compliance =
          1e-10;
      const Row repeated = problem.rows.back();
      if (rows % 10 == 5) problem.add_row() = repeated;
    }
    Problem other = problem;
    solver.solve(problem, Unknowns::impulses);
    solver.solve(other, Unknowns::velocities);
    for (std::size_t mover = 0; mover < problem.movers.size(); ++mover) {
      ASSERT_LT((problem.movers[mover].velocity - other.movers[mover].velocity).norm(), 1e-6)
          << seed;
    }
  }
}

TEST(Solver, MeetsCoulombsLawOnNearlyAllRandomContactsAndStaysInTheConeOnTheRest) {
  constexpr int trials = 5000;
  Dice dice(2);
  Solver solver({});
  int inexact = 0;
  int factorisations = 0;
  for (int trial = 0; trial < trials; ++trial) {
    Problem problem = frictional_problem(dice);
    const SolveReport report = solver.solve(problem);
    inexact += report.exact ? 0 : 1;
    factorisations += report.factorisations;
    for (const Block& block : problem.blocks) {
      ASSERT_TRUE(report.exact ? obeys_coulomb(problem, block)
                               : within_bounds_and_cone(problem, block))
          << "trial " << trial;
    }
  }
  EXPECT_LE(inexact, trials / 1000);
  RecordProperty("inexact", inexact);
  RecordProperty("factorisations", factorisations);
}

TEST(Solver, KeepsRowsOnManyMoversAmongSlidingContacts) {
  Dice dice(4);
  Solver solver({});
  int wide_and_exact = 0;
  for (int trial = 0; trial < 500; ++trial) {
    Problem problem = frictional_problem(dice);
    add_wide_row(dice, problem).target = 0.3;
    const bool exact = solver.solve(problem).exact;
    ASSERT_NEAR(problem.slack(problem.blocks.back(), problem.rows.back()), 0, 1e-7) << trial;
    if (!exact || problem.terms.empty()) continue;
    ++wide_and_exact;
    for (const Block& block : problem.blocks) {
      ASSERT_TRUE(!block.has_friction || obeys_coulomb(problem, block)) << trial;
    }
  }
  EXPECT_GT(wide_and_exact, 100);
}

TEST(Solver, WithoutPivotingStillKeepsJointsAndCones) {
  Dice dice(3);
  Solver solver({}, 0);
  for (int trial = 0; trial < 200; ++trial) {
    Problem problem = frictional_problem(dice);
    add_random_block(dice, problem);
    problem.add_angular_row(Vector3::UnitX()).target = 0.3;
    ASSERT_FALSE(solver.solve(problem).exact);
    EXPECT_NEAR(problem.speed(problem.blocks.back(), problem.rows.back()), 0.3, 1e-9);
    for (const Block& block : problem.blocks) {
      EXPECT_TRUE(!block.has_friction || within_bounds_and_cone(problem, block));
    }
  }
}

}  // namespace
}  // namespace berm::multibody
