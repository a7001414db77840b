// Times the scoop of scenes/excavate.toml on a large survey and on a small part of it.
#include <algorithm>
#include <cmath>

#include "bench/cases/scene_text.hpp"
#include "bench/cases/temporary_folder.hpp"
#include "bench/timing/benchmarks.hpp"
#include "bench/timing/own_run.hpp"
#include "bench/timing/scoop.hpp"
#include "berm/input_error.hpp"
#include "device/runtime/host_machine.hpp"
#include "host/io/output_file.hpp"
#include "host/io/raster/binary_raster.hpp"
#include "host/io/raster/formats.hpp"
#include "host/io/scene_reader.hpp"

namespace berm::bench {
namespace {

namespace fs = std::filesystem;

constexpr double site_side = 2000;     // m
constexpr double rehearsal_side = 40;  // m
constexpr double survey_cell = 0.25;   // m
constexpr const char* cut_out = "terrain.region=[[-10.0, -10.0], [10.0, 10.0]]";
constexpr double greatest_step_ratio = 1.1;
constexpr double most_memory_mb = 500;

/// Hills 24 m high, with hummocks of 5 cm all over. The machine stands in a hollow at z = 0.
void write_survey(const fs::path& file, double side) {
  const int cells = static_cast<int>(side / survey_cell);
  const auto centre = [&](int cell) { return (cell + 0.5) * survey_cell - side / 2; };
  std::vector<double> hills(cells);
  std::vector<double> hummocks(cells);
  for (int cell = 0; cell < cells; ++cell) {
    hills[cell] = std::cos(centre(cell) / 130);
    hummocks[cell] = std::sin(centre(cell) / 0.9);
  }
  const RasterGrid grid{cells, cells, survey_cell, survey_cell, -side / 2, -side / 2, {}};
  write_binary_raster(file, ".tif", grid, [&](int row, std::span<double> heights) {
    const double hill = std::cos(centre(row) / 170);
    const double hummock = std::cos(centre(row) / 1.3);
    for (int cell = 0; cell < cells; ++cell) {
      heights[cell] = 12 * (1 - hill * hills[cell]) + 0.05 * hummock * hummocks[cell];
    }
  });
}

/// The shipped scene with a survey in place of its level ground.
fs::path write_scene(const fs::path& folder, double side) {
  write_survey(folder / "site.tif", side);
  std::string text(scene_text("excavate"));
  const std::size_t line = text.find("\nsize = ");
  text.replace(line, text.find('\n', line + 1) - line, "\nheight_map = \"site.tif\"");
  write_file(folder / "site.toml", text);
  return folder / "site.toml";
}

Timing time_both(const fs::path& scene, const BatchOptions& options) {
  constexpr int round_count = 5;
  const std::uint64_t before = steady_nanoseconds();
  const auto site = std::make_shared<const Model>(read_scene(scene));
  auto simulation = std::make_unique<Batch>(site, options);
  const double start_seconds = 1e-9 * static_cast<double>(steady_nanoseconds() - before);
  const Window window = find_scoop(*simulation);
  const auto part = std::make_shared<const Model>(read_scene(scene, {cut_out}));
  std::vector<Round> site_rounds;
  std::vector<Round> part_rounds;
  for (int round = 0; round < round_count; ++round) {
    simulation = std::make_unique<Batch>(part, options);
    part_rounds.push_back(time_round(*simulation, window));
    simulation = std::make_unique<Batch>(site, options);
    site_rounds.push_back(time_round(*simulation, window));
  }
  Timing timing = timing_of(*simulation, window, site_rounds);
  std::ranges::sort(part_rounds, {}, &Round::ms_per_step);
  const Round& best = part_rounds.front();
  timing.figures.push_back({"cut_out_ms_per_step", best.ms_per_step});
  timing.figures.push_back(
      {"cut_out_median_ms_per_step", part_rounds[round_count / 2].ms_per_step});
  timing.figures.push_back({"cut_out_particles", best.particles});
  timing.figures.push_back({"start_s", start_seconds});
  timing.targets.push_back(
      {{"step_ratio", timing.ms_per_step / best.ms_per_step}, Bound::at_most, greatest_step_ratio});
  add_scoop_targets(timing, *simulation);
  return timing;
}

}  // namespace

Timing time_site(const BackendOptions& backend) {
  if (gdal_version().empty()) {
    throw InputError("The benchmark site needs a GeoTIFF. Build berm with -DBERM_WITH_GDAL=ON.");
  }
  const BatchOptions options{.backend = one_thread_by_default(backend)};
  const TemporaryFolder folder;
  if (is_rehearsal(backend)) {
    return rehearse(read_scene(write_scene(folder.path(), rehearsal_side)), options);
  }
  const fs::path scene = write_scene(folder.path(), site_side);
  Timing timing = time_both(scene, options);
  const RunCost cost = cost_of_run(scene, timing, backend.device);
  timing.figures.push_back({"whole_run_s", cost.seconds});
  timing.targets.push_back(
      {{"peak_memory_mb", cost.peak_memory_mb}, Bound::at_most, most_memory_mb});
  return timing;
}

}  // namespace berm::bench
