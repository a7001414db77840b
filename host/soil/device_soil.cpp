#include "host/soil/device_soil.hpp"

#include <algorithm>

#include "device/audit.hpp"
#include "host/model/archive.hpp"
#include "host/soil/conversions.hpp"
#include "host/soil/drawn_cylinders.hpp"
#include "host/soil/grain_lists.hpp"
#include "host/soil/scales.hpp"

namespace berm {
namespace {

Lens lens_of(const Camera& camera) {
  const Vector3 forward = (camera.target - camera.eye).normalized();
  const Vector3 level = forward.cross(Vector3::UnitZ());
  const Vector3 right = level.norm() > 1e-6 ? level.normalized() : Vector3::UnitX();
  const double pixel = 2 * std::tan(camera.field_of_view / 2) / camera.height;
  return {to_floats(camera.eye),
          to_floats(forward),
          to_floats(pixel * right),
          to_floats(pixel * forward.cross(right)),
          camera.width,
          camera.height};
}

}  // namespace

const char* name_of(Stage stage) {
  constexpr std::array<const char*, stage_count> names{
      "seed",  "wake",  "press", "cut",    "sort",      "contacts", "colour", "resolve",
      "solve", "fluid", "move",  "settle", "avalanche", "raise",    "report"};
  return names[static_cast<std::size_t>(stage)];
}

DeviceSoil::DeviceSoil(SoilCommons& commons, int worlds, const WorldSize& size, Spread spread)
    : batch_(commons.backend(), commons.budget(), worlds, size, spread),
      earlier_nanoseconds_(worlds) {}

const World& DeviceSoil::begin_episode(int world) {
  const World& exchange = batch_.exchange(world);
  for (int stage = 0; stage < stage_count; ++stage) {
    earlier_nanoseconds_[world][stage] += exchange.report[0].status.stage_nanoseconds[stage];
  }
  batch_.clear_exchange(world);
  return exchange;
}

FaultCode DeviceSoil::fault(int world) const {
  if (batch_.starved(world)) return FaultCode::out_of_memory;
  switch (batch_.exchange(world).report[0].status.fault) {
    case Fault::not_finite:
      return FaultCode::particle_runaway;
    case Fault::crowded:
      return FaultCode::soil_crushed;
    default:
      return FaultCode::no_fault;
  }
}

std::vector<StageTime> DeviceSoil::stage_times() const {
  std::vector<StageTime> times;
  for (int stage = 0; stage < stage_count; ++stage) {
    if (!batch_.runs(static_cast<Stage>(stage))) continue;
    std::uint64_t nanoseconds = 0;
    for (int world = 0; world < std::ssize(earlier_nanoseconds_); ++world) {
      nanoseconds += earlier_nanoseconds_[world][stage] +
                     batch_.exchange(world).report[0].status.stage_nanoseconds[stage];
    }
    times.push_back({name_of(static_cast<Stage>(stage)), 1e-9 * static_cast<double>(nanoseconds)});
  }
  return times;
}

std::vector<std::uint64_t> DeviceSoil::hashes(std::span<const int> worlds) {
  std::vector<std::uint64_t> all(earlier_nanoseconds_.size());
  batch_.fetch_each(worlds, [&](int world, const World& copy) {
    Archive couplings;
    transfer_couplings(world, couplings);
    all[world] = hashed(hash_state(copy), couplings.hash());
  });
  std::vector<std::uint64_t> chosen(worlds.size());
  std::ranges::transform(worlds, chosen.begin(), [&](int world) { return all[world]; });
  return chosen;
}

std::vector<Grain> DeviceSoil::particles(int world) {
  return grains_of(batch_.fetch(world), batch_.exchange(world).command[0].rules.mass);
}

std::vector<GrainContact> DeviceSoil::contacts(int world) {
  return contacts_of(batch_.fetch(world), step_of(model(world)));
}

Image DeviceSoil::render(int world, const Multibody& machines, const Camera& camera,
                         Span<const Panel> panels) {
  std::vector<MovingShape> posed(shapes(world).count());
  shapes(world).pose(machines, posed.data());
  add_drawn_cylinders(model(world), machines, posed);
  // The ground fades out at several times the distance to the subject.
  const auto range = static_cast<float>(8 * (camera.target - camera.eye).norm());
  Image image{camera.width, camera.height, {}};
  for (const std::uint32_t pixel : batch_.draw(world, lens_of(camera), range, posed, panels)) {
    for (const unsigned shift : {0U, 8U, 16U})
      image.rgb.push_back(static_cast<std::uint8_t>(pixel >> shift));
  }
  return image;
}

}  // namespace berm
