// Binds the simulation. The Python package has already put the arguments into shape.
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "host/python/bindings.hpp"

namespace berm {
namespace {

using BoundSimulation = nb::class_<SharedSimulation>;
using Names = std::vector<std::string>;
/// A row for each world or one for all, and a column for each name.
using Commands = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
using Flags = std::optional<nb::ndarray<const bool, nb::ndim<1>, nb::c_contig, nb::device::cpu>>;

Mask mask_of(const Flags& flags) {
  if (!flags) return {};
  Mask mask(flags->data(), flags->data() + flags->size());
  return mask;
}

/// Tries every name on no world first, so that a bad one leaves the others unchanged too.
template <class Job>
void for_each_name(SharedSimulation& shared, const Names& names, const Flags& flags,
                   const Job& job) {
  const Mask mask = mask_of(flags);
  shared.use_briefly([&](Simulation& simulation) {
    const Mask no_world(simulation.worlds(), false);
    for (std::size_t i = 1; i < names.size(); ++i) job(simulation, i, no_world);
    for (std::size_t i = 0; i < names.size(); ++i) job(simulation, i, mask);
  });
}

template <auto setter>
void command_each(SharedSimulation& shared, const Names& names, const Commands& commands,
                  const Flags& flags) {
  if (commands.shape(1) != names.size()) throw nb::value_error("each name needs a column");
  std::vector<PerWorld<double>> columns(names.size(), PerWorld<double>(commands.shape(0)));
  for (std::size_t i = 0; i < columns.size(); ++i) {
    for (std::size_t row = 0; row < columns[i].size(); ++row) columns[i][row] = commands(row, i);
  }
  for_each_name(shared, names, flags, [&](Simulation& simulation, std::size_t i, const Mask& mask) {
    (simulation.*setter)(names[i], columns[i], mask);
  });
}

void release_each(SharedSimulation& shared, const Names& names, const Flags& flags) {
  for_each_name(shared, names, flags, [&](Simulation& simulation, std::size_t i, const Mask& mask) {
    simulation.release(names[i], mask);
  });
}

void construct(SharedSimulation* self, const std::filesystem::path& scene,
               const SimulationOptions& options) {
  const WithoutGil released;
  new (self) SharedSimulation(Simulation(scene, options));
}

template <auto getter>
auto describe(SharedSimulation& shared) {
  return shared.use_briefly([](Simulation& simulation) { return (simulation.*getter)(); });
}

nb::list list_channels(SharedSimulation& shared) {
  nb::list rows;
  for (const Channel& channel : describe<&Simulation::channels>(shared)) {
    rows.append(nb::make_tuple(channel.name, name_of(channel.type), channel.shape, channel.unit,
                               channel.meaning));
  }
  return rows;
}

void bind_options(nb::module_& module) {
  nb::class_<SimulationOptions>(module, "Options")
      .def(nb::init<>())
      .def_rw("worlds", &SimulationOptions::worlds)
      .def_rw("backend", &SimulationOptions::backend)
      .def_rw("threads", &SimulationOptions::threads)
      .def_rw("device", &SimulationOptions::device)
      .def_rw("overrides", &SimulationOptions::overrides)
      .def_rw("seed", &SimulationOptions::seed)
      .def_rw("first_episode", &SimulationOptions::first_episode)
      .def_rw("memory_limit_mb", &SimulationOptions::memory_limit_mb);
}

void bind_description(BoundSimulation& bound) {
  bound.def("backend", describe<&Simulation::backend>)
      .def("steps_per_second", describe<&Simulation::steps_per_second>)
      .def("bodies", describe<&Simulation::bodies>)
      .def("joints", describe<&Simulation::joints>)
      .def("drivelines", describe<&Simulation::drivelines>)
      .def("variables", describe<&Simulation::variables>)
      .def("warnings", describe<&Simulation::warnings>)
      .def("channels", list_channels);
}

void bind_controls(BoundSimulation& bound) {
  const auto bind = [&](const char* name, decltype(&command_each<&Simulation::set_speed>) command) {
    bound.def(name, command, nb::arg("names"), nb::arg("values"), nb::arg("mask").none());
  };
  bind("set_speed", command_each<&Simulation::set_speed>);
  bind("set_position", command_each<&Simulation::set_position>);
  bind("set_effort", command_each<&Simulation::set_effort>);
  bind("set_throttle", command_each<&Simulation::set_throttle>);
  bind("set_brake", command_each<&Simulation::set_brake>);
  bind("set_gear", command_each<&Simulation::set_gear>);
  bound.def("release", release_each, nb::arg("names"), nb::arg("mask").none());
}

void bind_readings(BoundSimulation& bound) {
  bound.def("read", [](SharedSimulation& shared, const std::string& name) {
    return to_numpy(shared.use([&](Simulation& simulation) { return simulation.read(name); }));
  });
  bound.def("read_in_place", [](SharedSimulation& shared, const std::string& name) {
    return to_dlpack(
        shared.use([&](Simulation& simulation) { return simulation.read_in_place(name); }));
  });
  bound.def("particles", [](SharedSimulation& shared, int world) {
    return to_numpy(
        shared.use([&](Simulation& simulation) { return simulation.particles(world); }));
  });
  bound.def("state_hash", [](SharedSimulation& shared, int world) {
    return shared.use([&](Simulation& simulation) { return simulation.state_hash(world); });
  });
  bound.def("fault_message", [](SharedSimulation& shared, int world) {
    return shared.use_briefly(
        [&](Simulation& simulation) { return simulation.fault_message(world); });
  });
}

void reset_chosen(SharedSimulation& shared, const Flags& flags, PerWorld<std::int64_t> episodes,
                  PerWorld<std::uint64_t> seeds, std::map<std::string, PerWorld<double>> values) {
  const Mask mask = mask_of(flags);
  const ResetOptions options{std::move(episodes), std::move(seeds), std::move(values)};
  shared.use([&](Simulation& simulation) { simulation.reset(mask, options); });
}

void bind_states(BoundSimulation& bound) {
  bound.def("step", &SharedSimulation::step);
  bound.def("reset", reset_chosen, nb::arg("mask").none(), nb::arg("episodes"), nb::arg("seeds"),
            nb::arg("values"));
  bound.def("snapshot", snapshot_of);
  bound.def("restore",
            [](SharedSimulation& shared, const Snapshot& snapshot, const std::vector<int>& worlds) {
              shared.use([&](Simulation& simulation) { simulation.restore(snapshot, worlds); });
            });
}

}  // namespace

void bind_simulation(nb::module_& module) {
  bind_options(module);
  BoundSimulation bound(module, "Simulation");
  bound.def("__init__", construct);
  bind_description(bound);
  bind_controls(bound);
  bind_readings(bound);
  bind_states(bound);
}

}  // namespace berm
