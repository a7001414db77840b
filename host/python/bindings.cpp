// Lets go of the GIL, steps between looks at Python's signals, and hands arrays over.
#include "host/python/bindings.hpp"

#include <nanobind/ndarray.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>

namespace berm {
namespace {

/// Ctrl-C is to be felt about this soon, s.
constexpr double stride_seconds = 0.2;
/// Steps. It bounds the wait when idle worlds start to dig, and longer strides are no faster.
constexpr double longest_stride = 64;

nb::dlpack::dtype dlpack_type(ElementType type) {
  switch (type) {
    case ElementType::uint8:
      return nb::dtype<std::uint8_t>();
    case ElementType::int32:
      return nb::dtype<std::int32_t>();
    case ElementType::int64:
      return nb::dtype<std::int64_t>();
    case ElementType::float32:
      return nb::dtype<float>();
    case ElementType::float64:
      break;
  }
  return nb::dtype<double>();
}

template <class Framework>
nb::object export_array(const Array& array) {
  using Share = std::shared_ptr<void>;
  const nb::capsule owner(new Share(array.data),
                          [](void* share) noexcept { delete static_cast<Share*>(share); });
  const std::vector<std::size_t> shape(array.shape.begin(), array.shape.end());
  const bool on_host = array.gpu == Array::on_host;
  return nb::cast(nb::ndarray<Framework>(
      array.data.get(), shape.size(), shape.data(), owner, nullptr, dlpack_type(array.type),
      on_host ? nb::device::cpu::value : nb::device::cuda::value, on_host ? 0 : array.gpu));
}

}  // namespace

WithoutGil::~WithoutGil() {
  try {
    PyEval_RestoreThread(thread_);
  } catch (...) {
    // An exiting Python before 3.14 unwinds a daemon thread that asks for the GIL, which would
    // abort the process here. Later ones let the thread sleep, and so does this.
    while (true) pause();
  }
}

void SharedSimulation::step(int count) {
  do {
    count -= use([&](Simulation& simulation) {
      const int steps = std::min(count, stride_);
      const auto start = std::chrono::steady_clock::now();
      simulation.step(steps);
      const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
      const double fit = steps * stride_seconds / std::max(took.count(), 1e-9);
      stride_ = static_cast<int>(std::clamp(fit, 1.0, longest_stride));
      return steps;
    });
    if (count > 0 && PyErr_CheckSignals() != 0) throw nb::python_error();
  } while (count > 0);
}

nb::object to_numpy(const Array& array) { return export_array<nb::numpy>(array); }
nb::object to_dlpack(const Array& array) { return export_array<nb::array_api>(array); }

const char* name_of(ElementType type) {
  switch (type) {
    case ElementType::uint8:
      return "uint8";
    case ElementType::int32:
      return "int32";
    case ElementType::int64:
      return "int64";
    case ElementType::float32:
      return "float32";
    case ElementType::float64:
      break;
  }
  return "float64";
}

}  // namespace berm
