// Compares any way of running a model with the scalar CPU back end, to the bit.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "host/simulation/inspector.hpp"

namespace berm::bench {

/// The hashes of one step of the reference.
struct StepTrace {
  std::vector<StageHash> stages;
  std::uint64_t state = 0;
};

struct Trace {
  std::vector<StepTrace> steps;
  int most_contacts = 0;  ///< Touching in any one step.
};

/// The model's whole duration on one scalar CPU thread.
Trace reference_trace(const Model& model);

struct Variant {
  BatchOptions options;
  bool by_stage = false;  ///< Launches and compares the stages one by one, in place of the graph.
  bool whole_device = false;
};

struct Agreement {
  int steps = 0;           ///< Those that matched before the first difference.
  std::string difference;  ///< Its step, and its stage or world. Empty if there is none.
  int growths = 0;         ///< Of the buffers.
};

Agreement compare_with(const Trace& reference, const Model& model, const Variant& variant);

}  // namespace berm::bench
