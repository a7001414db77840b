// What berm.viewer reads beyond the public interface. Arrays go out as bytes.
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "host/python/bindings.hpp"
#include "host/view/frame.hpp"
#include "host/view/layout.hpp"

namespace berm {
namespace {

template <class T>
nb::bytes packed(const std::vector<T>& values) {
  return nb::bytes(values.data(), values.size() * sizeof(T));
}

template <class Part, class Describe>
nb::list tuples_of(const std::vector<Part>& parts, const Describe& describe) {
  nb::list list;
  for (const Part& part : parts) list.append(describe(part));
  return list;
}

nb::tuple layout_tuple(SharedSimulation& shared, int world) {
  const ViewLayout layout = shared.use(
      [&](Simulation& simulation) { return view_layout(simulation.internals(), world); });
  const auto body = [](const ViewBody& b) { return nb::make_tuple(b.name, b.fixed, b.holds_soil); };
  const auto skin = [](const ViewSkin& s) {
    return nb::make_tuple(s.body, s.livery, packed(s.vertices), packed(s.triangles));
  };
  const auto joint = [](const ViewJoint& j) {
    return nb::make_tuple(j.name, j.turns, j.has_motor, j.in_driveline, j.range, j.top_speed);
  };
  const auto driveline = [](const ViewDriveline& d) {
    return nb::make_tuple(d.name, d.forward_gears, d.reverse_gears);
  };
  return nb::make_tuple(layout.origin, layout.resolution, layout.depth, layout.extent,
                        tuples_of(layout.bodies, body), tuples_of(layout.skins, skin),
                        tuples_of(layout.joints, joint), tuples_of(layout.drivelines, driveline));
}

nb::tuple frame_tuple(SharedSimulation& shared, int world) {
  const ViewFrame frame = shared.use_briefly(
      [&](Simulation& simulation) { return view_frame(simulation.internals(), world); });
  return nb::make_tuple(packed(frame.positions), packed(frame.rotations), packed(frame.rods),
                        packed(frame.wedges), frame.disturbed);
}

}  // namespace

void bind_view(nb::module_& module) {
  module.def("view_layout", layout_tuple);
  module.def("view_frame", frame_tuple);
  module.def("view_heights", [](SharedSimulation& shared, int world, const std::vector<int>& xs,
                                const std::vector<int>& ys) {
    return packed(shared.use_briefly([&](Simulation& simulation) {
      return view_heights(simulation.internals(), world, xs, ys);
    }));
  });
  module.def("view_camera", [](SharedSimulation& shared, int world) {
    return shared.use_briefly(
        [&](Simulation& simulation) { return view_camera(simulation.internals(), world); });
  });
  module.def("episode_key", [](SharedSimulation& shared, int world) {
    return shared.use_briefly(
        [&](Simulation& simulation) { return episode_key(simulation.internals(), world); });
  });
  module.def("scene_fingerprint", [](SharedSimulation& shared) {
    return shared.use(
        [](Simulation& simulation) { return scene_fingerprint(simulation.internals()); });
  });
}

}  // namespace berm
