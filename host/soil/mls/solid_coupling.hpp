// The host's side of solving one world's machines and meshfree solids together.
#pragma once

#include "host/multibody/response.hpp"
#include "host/soil/mls/solid_setup.hpp"

namespace berm {

class SolidCoupling {
 public:
  /// The setup must outlive this.
  explicit SolidCoupling(const SolidSetup& setup);

  /// Pushes the machines as the solids last did.
  void add_loads(Multibody& machines) const { loads_.push(machines); }
  /// Tells the device where the shapes are, and how they are predicted to move.
  void send_shapes(const Multibody& machines, SolidOrder& order) const;
  /// And how the machines would answer other loads, with their contacts' ballast.
  void send_machines(const Multibody& machines, std::span<const SolidBallast> ballasts,
                     SolidOrder& order);
  void read_loads(std::span<const SolidLoad> loads, const SolidOrder& order);
  void transfer(Archive& archive) { loads_.transfer(archive); }

 private:
  struct Ports {
    std::vector<multibody::Handle> handles;
    std::vector<PortOf<float>> records;
    std::vector<std::pair<int, double>> belts;  ///< Each one's place, and its ballast.
  };

  void read_ballasts(const Multibody& machines, std::span<const SolidBallast> ballasts,
                     const SolidOrder& order);
  Ports open_ports(const Multibody& machines, const AssemblyPlan& plan, int first);

  const SolidSetup* setup_;
  PortLoads loads_;
  multibody::Responder response_;
  // For each body, and for each running gear.
  std::vector<multibody::Lump> ballasts_;
  std::vector<double> belt_ballasts_;
  std::vector<int> body_ports_;
  std::vector<int> belt_ports_;
};

}  // namespace berm
