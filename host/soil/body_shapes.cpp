#include "host/soil/body_shapes.hpp"

#include <algorithm>

#include "host/model/mesh.hpp"
#include "host/soil/conversions.hpp"

namespace berm {
namespace {

Livery livery_of(const Model& model, int index) {
  const Body& body = model.bodies[index];
  if (body.tool) return Livery::tool;
  const bool jointed = std::ranges::any_of(model.joints, [&](const Joint& joint) {
    return joint.parent == index || joint.child == index;
  });
  return is_dynamic(body) && !jointed && !body.bed ? Livery::rock : Livery::machine;
}

}  // namespace

Span<const float> MeshFields::of(const std::shared_ptr<const Mesh>& mesh) {
  if (!mesh) return {};
  const std::scoped_lock lock(mutex_);
  auto found = fields_.find(mesh);
  if (found == fields_.end()) {
    std::erase_if(fields_, [](const auto& entry) { return entry.first.use_count() == 1; });
    found = fields_.emplace(mesh, DeviceArray<float>::sharing(backend_, mesh->field.values)).first;
  }
  return found->second.span();
}

BodyShapes::BodyShapes(const Model& model, MeshFields& fields) : model_(&model) {
  for (int index = 0; index < std::ssize(model.bodies); ++index) {
    const Livery livery = livery_of(model, index);
    for (const Shape& shape : model.bodies[index].shapes) {
      constants_.push_back({shape.sinks ? Livery::running_gear : livery, fields.of(shape.mesh)});
    }
  }
}

void BodyShapes::pose(const Multibody& machines, MovingShape* shapes) const {
  auto constants = constants_.begin();
  for (int index = 0; index < std::ssize(model_->bodies); ++index) {
    const Body& body = model_->bodies[index];
    for (const Shape& shape : body.shapes) {
      *shapes = moving_shape(body, index, shape, machines.body(index));
      shapes->livery = constants->livery;
      shapes->field.values = constants->field;
      ++shapes;
      ++constants;
    }
  }
}

}  // namespace berm
