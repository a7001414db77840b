// Bodies on meshfree solids, and what is measured of them.
#pragma once

#include "bench/cases/runs.hpp"

namespace berm::bench {

/// A scene of the mls model with a soil `own`, which goes on from its table `[terrain]`. `soil` has
/// that soil's keys.
Model on_solid(const std::string& soil, const std::string& rest,
               const std::vector<std::string>& overrides = {});

/// A small scene with every kind of contact: a patch in multiscale ground, a motor that stalls on
/// it, a track, a buried rock, and a free solid across its rim.
Model busy_solids();

/// How far the particles' displacements at the end are from those by matrix-free products, over the
/// greatest of them.
double stored_products_error(const Model& model, BackendOptions backend);

/// How far one step of `busy_solids` is from the direct solve's, over the greatest change of
/// velocity.
double coupled_error(const BackendOptions& backend);

/// How far a heavy sphere sinks into an elastic layer, over theory's.
double relative_indentation(const BackendOptions& backend);

/// The pressure under a rough square plate, `cells` wide, as it is pushed into clay; in cohesions.
double plate_capacity(int cells, const BackendOptions& backend);

/// The speed that an elastic block gains as it slides on the ground under a tilted gravity, over
/// theory's.
double relative_slide(const BackendOptions& backend);

/// How far the ground has sunk, as a mean over the columns whose centres are in a rectangle of the
/// scene.
double mean_sinkage(const Batch& simulation, const Eigen::AlignedBox2d& area);

int body_named(const Model& model, std::string_view name);

}  // namespace berm::bench
