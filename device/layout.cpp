// Lays the arrays out from their one declaration.
#include "device/layout.hpp"

#include <algorithm>
#include <limits>
#include <new>

namespace berm {

namespace {

Role region_of(Role role) { return std::min(role, Role::state); }

}  // namespace

bool WorldSize::make_room(const WorldSize& needs) {
  bool grows = needs.census.other_soils > census.other_soils;
  if (grows) census.other_soils = needs.census.other_soils;
  for (std::size_t buffer = 0; buffer < capacity.size(); ++buffer) {
    const std::int64_t need = needs.capacity[buffer];
    if (need <= capacity[buffer]) continue;
    capacity[buffer] =
        static_cast<int>(std::min<std::int64_t>(need + need / 2, std::numeric_limits<int>::max()));
    grows = true;
  }
  return grows;
}

Layout::Layout(const WorldSize& size, int worlds) : size_(size), worlds_(worlds) {
  constexpr std::size_t alignment = 64;
  World world = empty_world();
  std::array<std::size_t, 3> pitches{};
  const auto index = [](Role role) { return static_cast<std::size_t>(region_of(role)); };
  for_each_array(world, size.census, {}, [&](auto& span, const ArraySpec& spec) {
    if (spec.size > std::numeric_limits<int>::max()) throw std::bad_alloc();
    const std::size_t bytes = static_cast<std::size_t>(spec.size) * sizeof(*span.data);
    std::size_t& pitch = pitches[index(spec.role)];
    arrays_.push_back({spec.role, pitch, bytes, 0});
    pitch += (bytes + alignment - 1) / alignment * alignment;
  });
  for (ArrayPlace& array : arrays_) {
    for (std::size_t before = 0; before < index(array.role); ++before)
      array.offset += pitches[before] * worlds;
    array.pitch = pitches[index(array.role)];
  }
}

World Layout::empty_world() const {
  World world{};
  std::ranges::copy(size_.capacity, world.capacity);
  return world;
}

std::size_t Layout::start_of(Role role) const {
  return std::ranges::find(arrays_, region_of(role), &ArrayPlace::role)->offset;
}

ArrayPlace Layout::run_of(Role first, Role last) const {
  ArrayPlace run = *std::ranges::find(arrays_, first, &ArrayPlace::role);
  for (const ArrayPlace& array : arrays_) {
    if (array.role >= first && array.role <= last)
      run.bytes = array.offset + array.bytes - run.offset;
  }
  return run;
}

World Layout::view(std::byte* base, int world, const Site& site, Role last) const {
  World view = empty_world();
  view.surface.site = site;
  auto array = arrays_.begin();
  for_each_array(view, size_.census, {}, [&](auto& span, const ArraySpec& spec) {
    const std::size_t offset = array->of(world);
    ++array;
    if (spec.role > last) return;
    span.data = reinterpret_cast<decltype(span.data)>(base + offset);
    span.size = static_cast<int>(spec.size);
  });
  return view;
}

}  // namespace berm
