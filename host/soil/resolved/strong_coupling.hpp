// The host's side of solving one world's machines and grains together.
#pragma once

#include "host/soil/port_loads.hpp"
#include "host/soil/resolved/setup.hpp"

namespace berm {

class StrongCoupling {
 public:
  /// The setup must outlive this. Writes what never changes into `exchange`.
  StrongCoupling(const ResolvedSetup& setup, const World& exchange);

  /// Pushes the machines as the grains last did.
  void add_loads(Multibody& machines) const { loads_.push(machines); }
  /// Tells the device how the predicted machines would answer other loads.
  void send(const Multibody& machines, const World& exchange);
  void read_report(const World& exchange);

  [[nodiscard]] const ToolReading& reading(int body) const { return readings_[body]; }
  void transfer(Archive& archive);

 private:
  void link_shapes(const World& exchange) const;
  void pose_zones(const Multibody& machines, const World& exchange) const;
  void pose_assemblies(const Multibody& machines, const World& exchange);

  const ResolvedSetup* setup_;
  std::vector<int> tracks_;  ///< As `belts_of_shapes` has them.
  PortLoads loads_;
  multibody::Responder response_;
  std::vector<ToolReading> readings_;
};

}  // namespace berm
