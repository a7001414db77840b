#include "host/soil/measured_tools.hpp"

#include <algorithm>

namespace berm {
namespace {

/// A scene that makes more than this draws its tools' sizes at random, and none will come again.
constexpr std::size_t most_known_tools = 256;

bool same_shape(const Shape& a, const Shape& b) {
  return a.type == b.type && a.mesh == b.mesh && a.half_size == b.half_size &&
         a.pose.position == b.pose.position && a.pose.rotation.coeffs() == b.pose.rotation.coeffs();
}

bool same_edges(const Tool& a, const Tool& b) {
  return a.cutting_edge.from == b.cutting_edge.from && a.cutting_edge.to == b.cutting_edge.to &&
         a.top_edge.from == b.top_edge.from && a.top_edge.to == b.top_edge.to &&
         a.plate_normal == b.plate_normal;
}

}  // namespace

ToolGeometry MeasuredTools::of(const Model& model, int body) {
  const Body& owner = model.bodies[body];
  const Tool& tool = owner.tool.value();
  std::unique_lock lock(mutex_);
  for (const Measured& known : known_) {
    if (known.geometry.body == body && same_edges(known.tool, tool) &&
        std::ranges::equal(known.shapes, owner.shapes, same_shape)) {
      return known.geometry;
    }
  }
  lock.unlock();
  ToolGeometry geometry = measure_tool(model, body);
  lock.lock();
  if (known_.size() < most_known_tools) known_.push_back({owner.shapes, tool, geometry});
  return geometry;
}

}  // namespace berm
