#include "host/io/scene/dataset.hpp"

namespace berm {
namespace {

constexpr Allowed any_sampling_period{1e-6, 1e6, "s"};
/// A shard is put together in memory.
constexpr Allowed any_shard_length{1, 65536};

std::vector<Entry> read_channel_names(const Entry& list) {
  const std::vector<Entry>& names = list.items(R"(["actions", "soil_force", "sensors"])");
  if (names.empty()) list.refuse("the list is empty. Name a channel, or remove the key for all.");
  for (const Entry& name : names) static_cast<void>(name.text());
  return names;
}

}  // namespace

std::shared_ptr<const DatasetPlan> read_dataset(const Entry& scene, const Model& /*model*/) {
  const Entry* table = scene.find("dataset");
  if (table == nullptr) return nullptr;
  table->allow_keys(
      {"channels", "sensors_every", "every", "particles", "particles_every", "episodes_per_shard"});
  auto plan = std::make_shared<DatasetPlan>();
  if (const Entry* channels = table->find("channels")) {
    plan->channels = read_channel_names(*channels);
  }
  table->read("sensors_every", any_sampling_period, plan->sensors_every);
  if (const Entry* every = table->find("every")) {
    plan->every = every->members();
    for (Entry& period : plan->every) period.value = period.number(any_sampling_period);
  }
  if (const Entry* particles = table->find("particles")) plan->particles = particles->flag();
  plan->particles_every = plan->sensors_every;
  table->read("particles_every", any_sampling_period, plan->particles_every);
  if (const Entry* count = table->find("episodes_per_shard")) {
    plan->episodes_per_shard = count->whole_number(any_shard_length);
  }
  return plan;
}

}  // namespace berm
