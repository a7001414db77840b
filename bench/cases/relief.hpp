// Measures the resting surface that a run leaves, in scene coordinates.
#pragma once

#include "host/simulation/batch.hpp"

namespace berm::bench {

struct Relief {
  Survey rise;  ///< Of the surface since the start, m, over the whole map.

  /// Bilinear between column centres.
  [[nodiscard]] double at(double x, double y) const;
  [[nodiscard]] double cut_volume() const;   ///< m³
  [[nodiscard]] double fill_volume() const;  ///< m³
  [[nodiscard]] double peak() const;
  /// The slope, in radians, of the line fitted to the flank of a heap centred on the scene's
  /// origin, between 20 % and 80 % of its height. NaN where there is no flank to fit.
  [[nodiscard]] double flank_angle(double bearing) const;
};

/// Reads every column of world 0, so the map should be small.
Relief relief_of(const Batch& simulation);

}  // namespace berm::bench
