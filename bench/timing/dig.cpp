// Times the scoop of scenes/excavate.toml, alone and in a batch.
#include <algorithm>

#include "bench/cases/bed.hpp"
#include "bench/cases/runs.hpp"
#include "bench/cases/scenes.hpp"
#include "bench/timing/benchmarks.hpp"
#include "bench/timing/rounds.hpp"
#include "bench/timing/scoop.hpp"
#include "host/simulation/inspector.hpp"

namespace berm::bench {
namespace {

/// Enough to keep the back end busy, within half its memory.
int batch_size(const Model& model, const BackendOptions& options, std::size_t world_bytes) {
  constexpr int gpu_worlds = 1024;
  constexpr int worlds_per_thread = 4;
  const Batch probe = start(model, {.backend = options});
  const Backend& backend = Inspector::backend(probe);
  const int wanted =
      backend.name() == "cuda" ? gpu_worlds : worlds_per_thread * backend.host_threads();
  return static_cast<int>(
      std::clamp<std::size_t>(backend.total_memory() / 2 / world_bytes, 1, wanted));
}

}  // namespace

Timing time_dig(const BackendOptions& backend) {
  constexpr int round_count = 5;
  const auto model = std::make_shared<const Model>(shipped_scene("excavate"));
  const BatchOptions options{.backend = one_thread_by_default(backend)};
  if (is_rehearsal(backend)) return rehearse(*model, options);
  auto simulation = std::make_unique<Batch>(model, options);
  const Window window = find_scoop(*simulation);
  const Model bed = settled_bed();
  std::vector<Round> rounds;
  std::vector<double> bullet_ms;
  for (int round = 0; round < round_count; ++round) {
    simulation = std::make_unique<Batch>(model, options);
    rounds.push_back(time_round(*simulation, window));
    if (const auto peer = make_bullet_bed(bed))
      bullet_ms.push_back(time_round(*peer, resting_window));
  }
  Timing timing = timing_of(*simulation, window, rounds);
  compare_with_bullet(timing, bullet_ms);
  if (!bullet_ms.empty()) timing.peer += " on bed-1k";
  add_scoop_targets(timing, *simulation);
  return timing;
}

Timing time_batch(const BackendOptions& backend) {
  const Model model = shipped_scene("excavate");
  if (is_rehearsal(backend)) return rehearse(model, {.backend = backend, .worlds = 2});
  Batch alone = start(model, {.backend = {.kind = BackendKind::cpu, .threads = 1}});
  const Window window = find_scoop(alone);
  Batch batch =
      start(model, {.backend = backend, .worlds = batch_size(model, backend, alone.soil_bytes())});
  const Round round = time_round(batch, window);
  Timing timing = timing_of(batch, window, {round});
  timing.figures.push_back({"simulated_s_per_wall_s", timing.real_time_factor * batch.worlds()});
  add_scoop_targets(timing, batch);

  while (batch.steps() < alone.steps()) advance(batch);
  const std::uint64_t expected = alone.state_hash(0);
  double differing = 0;
  for (int world = 0; world < batch.worlds(); ++world) {
    if (batch.state_hash(world) != expected) ++differing;
  }
  timing.targets.push_back({{"worlds_unlike_one_alone", differing}, Bound::at_most, 0});
  return timing;
}

}  // namespace berm::bench
