// The meshfree solids of some worlds, beside the soil model that has the rest of their ground.
#pragma once

#include <optional>

#include "host/soil/mls/solid_coupling.hpp"
#include "host/soil/mls/solid_surface.hpp"

namespace berm {

class DeviceSoil;

/// The calls of a step come in the order below. Those that name a world may run for different
/// worlds at once, as may `prepare`.
class Solids {
 public:
  /// Both must outlive this. It works on the ground's queue.
  Solids(SolidCommons& commons, DeviceSoil& ground, int worlds, Spread spread);

  /// These three are as a soil model's.
  void prepare(int world, const std::shared_ptr<const Model>& model);
  void start_prepared();
  void transfer(int world, Archive& archive);

  /// Before the machines' prediction, and again before their correction.
  void add_loads(int world, Multibody& machines) const;
  /// After the prediction. Orders the world's step.
  void follow_prediction(int world, const Multibody& machines);
  void find_contacts();
  void answer_contacts(int world, const Multibody& machines);
  void solve();
  FaultCode read_report(int world);

  /// For a world that stopped with one of their faults.
  [[nodiscard]] std::string describe_fault(int world) const;
  void add_to(SoilReading& reading, int world) const;
  [[nodiscard]] const SolidSetup& setup(int world) const { return *worlds_[world]->setup; }
  [[nodiscard]] Span<const Panel> panels(int world) const { return batch_.panels(world); }
  [[nodiscard]] StageTime stage_time() const { return {"solid", seconds_}; }
  [[nodiscard]] std::size_t bytes() const { return batch_.bytes(); }

  // These read the device.
  const SolidSurface& surface(int world);
  SolidField field(int world);
  std::uint64_t hash(int world);

  SolidBatch& batch() { return batch_; }

 private:
  struct HostWorld {
    std::shared_ptr<const SolidSetup> setup;
    SolidCoupling coupling;
    bool started = false;
    SolidReport report{};
    std::optional<SolidSurface> surface{};  ///< Of this step, once it has been asked for.
  };

  void transfer_state(int world, Archive& archive);

  SolidCommons& commons_;
  DeviceSoil& ground_;
  SolidBatch batch_;
  std::vector<std::unique_ptr<HostWorld>> worlds_;
  double seconds_ = 0;
  std::mutex fetching_;
};

}  // namespace berm
