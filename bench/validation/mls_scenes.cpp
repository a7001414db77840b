// Checks the shipped scenes of the meshfree solid.
#include <algorithm>

#include "bench/cases/scenes.hpp"
#include "bench/cases/solid_scenes.hpp"
#include "bench/validation/checks.hpp"
#include "bench/validation/validations.hpp"

namespace berm::bench {
namespace {

/// Under both tracks, over the middle of the ditch.
double rut_depth(const Batch& simulation) {
  const auto under = [&](double y) {
    return mean_sinkage(simulation,
                        {Eigen::Vector2d(-0.6, y - 0.15), Eigen::Vector2d(0.6, y + 0.15)});
  };
  return (under(-0.675) + under(0.675)) / 2;
}

void check_ruts(const BackendOptions& backend, std::vector<Check>& checks) {
  constexpr double crossed = 6.5;  // s
  Batch usual = start(shipped_scene("mls-vehicle"), {.backend = backend});
  while (usual.time() < crossed) advance(usual);
  const double fresh = rut_depth(usual);
  run_to_end(usual);
  const double depth = rut_depth(usual);
  checks.push_back(between("vehicle: rut depth (mm)", 1e3 * depth, 20, 200,
                           "far more than the ditch's elastic sag"));
  checks.push_back(within_share("vehicle: the same 1.5 s earlier (mm)", 1e3 * fresh, 1e3 * depth,
                                0.01, "ruts that last"));
  for (const std::string spacing : {"0.1", "0.075"}) {
    Batch fine = start(shipped_scene("mls-vehicle", {"patch.ditch.resolution=" + spacing}),
                       {.backend = backend});
    while (fine.time() < crossed) advance(fine);
    checks.push_back(within_share("vehicle: rut depth at " + spacing + " m (mm)",
                                  1e3 * rut_depth(fine), 1e3 * depth, 0.15,
                                  "the scene's own spacing, 0.15 m"));
  }
}

/// The cone's work on the soil as it first passes between two depths, over their distance.
struct ConeRun {
  double resistance = 0;
  double deepest = 0;
};

ConeRun drive_cone(const std::vector<std::string>& overrides, const Range& depths,
                   const BackendOptions& backend) {
  Batch simulation = start(shipped_scene("mls-cone", overrides), {.backend = backend});
  const int cone = body_named(simulation.model(), "cone");
  ConeRun run;
  while (!finished(simulation)) {
    advance(simulation);
    const double depth = std::max(run.deepest, simulation.joint(0, 0).position);
    const auto within = [&](double at) { return std::clamp(at, depths.low, depths.high); };
    run.resistance += simulation.body(0, cone).soil_force.z() *
                      (within(depth) - within(run.deepest)) / (depths.high - depths.low);
    run.deepest = depth;
  }
  return run;
}

void check_cone(const BackendOptions& backend, std::vector<Check>& checks) {
  constexpr double rock_top = 0.1325;  // m down
  const Range depths{0.05, 0.09};
  const ConeRun over_rock = drive_cone({}, depths, backend);
  const ConeRun plain =
      drive_cone({"body.rock.position=[0.0, 1.0, 0.3]", "body.rock.fixed=true"}, depths, backend);
  checks.push_back(between("cone: depth reached over the rock (m)", over_rock.deepest, depths.high,
                           rock_top, "past the stretch that is compared, and short of the rock"));
  checks.push_back(between("cone: depth reached without it (m)", plain.deepest,
                           1.03 * over_rock.deepest, 2 * rock_top, "the same blows go further"));
  checks.push_back(between("cone: resistance over the rock, against none",
                           over_rock.resistance / plain.resistance, 1.03, 3,
                           "Nordberg and Servin: it is higher before they touch"));
}

void check_beams(const BackendOptions& backend, std::vector<Check>& checks) {
  Batch simulation = start(shipped_scene("mls-beam"), {.backend = backend});
  run_to_end(simulation);
  std::array<double, 2> sags{};
  for (const PseudoParticle& particle : simulation.solids(0).particles) {
    const double underside = 0.54 - simulation.model().origin.z();
    sags.at(particle.solid) = std::max(sags.at(particle.solid), underside - particle.position.z());
  }
  // The weight of the span, less what the overhangs lift, with its shear.
  const double load = 1000 * 9.81 * 0.2 * 0.2;
  const double rigidity = 5e6 * std::pow(0.2, 4) / 12;
  const double span = 1.4;
  const double sag =
      load * span * span *
      ((5 * span * span - 24 * 0.3 * 0.3) / (384 * rigidity) + 1.2 * 2.6 / (8 * 5e6 * 0.04));
  checks.push_back(within_share("elastic beam: sag after the press (mm)", 1e3 * sags[0], 1e3 * sag,
                                0.15, "Timoshenko's beam under its own weight"));
  checks.push_back(between("plastic beam: sag after the press (mm)", 1e3 * sags[1], 3e3 * sag, 170,
                           "bent for good, and no further than it was pressed"));
}

}  // namespace

std::vector<Check> validate_mls_scenes(const BackendOptions& backend) {
  std::vector<Check> checks;
  check_beams(backend, checks);
  check_cone(backend, checks);
  check_ruts(backend, checks);
  return checks;
}

}  // namespace berm::bench
