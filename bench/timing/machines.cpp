// Times the scenes of whole machines beside `dig`, over steps with as many particles.
#include <algorithm>
#include <cmath>

#include "bench/cases/runs.hpp"
#include "bench/cases/scenes.hpp"
#include "bench/timing/benchmarks.hpp"
#include "bench/timing/scoop.hpp"

namespace berm::bench {
namespace {

constexpr double greatest_machine_ratio = 2;
/// The two windows' particle counts may differ by this share.
constexpr double greatest_mismatch = 0.1;
/// Buffers grow a few times in a run. In so short a window, that would be most of what is timed.
constexpr double roomy_buffers = 8;
constexpr int machine_rounds = 5;
/// Enough steps to time, and few enough that a loader's count does not run away within them.
constexpr int window_steps = 30;

/// The first steps in which the tool feels the soil and the mean count reaches `particles`.
Window find_like_window(Batch& simulation, double particles) {
  const int tool = tool_body(simulation.model());
  std::vector<int> counts;
  double sum = 0;
  while (!finished(simulation)) {
    advance(simulation);
    sum += counts.emplace_back(simulation.soil(0).particles);
    if (std::ssize(counts) > window_steps) sum -= counts[counts.size() - 1 - window_steps];
    if (sum >= particles * window_steps && simulation.body(0, tool).soil_force.norm() > 0) break;
  }
  return {static_cast<int>(simulation.steps()) - window_steps, window_steps};
}

Timing time_beside_dig(std::string_view scene, const BackendOptions& backend) {
  const auto machines = std::make_shared<const Model>(shipped_scene(scene));
  const BatchOptions options{.backend = one_thread_by_default(backend),
                             .buffer_scale = roomy_buffers};
  if (is_rehearsal(backend)) return rehearse(*machines, options);
  const auto dig = std::make_shared<const Model>(shipped_scene("excavate"));
  const auto fresh = [&](const auto& model) { return std::make_unique<Batch>(model, options); };

  const Window scoop = find_scoop(*fresh(dig));
  Round best_dig = time_round(*fresh(dig), scoop);
  const Window window = find_like_window(*fresh(machines), best_dig.particles);
  std::unique_ptr<Batch> simulation;
  std::vector<Round> rounds;
  for (int round = 0; round < machine_rounds; ++round) {
    simulation = fresh(machines);
    rounds.push_back(time_round(*simulation, window));
    best_dig = std::ranges::min(best_dig, time_round(*fresh(dig), scoop), {}, &Round::ms_per_step);
  }
  Timing timing = timing_of(*simulation, window, rounds);
  timing.figures.push_back({"dig_ms_per_step", best_dig.ms_per_step});
  timing.figures.push_back({"dig_particles", best_dig.particles});
  timing.targets = {{{"step_ratio", timing.ms_per_step / best_dig.ms_per_step},
                     Bound::at_most,
                     greatest_machine_ratio},
                    {{"particle_mismatch", std::abs(rounds[0].particles / best_dig.particles - 1)},
                     Bound::at_most,
                     greatest_mismatch},
                    {{"mass_error_kg", simulation->mass(0).error_kg}, Bound::at_most, 0}};
  return timing;
}

}  // namespace

Timing time_trench(const BackendOptions& backend) { return time_beside_dig("trench", backend); }
Timing time_load(const BackendOptions& backend) { return time_beside_dig("load", backend); }
Timing time_grade(const BackendOptions& backend) { return time_beside_dig("grade", backend); }

}  // namespace berm::bench
