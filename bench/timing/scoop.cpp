#include "bench/timing/scoop.hpp"

#include <algorithm>

#include "bench/cases/runs.hpp"
#include "bench/cases/scenes.hpp"

namespace berm::bench {
namespace {

constexpr double least_mean_particles = 600;

}  // namespace

Window find_scoop(Batch& simulation) {
  const int bucket = tool_body(simulation.model());
  std::vector<int> particles;
  int end = 0;
  while (!finished(simulation)) {
    advance(simulation);
    if (edge_height(simulation, bucket) < 0) {
      particles.push_back(simulation.soil(0).particles);
      end = static_cast<int>(simulation.steps());
    } else if (!particles.empty()) {
      break;
    }
  }
  if (particles.empty()) throw WorldFault("the bucket never entered the ground");
  constexpr int fewest_steps = 60;
  Window window;
  double best = 0;
  double sum = 0;
  for (int steps = 1; steps <= std::ssize(particles); ++steps) {
    sum += particles[particles.size() - steps];
    const double mean = std::min(sum / steps, least_mean_particles);
    if (steps > fewest_steps && mean < best) continue;
    best = mean;
    window = {end - steps, steps};
  }
  return window;
}

void add_scoop_targets(Timing& timing, const Batch& simulation) {
  const auto particles = std::ranges::find(timing.figures, "particles", &Figure::name);
  timing.targets.push_back({*particles, Bound::at_least, least_mean_particles});
  timing.figures.erase(particles);
  timing.figures.push_back(
      {"payload_kg", simulation.body(0, tool_body(simulation.model())).payload});
  timing.targets.push_back(
      {{"mass_error_kg", std::abs(simulation.mass(0).error_kg)}, Bound::at_most, 0});
}

}  // namespace berm::bench
