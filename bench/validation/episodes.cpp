// Checks that the chosen back end gives the CPU's readings through steps, resets and restores.
#include <cstring>

#include "bench/cases/scene_files.hpp"
#include "bench/validation/validations.hpp"

namespace berm::bench {
namespace {

/// Besides the scene's own height map and IMU. Small, so that a sanitizer gets through them.
const std::vector<std::string> every_sensor{"terrain.resolution=0.15",
                                            "sensor.eye={ type = 'camera', position = [0, -2.5, "
                                            "2], look_at = [0.5, 0, 0], width = 24, height = 16 }",
                                            "sensor.scan={ type = 'lidar', position = [0, -1.5, "
                                            "1], beams = [32, 4], elevation_deg = [-50, -10] }",
                                            "sensor.work={ type = 'cut_fill', region = [[-0.5, "
                                            "-1], [1.5, 1]], depth = 0.2, cells = [4, 4] }"};

Check compare_readings(const std::string& when, Simulation& tried, Simulation& reference) {
  Check check{when + ": unlike channels and hashes", 0, 0, 0, "the cpu back end, on one thread"};
  for (const Channel& channel : reference.channels()) {
    const Array found = tried.read(channel.name);
    const Array expected = reference.read(channel.name);
    if (std::memcmp(found.data.get(), expected.data.get(), found.size() * size_of(found.type)) == 0)
      continue;
    ++check.measured;
    check.note += channel.name + " ";
  }
  for (int world = 0; world < reference.worlds(); ++world) {
    check.measured += tried.state_hash(world) == reference.state_hash(world) ? 0 : 1;
  }
  return check;
}

}  // namespace

std::vector<Check> validate_episodes(const BackendOptions& backend) {
  constexpr int worlds = 3;
  constexpr int steps_into_the_cut = 120;
  constexpr int steps_on = 6;
  const TemporaryFolder folder;
  const std::filesystem::path scene = write_scene(folder, "dig-random");
  const auto start_on = [&](const BackendOptions& chosen) {
    SimulationOptions options = options_for(chosen, worlds);
    options.overrides = every_sensor;
    return Simulation(scene, options);
  };
  Simulation reference = start_on({.kind = BackendKind::cpu, .threads = 1});
  Simulation tried = start_on(backend);
  std::vector<Check> checks{compare_readings("at the start", tried, reference)};
  const auto both = [&](const std::string& what, const auto& action) {
    action(reference);
    action(tried);
    checks.push_back(compare_readings(what, tried, reference));
  };

  reference.step(steps_into_the_cut);
  checks.push_back({"soil moves", reference.particles(0).shape[0] > 0 ? 1.0 : 0.0, 1, 0,
                    "the comparison covers it"});
  tried.restore(reference.snapshot());
  checks.push_back(compare_readings("restored in mid-cut", tried, reference));
  both("stepped", [](Simulation& simulation) { simulation.step(steps_on); });
  both("one reset", [](Simulation& simulation) { simulation.reset({false, true, false}); });
  both("one copied",
       [](Simulation& simulation) { simulation.restore(simulation.snapshot({0}), {2}); });
  both("stepped again", [](Simulation& simulation) { simulation.step(steps_on); });
  return checks;
}

}  // namespace berm::bench
