#include "host/io/scene/output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/io/raster/formats.hpp"
#include "host/io/scene/values.hpp"
#include "host/volumes/vdb_file.hpp"

namespace berm {
namespace {

const std::string& read_file_name(const Entry& entry) {
  const std::string& name = entry.text();
  if (name.find_first_of("/\\") != std::string::npos) {
    entry.refuse("give a file name with no folder. --out chooses the folder.");
  }
  if (std::ranges::any_of(name, [](unsigned char letter) { return letter < ' '; })) {
    entry.refuse("give a file name of printable characters.");
  }
  return name;
}

std::string read_terrain_name(const Entry& entry) {
  const std::string& name = read_file_name(entry);
  const std::vector<std::string> extensions = terrain_file_extensions();
  if (std::ranges::find(extensions, extension_of(name)) == extensions.end()) {
    const bool volume = extension_of(name) == volume_extension;
    const char* build = gdal_version().empty() ? ", built without GDAL," : "";
    entry.refuse(fmt::format("this berm{} cannot write \"{}\". End the name with one of: {}.",
                             volume ? ", built without OpenVDB," : build, name,
                             fmt::join(extensions, ", ")));
  }
  return name;
}

void read_series(const Entry& table, double duration, Output& output) {
  constexpr double usual_period = 0.1;  // s: smooth enough at a machine's speeds.
  constexpr double usual_most_frames = 500;
  constexpr double most_frames = 99'999;
  const Entry* series = table.find("series");
  const Entry* every = table.find("series_every");
  if (series == nullptr) {
    if (every != nullptr) {
      every->refuse("there is no time series. Add series = \"run.pvd\", or remove this key.");
    }
    return;
  }
  output.series = read_file_name(*series);
  if (extension_of(output.series) != ".pvd") {
    series->refuse("a time series is a ParaView collection. End its name with .pvd.");
  }
  output.series_every = every != nullptr ? every->number({1e-6, any_time.high, "s"})
                                         : std::max(usual_period, duration / usual_most_frames);
  if (every != nullptr && duration / output.series_every > most_frames) {
    every->refuse(fmt::format("that is over {:.0f} frames in {:g} s. Give a longer period.",
                              most_frames, duration));
  }
}

double duration_of(const Entry& scene) {
  double duration = Stepping{}.duration;
  if (const Entry* simulation = scene.find("simulation")) {
    simulation->read("duration", any_time, duration);
  }
  return duration;
}

}  // namespace

std::vector<std::string> terrain_file_extensions() {
  std::vector<std::string> extensions = terrain_extensions();
  if (!vdb_version().empty()) {
    extensions.emplace_back(volume_extension);
  }
  return extensions;
}

bool completes_period(const Stepping& stepping, double period, std::int64_t step) {
  constexpr double rounding = 1e-6;  // Of a step.
  const auto periods = [&](std::int64_t count) {
    return std::floor((static_cast<double>(count) + rounding) /
                      (period * stepping.steps_per_second));
  };
  return periods(step) > periods(step - 1);
}

Output read_output(const Entry& scene) {
  Output output{.terrain = "terrain" + terrain_extensions().front()};
  const Entry* table = scene.find("output");
  if (table == nullptr) {
    return output;
  }
  table->allow_keys({"terrain", "report", "series", "series_every", "checkpoint_every"});
  if (const Entry* checkpoints = table->find("checkpoint_every")) {
    output.checkpoint_every = checkpoints->number({1e-6, any_time.high, "s"});
  }
  if (const Entry* terrain = table->find("terrain")) {
    output.terrain = read_terrain_name(*terrain);
  }
  if (const Entry* report = table->find("report")) {
    output.report = report->flag();
  }
  read_series(*table, duration_of(scene), output);
  return output;
}

}  // namespace berm
