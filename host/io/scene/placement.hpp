// Checks that what a scene puts on the map is on it.
#pragma once

#include "host/io/scene/entry.hpp"
#include "host/model/model.hpp"

namespace berm {

// These take local coordinates, and refuse `table` or the key in it that is to blame.
void check_placement(const Entry& table, const Body& body, const Model& model);
void check_placement(const Entry& table, const LooseSoil& loose, const Model& model);
void check_placement(const Entry& table, const FreeSolid& solid, const Model& model);
void check_machine_placement(const Entry& table, std::span<const Body> bodies, const Model& model);

/// The survey's height under a point. Refuses `blamed`, as the position of `what`, where there is
/// none.
double ground_height(const Entry& blamed, std::string_view what, const Vector3& point,
                     const Model& model);

/// Where `table` has `above_ground = true`, adds the ground's height to a point in the scene's
/// coordinates.
void lift_above_ground(const Entry& table, std::string_view what, const Model& model,
                       Vector3& point);

}  // namespace berm
