// Steps simulations and measures what they do. All of these throw WorldFault if world 0 stops.
#pragma once

#include <memory>

#include "bench/cases/fault.hpp"
#include "host/simulation/batch.hpp"

namespace berm::bench {

inline Batch start(const Model& model, const BatchOptions& options) {
  return Batch(std::make_shared<const Model>(model), options);
}

void require_running(const Batch& simulation);
void advance(Batch& simulation);
/// Whether the model's duration is covered.
bool finished(const Batch& simulation);
void run_to_end(Batch& simulation);

/// Of the middle of the cutting edge, over the starting surface. Negative in the cut.
double edge_height(const Batch& simulation, int tool);

/// The work that the soil takes from the tool for each metre that its edge moves below the starting
/// surface, N: the mean force against the path. NaN if the edge never goes below.
double mean_digging_force(const Model& model, const BackendOptions& backend);

}  // namespace berm::bench
