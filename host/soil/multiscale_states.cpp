// Starts, saves and restores single worlds of the multiscale model.
#include <algorithm>

#include "device/audit.hpp"
#include "host/model/archive.hpp"
#include "host/soil/multiscale.hpp"
#include "host/soil/worked_ground.hpp"

namespace berm {
namespace {

// These are stored as they lie in memory. A change to any needs a new `snapshot_version`.
static_assert(sizeof(Counters) == 72 && sizeof(Particle) == 48 && sizeof(Parcel) == 64);
static_assert(sizeof(Contact) == 8 && sizeof(Impulse) == 32 && sizeof(Sphere) == 16);
static_assert(sizeof(Tile) == 2584 && sizeof(Brick) == 2060 && sizeof(Cover) == 48);

WorldSize size_for(const Usage& usage) {
  const Counters& counters = usage.counters;
  WorldSize size;
  size[Buffer::particles] = std::max(counters.particles, counters.contact_owners);
  size[Buffer::parcels] = counters.parcels;
  size[Buffer::contacts] = std::max(counters.contacts, counters.impulses);
  size[Buffer::tiles] = usage.table.count;
  size[Buffer::bricks] = counters.bricks;
  return size;
}

void transfer_arrays(World world, const Usage& usage, Archive& archive) {
  for_each_array(world, {}, usage, [&](auto& span, const ArraySpec& spec) {
    if (spec.role != Role::state && spec.role != Role::pool) return;
    if (spec.live < 0 || spec.live > span.size) Archive::refuse();
    archive.bytes(span.data, spec.live * sizeof(*span.data));
  });
}

void transfer_usage(Usage& usage, Archive& archive) {
  archive.bytes(&usage.counters, sizeof(usage.counters));
  archive(usage.table.count, usage.table.buckets, usage.other_soils);
}

}  // namespace

Multiscale::HostWorld::HostWorld(std::shared_ptr<const MultiscaleSetup> source,
                                 const World& exchange)
    : setup(std::move(source)),
      ground(starting_surface(*setup->model, setup->seed)),
      couplings(*setup->model, setup->tools, ground, exchange) {
  exchange.command[0] = {0, setup->rules};
}

void Multiscale::prepare(int world, const std::shared_ptr<const Model>& model) {
  std::shared_ptr<const MultiscaleSetup> setup = commons_.setup_for(model);
  const World& exchange = batch_.exchange(world);
  for (int stage = 0; stage < stage_count; ++stage) {
    earlier_nanoseconds_[world][stage] += exchange.report[0].status.stage_nanoseconds[stage];
  }
  batch_.clear_exchange(world);
  worlds_[world] = std::make_unique<HostWorld>(std::move(setup), exchange);
}

void Multiscale::start_prepared() {
  std::vector<WorldStart> starts;
  for (int world = 0; world < std::ssize(worlds_); ++world) {
    HostWorld* host = worlds_[world].get();
    if (host == nullptr || std::exchange(host->started, true)) continue;
    starts.push_back(commons_.start_of(world, *host->setup->model));
    starts.back().seed = &host->setup->seed;
  }
  if (starts.empty()) return;
  batch_.start(starts);
  std::vector<int> seeded;
  for (const WorldStart& start : starts) {
    read_report(start.world);
    const SoilSeed& seed = *start.seed;
    const bool bare = seed.columns.empty() && seed.hollows.empty() && seed.particles.empty() &&
                      seed.parcels.empty();
    if (!bare && fault(start.world) == FaultCode::no_fault) seeded.push_back(start.world);
  }
  batch_.fetch_each(seeded,
                    [&](int world, const World& copy) { worlds_[world]->read_start(copy); });
}

void Multiscale::HostWorld::read_start(const World& copy) {
  std::vector<ColumnChange> changes;
  const auto note = [&](const auto& made) {
    changes.push_back(
        {made.x, made.y, column_of(copy.surface, column_at(copy.surface, made.x, made.y))});
  };
  std::ranges::for_each(setup->seed.columns, note);
  std::ranges::for_each(setup->seed.hollows, note);
  ground.apply(changes);
  std::ranges::transform(count_mass(copy), starting_change.begin(),
                         [](const MassCount& count) { return count.solid_change + count.moving; });
}

void Multiscale::transfer(int world, Archive& archive) {
  HostWorld& host = *worlds_[world];
  const Model& model = *host.setup->model;
  if (archive.reading()) {
    host.started = true;
    host.ground = SurfaceMirror(model);
    batch_.start(std::array{commons_.start_of(world, model)});
  }
  const World& exchange = batch_.exchange(world);
  Report& report = exchange.report[0];
  archive(exchange.command[0].step, report.particles, report.touching_contacts, report.max_speed);
  archive(host.starting_change, host.ground, host.couplings);
  Usage usage;
  if (archive.reading()) {
    transfer_usage(usage, archive);
    if (usage.other_soils != soil_count(model) - 1) Archive::refuse();
    batch_.put(world, size_for(usage),
               [&](const World& copy) { transfer_arrays(copy, usage, archive); });
  } else {
    const World& copy = batch_.fetch(world);
    usage = usage_of(copy);
    transfer_usage(usage, archive);
    transfer_arrays(copy, usage, archive);
  }
}

}  // namespace berm
