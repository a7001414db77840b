// Adds a scene's slope and roughness to its survey.
#pragma once

#include "host/io/scene/entry.hpp"
#include "host/model/model.hpp"

namespace berm {

/// After the site is read. `table` is `[terrain]`.
void add_relief(const Entry& table, Model& model);

}  // namespace berm
