#include "bench/timing/writing.hpp"

#include <algorithm>

#include "device/runtime/host_machine.hpp"
#include "host/dataset/generate.hpp"
#include "host/dataset/shard_format.hpp"
#include "host/episodes/scene_source.hpp"

namespace berm::bench {

void compare_with_writing(const std::filesystem::path& scene, const BackendOptions& backend,
                          Timing& timing) {
  if (hdf5_version().empty()) return;
  const int pairs = timing.backend == "cuda" ? 1 : 11;
  constexpr int gpu_episodes = 2048;
  constexpr int episodes_per_thread = 16;
  const auto source = std::make_shared<const SceneSource>(scene, std::vector<std::string>{});
  GenerateOptions options{
      .out = scene.parent_path() / "dataset",
      .episodes = timing.backend == "cuda" ? gpu_episodes : episodes_per_thread * timing.threads,
      .devices = {backend}};
  GenerateTally tally;
  const auto time_run = [&](bool record) {
    options.record = record;
    const std::uint64_t before = steady_nanoseconds();
    const GenerateTally made = generate_dataset(source, options);
    const auto taken = static_cast<double>(steady_nanoseconds() - before);
    if (record) tally = made;
    std::filesystem::remove_all(options.out);
    return taken;
  };
  // A shared machine's speed drifts by more than writing costs, so only neighbours are compared.
  std::vector<double> added(pairs);
  for (int pair = 0; pair < pairs; ++pair) {
    const bool records_first = pair % 2 == 1;
    const double first = time_run(records_first);
    const double second = time_run(!records_first);
    added[pair] = (records_first ? first / second : second / first) - 1;
  }
  std::ranges::sort(added);
  timing.figures.push_back({"writing_adds_least", added.front()});
  timing.figures.push_back({"writing_adds_most", added.back()});
  timing.figures.push_back({"dataset_kb_per_episode", 1e-3 * static_cast<double>(tally.bytes) /
                                                          static_cast<double>(tally.written)});
  timing.targets.push_back({{"writing_adds", added[pairs / 2]}, Bound::at_most, 0.1});
}

}  // namespace berm::bench
