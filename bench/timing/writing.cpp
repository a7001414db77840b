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
  constexpr int rounds = 3;
  constexpr int gpu_episodes = 2048;
  constexpr int episodes_per_thread = 24;
  const auto source = std::make_shared<const SceneSource>(scene, std::vector<std::string>{});
  GenerateOptions options{
      .out = scene.parent_path() / "dataset",
      .episodes = timing.backend == "cuda" ? gpu_episodes : episodes_per_thread * timing.threads,
      .devices = {backend}};
  std::array<double, 2> best{unlimited, unlimited};
  GenerateTally tally;
  for (int round = 0; round < 2 * rounds; ++round) {
    options.record = round % 2 == 1;
    const std::uint64_t before = steady_nanoseconds();
    tally = generate_dataset(source, options);
    best[round % 2] = std::min(best[round % 2], static_cast<double>(steady_nanoseconds() - before));
    std::filesystem::remove_all(options.out);
  }
  timing.figures.push_back({"dataset_kb_per_episode", 1e-3 * static_cast<double>(tally.bytes) /
                                                          static_cast<double>(tally.written)});
  timing.targets.push_back({{"writing_adds", best[1] / best[0] - 1}, Bound::at_most, 0.1});
}

}  // namespace berm::bench
