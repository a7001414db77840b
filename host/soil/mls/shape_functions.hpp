// The moving least squares weights of a lattice, which are computed once.
#pragma once

#include "host/soil/mls/lattice.hpp"

namespace berm {

/// Particle i's pairs run from `starts[i]` to `starts[i + 1]`, by rising neighbour.
struct ShapeFunctions {
  std::vector<int> starts;
  std::vector<int> neighbours;
  std::vector<Eigen::Vector4d> weights;  ///< As in `ShapeWeights`.
};

/// The gradients of a quadratic fit, with the least change that lets a uniform stress pull on the
/// surface alone, as its areas say. They stay exact for linear fields, so the solid passes the
/// patch test.
ShapeFunctions balanced_shape_functions(const Lattice& lattice);

}  // namespace berm
