// Between the model's soil volumes and the device's columns.
#pragma once

#include "device/soil_batch.hpp"
#include "host/soil/surface_mirror.hpp"

namespace berm {

/// A seed that holds `Terrain::worked`.
SoilSeed seed_worked_ground(const Model& model);

/// The surface that the seed's worked columns make, before bodies have taken their room.
SurfaceMirror starting_surface(const Model& model, const SoilSeed& seed);

/// The columns of a fetched world that differ from the undisturbed ground, row by row.
SoilVolume volume_of(const Model& model, const World& world);

/// For ground of which only the heights are known: undisturbed soil up to the survey, and over it
/// loose soil of the kind that `loose_soil(x, y)` names.
void add_changed_columns(const Model& model, const SurfacePatch& all, SoilVolume& volume,
                         const std::function<int(int, int)>& loose_soil);

}  // namespace berm
