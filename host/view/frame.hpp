// What a viewer draws of one world at one time. Positions are local to the model's origin.
#pragma once

#include <array>
#include <span>
#include <vector>

namespace berm {

class EpisodeBatch;

struct ViewFrame {
  std::vector<float> positions;  ///< Of each body's frame: x, y, z.
  std::vector<float> rotations;  ///< w, x, y, z
  /// The cylinders' rods and barrels: both ends, the radius and the livery.
  std::vector<float> rods;
  /// For each slice of failing soil, a triangle at each of its sides: the cutting edge, the end of
  /// the failure plane, and the point of the separation plate that is level with that.
  std::vector<float> wedges;
  std::array<int, 4> disturbed{};  ///< Columns: x0, y0, x1, y1.
};

ViewFrame view_frame(const EpisodeBatch& worlds, int world);

/// The starting surface and then the present one, at each of `ys` by each of `xs`. Both lists are
/// of columns, in rising order. NaN: no ground.
std::vector<float> view_heights(const EpisodeBatch& worlds, int world, std::span<const int> xs,
                                std::span<const int> ys);

/// An eye and its target, which show the work.
std::array<std::array<double, 3>, 2> view_camera(const EpisodeBatch& worlds, int world);

}  // namespace berm
