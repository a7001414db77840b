// Reads which soils a scene has and where they lie.
#pragma once

#include "host/io/scene/entry.hpp"
#include "host/model/model.hpp"

namespace berm {

/// The soils and layers of `[terrain]`. Before the site is read.
void read_strata(const Entry& scene, const Entry& terrain, Model& model);

/// `[loose.NAME]` and `[pile.NAME]`, in local coordinates. After the site is read.
void read_heaped_soil(const Entry& scene, Model& model);

/// A soil's name, or a table of names and their parts by volume. The model gains those that it
/// lacks.
PerSoil read_mix(const Entry& scene, const Entry& entry, Model& model);
/// A table's `soil`, or else the ground's own.
PerSoil heap_soil(const Entry& scene, const Entry& table, Model& model);

}  // namespace berm
