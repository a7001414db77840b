// Binds snapshots.
#include <nanobind/stl/filesystem.h>

#include "host/api/episode_batch.hpp"
#include "host/python/bindings.hpp"

namespace berm {

Snapshot snapshot_of(SharedSimulation& shared, const std::vector<int>& worlds) {
  return shared.use([&](Simulation& simulation) {
    return worlds.empty() ? simulation.internals().snapshot({}) : simulation.snapshot(worlds);
  });
}

void bind_snapshot(nb::module_& module) {
  nb::class_<Snapshot>(module, "Snapshot")
      .def("worlds", &Snapshot::worlds)
      .def("save", &Snapshot::save, nb::call_guard<WithoutGil>())
      .def_static("load", &Snapshot::load, nb::call_guard<WithoutGil>())
      .def("to_bytes",
           [](const Snapshot& snapshot) {
             const std::vector<std::byte> bytes = [&] {
               const WithoutGil released;
               return snapshot.to_bytes();
             }();
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def_static("from_bytes", [](const nb::bytes& bytes) {
        const std::span content(static_cast<const std::byte*>(bytes.data()), bytes.size());
        const WithoutGil released;
        return Snapshot::from_bytes(content);
      });
}

}  // namespace berm
