// A truck's bed: the soil in it and heaped on it moves with it, and never becomes ground.
#pragma once

#include "host/soil/aggregate.hpp"

namespace berm {

class BedCoupling {
 public:
  /// The model must outlive this.
  BedCoupling(const Model& model, int body) : model_(&model), body_(body) {}

  void add_resistance(Multibody& machines) const;
  void follow_motion(const Pose& pose, ActiveZone& zone);
  void read_report(const ZoneReport& report);

  [[nodiscard]] int body() const { return body_; }
  [[nodiscard]] double payload() const { return load_.mass; }
  void transfer(Archive& archive);

 private:
  const Model* model_;
  int body_;
  Vector3 origin_ = Vector3::Zero();
  Aggregate load_;
};

}  // namespace berm
