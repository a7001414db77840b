// The C++ side of bench/python_overhead.py: a control loop with no Python in it.
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "host/python/bindings.hpp"

namespace berm {
namespace {

void run_control_loop(SharedSimulation& shared, const std::vector<std::string>& joints,
                      const std::vector<PerWorld<double>>& speeds,
                      const std::vector<std::string>& channels, int steps) {
  shared.use([&](Simulation& simulation) {
    for (int step = 0; step < steps; ++step) {
      for (std::size_t i = 0; i < joints.size(); ++i) simulation.set_speed(joints[i], speeds.at(i));
      simulation.step();
      for (const std::string& channel : channels) simulation.read(channel);
    }
  });
}

}  // namespace

void bind_timing(nb::module_& module) { module.def("run_control_loop", run_control_loop); }

}  // namespace berm
