// The parts of the module berm._core, and what they share.
#pragma once

#include <nanobind/nanobind.h>

#include <mutex>
#include <utility>

#include "berm/simulation.hpp"

namespace berm {

namespace nb = nanobind;

/// While one lives, other Python threads run, and this one must leave Python's objects alone.
class WithoutGil {
 public:
  WithoutGil() : thread_(PyEval_SaveThread()) {}
  ~WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

 private:
  PyThreadState* thread_;
};

/// What Python holds as `Simulation._core`: a simulation that threads take turns with. None waits
/// for its turn while it has the GIL, nor for the GIL during its turn, so they cannot deadlock.
class SharedSimulation {
 public:
  explicit SharedSimulation(Simulation simulation) : simulation_(std::move(simulation)) {}

  /// Call it with the GIL. It returns `job(simulation)`, which runs without.
  template <class Job>
  auto use(const Job& job) {
    const WithoutGil released;
    const std::scoped_lock turn(mutex_);
    return job(simulation_);
  }

  /// The same for a job of microseconds. It keeps the GIL if it can, since a busy thread that gets
  /// the GIL holds on to it for milliseconds.
  template <class Job>
  auto use_briefly(const Job& job) {
    const std::unique_lock turn(mutex_, std::try_to_lock);
    return turn ? job(simulation_) : use(job);
  }

  /// Call it with the GIL. Python's signal handlers, and other threads, get turns on the way.
  void step(int count);

 private:
  Simulation simulation_;
  std::mutex mutex_;
  int stride_ = 1;  ///< How many steps fit between two looks at Python's signals.
};

/// Both share the array's data. The first needs it on the host; the second speaks DLPack.
nb::object to_numpy(const Array& array);
nb::object to_dlpack(const Array& array);
/// As NumPy names it.
const char* name_of(ElementType type);

/// Of exactly the worlds listed, even if that is none.
Snapshot snapshot_of(SharedSimulation& shared, const std::vector<int>& worlds);

void bind_simulation(nb::module_& module);
void bind_snapshot(nb::module_& module);
void bind_timing(nb::module_& module);
void bind_view(nb::module_& module);

}  // namespace berm
