// What the episodes of a scene must have in common to share a batch and a dataset.
#pragma once

#include <string>

#include "host/model/model.hpp"

namespace berm {

/// What is built differently in the two, such as `the shapes of "bucket"`. Empty if only their
/// values differ.
std::string first_unlikeness(const Model& a, const Model& b);

}  // namespace berm
