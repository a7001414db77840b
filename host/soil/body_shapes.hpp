// Every body's shapes as the device sees them.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "device/device_array.hpp"
#include "host/multibody/multibody.hpp"
#include "kernels/shapes/moving_shape.hpp"

namespace berm {

/// The meshes' distance fields on the device: one for each, however many shapes and worlds use it.
class MeshFields {
 public:
  explicit MeshFields(Backend& backend) : backend_(backend) {}

  /// Good while a model holds the mesh. Several threads may ask at once, between steps.
  Span<const float> of(const std::shared_ptr<const Mesh>& mesh);

 private:
  Backend& backend_;
  std::mutex mutex_;
  std::map<std::shared_ptr<const Mesh>, DeviceArray<float>> fields_;
};

/// One for all the worlds of a model.
class BodyShapes {
 public:
  /// The model must outlive this.
  BodyShapes(const Model& model, MeshFields& fields);

  [[nodiscard]] int count() const { return static_cast<int>(constants_.size()); }

  /// Writes `count()` shapes, body by body, where the machines are now. Only kernels may ask
  /// them for distances.
  void pose(const Multibody& machines, MovingShape* shapes) const;

 private:
  /// What a shape has on the device that its body does not tell.
  struct Constants {
    Livery livery;
    Span<const float> field;
  };

  const Model* model_;
  std::vector<Constants> constants_;
};

}  // namespace berm
