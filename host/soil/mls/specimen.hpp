// Meshfree solids on a back end by themselves, moved by holds and a pressure.
#pragma once

#include <span>

#include "device/mls/solid_batch.hpp"
#include "host/soil/mls/solid_plans.hpp"

namespace berm {

struct SolidSettings {
  double step = 0.01;       ///< s
  double tolerance = 1e-4;  ///< m/s
  int most_iterations = 2000;
  double stabilisation = 1;  ///< As in `PartSettings`.
};

struct SpecimenPlan : SolidPlan {
  SpecimenPlan(SolidPlan plan, const SolidSettings& stepping)
      : SolidPlan(std::move(plan)), settings(stepping) {}
  /// With nothing held, and at rest. Throws InputError.
  SpecimenPlan(const Lattice& lattice, const SolidMaterial& material,
               const SolidSettings& stepping);

  SolidSettings settings;
};

/// The message says what went wrong, and where.
class SolidFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What went wrong, for users, with the place as they would give it.
std::string describe_solid_fault(SolidFault fault, const Vector3& place);

class SolidSpecimen {
 public:
  SolidSpecimen(const SpecimenPlan& plan, const BackendOptions& backend);
  /// Both must outlive this.
  SolidSpecimen(const SolidPlan& plan, const SolidSettings& settings, Backend& backend,
                MemoryBudget& budget, Spread spread);

  /// Throws SolidFailure, and then keeps the state from before the step that failed.
  void advance(const SolidLoads& loads, int steps = 1);

  [[nodiscard]] std::span<const SolidState> states();
  /// Of the last step.
  [[nodiscard]] const SolidReport& report() const { return batch_.report(0); }

 private:
  void start(const SolidPlan& plan, const SolidSettings& settings, Backend& backend,
             MemoryBudget& budget, bool stores_matrices);

  std::unique_ptr<Backend> own_backend_;
  MemoryBudget own_budget_{std::numeric_limits<std::size_t>::max()};
  std::unique_ptr<Queue> queue_;
  SolidBatch batch_;
  std::vector<SolidState> states_;  ///< Empty until they are asked for.
};

}  // namespace berm
