// What the soils that are solved together with the machines do alike on the host.
#pragma once

#include "host/multibody/response.hpp"
#include "kernels/contact/tableau.hpp"

namespace berm {

/// For each shape, body by body: the running gear whose belt it is, or `none`.
std::vector<int> belts_of_shapes(const Model& model);

Vector3 axle_of(const Model& model, const Multibody& machines, int gear);
/// Of a track's sprocket on its frame, as is the next.
double belt_spin(const Model& model, const Multibody& machines, int gear);
multibody::Handle belt_handle(const Model& model, const Multibody& machines, int gear);

Port port_for(int assembly, const multibody::BoundedRow& row);
/// Makes a tableau of mobilities agree with the states of its rows.
void pivot_rows_inside(const Tableau& tableau);

/// What the soil did to the machines in the last step.
struct PortLoads {
  /// The model must outlive this.
  explicit PortLoads(const Model& scene)
      : model(&scene), on_bodies(scene.bodies.size()), on_belts(scene.running_gear.size()) {}

  void push(Multibody& machines) const;
  void clear();
  void transfer(Archive& archive);

  const Model* model;
  std::vector<Wrench> on_bodies;  ///< About their centres of mass.
  std::vector<double> on_belts;   ///< The torque on each track's sprocket.
};

}  // namespace berm
