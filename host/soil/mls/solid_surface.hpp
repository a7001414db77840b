// Measures the ground that the patches of meshfree solid make.
#pragma once

#include "host/soil/mls/solid_setup.hpp"

namespace berm {

/// A column has its first height, and as much more as the panels over it have risen.
class SolidSurface {
 public:
  /// The setup must outlive this.
  SolidSurface(const SolidSetup& setup, std::span<const Panel> panels);

  /// Widens `disturbed` to hold the columns that have changed.
  [[nodiscard]] ColumnRange disturbed(ColumnRange disturbed) const;
  /// Fills in the columns that the surrounding ground has as holes.
  void fill(SurfacePatch& patch) const;
  /// Adds the changed columns: undisturbed soil up to the survey, and loose soil over it.
  void add_to(SoilVolume& volume) const;

 private:
  const SolidSetup* setup_;
  std::vector<SurfacePatch> patches_;
};

}  // namespace berm
