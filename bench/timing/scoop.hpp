// The stretch of a bucket's scoop that is timed, and what it must achieve to count.
#pragma once

#include "bench/timing/rounds.hpp"

namespace berm::bench {

/// The longest run of cutting steps that ends as the edge leaves the ground and averages enough
/// particles. If none does, the one that comes nearest. Steps `simulation` until the edge is out.
Window find_scoop(Batch& simulation);

/// The particle count and the mass error as targets, and the payload as a figure.
void add_scoop_targets(Timing& timing, const Batch& simulation);

}  // namespace berm::bench
