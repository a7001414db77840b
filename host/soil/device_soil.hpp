// What the soil models that keep their worlds in a SoilBatch do alike.
#pragma once

#include "host/soil/soil_commons.hpp"

namespace berm {

class DeviceSoil : public SoilModel {
 public:
  void submit() final { batch_.submit(); }
  void finish() final { batch_.finish(); }

  [[nodiscard]] FaultCode fault(int world) const final;
  [[nodiscard]] std::vector<StageTime> stage_times() const final;
  [[nodiscard]] std::size_t bytes() const final { return batch_.bytes(); }

  std::vector<std::uint64_t> hashes(std::span<const int> worlds) final;
  std::vector<Grain> particles(int world) final;
  std::vector<GrainContact> contacts(int world) final;
  Image render(int world, const Multibody& machines, const Camera& camera,
               Span<const Panel> panels) final;

  /// Fetching a world changes nothing of it.
  [[nodiscard]] SoilBatch& batch() const { return batch_; }
  [[nodiscard]] virtual const BodyShapes& shapes(int world) const = 0;

 protected:
  DeviceSoil(SoilCommons& commons, int worlds, const WorldSize& size, Spread spread);

  [[nodiscard]] virtual const Model& model(int world) const = 0;
  /// All that the host keeps of how the world's machines meet its soil.
  virtual void transfer_couplings(int world, Archive& archive) = 0;

  /// Clears a world's exchange for a new episode.
  const World& begin_episode(int world);
  /// The world's arrays. Reading needs it started and empty.
  void transfer_arrays(int world, Archive& archive);

 private:
  using StageClock = std::array<std::uint64_t, stage_count>;

  mutable SoilBatch batch_;
  std::vector<StageClock> earlier_nanoseconds_;  ///< Of each world's episodes before this one.
};

const char* name_of(Stage stage);

}  // namespace berm
