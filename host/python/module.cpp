// The compiled module berm._core. It is private: the Python package wraps it.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>

#include <cstring>
#include <exception>
#include <system_error>

#include "host/io/shipped_scenes.hpp"
#include "host/python/bindings.hpp"

namespace berm {
namespace {

/// A message may quote a file that is not UTF-8, or cut a letter in two.
nb::object message_of(const std::exception& error) {
  const auto size = static_cast<Py_ssize_t>(std::strlen(error.what()));
  nb::object message = nb::steal(PyUnicode_DecodeUTF8(error.what(), size, "replace"));
  if (!message) throw nb::python_error();
  return message;
}

void translate_error(const std::exception_ptr& thrown, void* input_error) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    PyErr_SetObject(static_cast<PyObject*>(input_error), message_of(error).ptr());
  } catch (const std::system_error& error) {
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code().value(), message_of(error)).ptr());
  }
}

void bind_errors(nb::module_& module) {
  PyObject* type = PyErr_NewExceptionWithDoc(
      "berm.InputError", "Input that must be mended. The message says what, where and how.",
      PyExc_ValueError, nullptr);
  if (type == nullptr) throw nb::python_error();
  module.attr("InputError") = nb::handle(type);
  nb::register_exception_translator(translate_error, type);
}

}  // namespace
}  // namespace berm

NB_MODULE(_core, module) {
  // A program may well end with a simulation still alive, in a daemon thread or a traceback.
  nanobind::set_leak_warnings(false);
  module.attr("version") = BERM_VERSION;
  module.def("scenes", berm::shipped_scenes);
  module.def("find_scene", berm::find_scene);
  berm::bind_errors(module);
  berm::bind_snapshot(module);
  berm::bind_simulation(module);
  berm::bind_timing(module);
  berm::bind_view(module);
}
