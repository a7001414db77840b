// The command `berm run`.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <optional>

#include "host/cli/commands.hpp"
#include "host/cli/progress.hpp"
#include "host/cli/stop_requests.hpp"
#include "host/io/raster/formats.hpp"
#include "host/io/report/framing.hpp"
#include "host/io/report/report.hpp"
#include "host/io/result_folder.hpp"
#include "host/io/scene_reader.hpp"
#include "host/io/scene_warnings.hpp"
#include "host/io/signals_file.hpp"
#include "host/io/summary.hpp"
#include "host/io/terrain_file.hpp"
#include "host/model/queries.hpp"
#include "host/series/time_series.hpp"
#include "host/simulation/batch.hpp"
#include "host/volumes/vdb_file.hpp"
#include "host/volumes/volume_writer.hpp"

namespace berm {
namespace {

constexpr const char* signals_name = "signals.csv";
constexpr const char* report_name = "report.html";

/// A message that nobody is there to read is no reason to fail.
void say(const std::string& line) { std::fprintf(stderr, "%s\n", line.c_str()); }

void announce(const Batch& simulation, const RunRequest& request) {
  for (const std::string& warning : scene_warnings(simulation.model())) {
    say("berm: warning: " + warning);
  }
  if (request.backend.kind == BackendKind::automatic && simulation.backend_name() != "cuda") {
    const CudaStatus cuda = cuda_status();
    say(cuda.gpus.empty() ? "Chose the CPU: " + cuda.why_none
                          : "Chose the CPU: the GPU did not start, and --backend cuda says why");
  }
  say(fmt::format("Running {} on {} ({}): {} steps, {} world{}", request.scene.file.string(),
                  simulation.backend_name(), simulation.backend_description(),
                  step_count(simulation.model().simulation), request.worlds,
                  request.worlds == 1 ? "" : "s"));
}

void throw_on_fault(const Batch& simulation) {
  for (int world = 0; world < simulation.worlds(); ++world) {
    if (const std::string fault = simulation.fault(world); !fault.empty()) {
      throw std::runtime_error(
          fmt::format("World {} stopped at {:.3f} s: {}\nNothing was written, and any earlier "
                      "result is intact.",
                      world, simulation.time(), fault));
    }
  }
}

void take_sample(const Batch& simulation, Sample& sample) {
  const Model& model = simulation.model();
  sample.time = simulation.time();
  sample.bodies.resize(model.bodies.size());
  sample.joints.resize(model.joints.size());
  for (std::size_t i = 0; i < sample.bodies.size(); ++i) {
    sample.bodies[i] = simulation.body(0, static_cast<int>(i));
  }
  for (std::size_t i = 0; i < sample.joints.size(); ++i) {
    sample.joints[i] = simulation.joint(0, static_cast<int>(i));
  }
  sample.drivelines.resize(model.drivelines.size());
  for (std::size_t i = 0; i < sample.drivelines.size(); ++i) {
    sample.drivelines[i] = simulation.driveline(0, static_cast<int>(i));
  }
  sample.soil = simulation.soil(0);
}

double timed_step(Batch& simulation) {
  const auto start = std::chrono::steady_clock::now();
  simulation.step();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

SurfacePatch changes_in(const Batch& simulation, const ColumnRange& window) {
  return against_the_start(simulation.surface(0, window), simulation.model().terrain);
}

void add_frame_if_due(const Batch& simulation, const Sample& sample,
                      std::optional<TimeSeries>& series) {
  if (series && series->wants_frame(simulation.steps())) {
    series->add_frame(sample,
                      changes_in(simulation, series->window(sample, simulation.disturbed(0))),
                      simulation.particles(0));
  }
}

/// Fills in the parts of the record that gather over the steps.
RunRecord step_to_the_end(Batch& simulation, SignalsFile& signals, Report& report,
                          std::optional<TimeSeries>& series) {
  const Model& model = simulation.model();
  RunRecord run;
  run.steps = step_count(model.simulation);
  Progress progress(run.steps);
  Sample sample;
  take_sample(simulation, sample);
  add_frame_if_due(simulation, sample, series);
  for (std::int64_t step = 1; step <= run.steps; ++step) {
    throw_if_asked_to_stop();
    run.wall_seconds += timed_step(simulation);
    throw_on_fault(simulation);
    take_sample(simulation, sample);
    signals.append(sample);
    report.add_sample(sample);
    add_frame_if_due(simulation, sample, series);
    if (model.output.report && report.wants_picture(step)) {
      const Camera camera = frame_the_work(model, sample, simulation.disturbed(0));
      report.add_picture(sample.time, simulation.render(0, camera));
    }
    run.mean_particles += sample.soil.particles;
    run.max_particles = std::max(run.max_particles, sample.soil.particles);
    progress.update(step, sample.time, run.wall_seconds);
  }
  run.mean_particles /= static_cast<double>(run.steps);
  return run;
}

void record_the_end(const Batch& simulation, RunRecord& run) {
  run.backend = simulation.backend_name();
  run.backend_description = simulation.backend_description();
  run.worlds = simulation.worlds();
  run.simulated_seconds = simulation.time();
  run.state_hash = simulation.state_hash(0);
  run.mass = simulation.mass(0);
  for (int soil = 0; soil < soil_count(simulation.model()); ++soil) {
    run.mass_by_soil.push_back({soil_of(simulation.model(), soil).name, simulation.mass(0, soil)});
  }
  run.stages = simulation.stage_times();
}

void save_terrain(const Batch& simulation, const std::filesystem::path& file, RunRecord& run) {
  const Model& model = simulation.model();
  SurfacePatch surface =
      simulation.surface(0, saved_window(model.terrain, simulation.disturbed(0)));
  if (extension_of(file) == volume_extension) {
    write_volume(file, model, surface, simulation.volume(0));
    if (run.mass.moving_kg > 0) {
      say(
          fmt::format("berm: warning: {} leaves out {:.4g} kg of soil that is moving or carried. "
                      "To keep it, run until it is dumped and at rest.",
                      model.output.terrain, run.mass.moving_kg));
    }
  } else {
    write_terrain(file, model, surface);
  }
  const Earthworks works =
      earthworks_of(against_the_start(std::move(surface), model.terrain), model.terrain.resolution);
  run.cut_volume = works.cut;
  run.fill_volume = works.fill;
}

void save_report(const Batch& simulation, const std::filesystem::path& file, const Report& report,
                 const RunRecord& run) {
  constexpr double map_margin = 1;  // m
  const ColumnRange window =
      work_window(simulation.model().terrain, simulation.disturbed(0), map_margin);
  write_file(file, report.html(run, changes_in(simulation, window)));
}

}  // namespace

void run_scene(const RunRequest& request) {
  const auto model =
      std::make_shared<const Model>(read_scene(request.scene.file, request.scene.overrides));
  Batch simulation(model, {.backend = request.backend, .worlds = request.worlds});

  listen_for_stop_requests();
  const std::filesystem::path out =
      request.out.empty() ? "out" / request.scene.file.stem() : request.out;
  ResultFolder folder(out);
  const std::filesystem::path terrain_file = folder.draft(model->output.terrain);
  const std::filesystem::path report_file = folder.draft(report_name);
  const std::filesystem::path summary_file = folder.draft(summary_name);
  SignalsFile signals(folder.draft(signals_name), *model);
  Report report(*model);
  std::optional<TimeSeries> series;
  if (!model->output.series.empty()) {
    series.emplace(*model, folder);
  }

  announce(simulation, request);
  RunRecord run = step_to_the_end(simulation, signals, report, series);
  run.scene = request.scene.file.string();
  record_the_end(simulation, run);

  signals.close();
  if (series) {
    series->close();
  }
  save_terrain(simulation, terrain_file, run);
  if (model->output.report) {
    save_report(simulation, report_file, report, run);
  }
  write_file(summary_file, summary_json(run, folder.drafts()));
  std::vector<std::string> files = folder.drafts();
  std::erase_if(files, [](const std::string& name) { return name.find('/') != std::string::npos; });
  throw_if_asked_to_stop();
  ignore_stop_requests();
  folder.publish();

  say(
      fmt::format("Simulated {:g} s in {:.3g} s, {:.3g} times real time. Cut {:.3f} m³, filled "
                  "{:.3f} m³; mass error {:g} kg.",
                  run.simulated_seconds, run.wall_seconds, run.real_time_factor(), run.cut_volume,
                  run.fill_volume, run.mass.error_kg));
  say(fmt::format("Wrote {} in {}", fmt::join(files, ", "), out.string()));
}

}  // namespace berm
