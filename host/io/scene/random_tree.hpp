// Trees of entries in which some values are left to chance.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "host/io/scene/distribution.hpp"
#include "host/io/scene/entry.hpp"

namespace berm {

/// Whether it is a distribution, or a use of a named variable.
bool is_random(const Entry& entry);
/// Whether it is, or holds, one of those.
bool holds_random(const Entry& entry);

/// One number that is drawn.
struct Draw {
  std::string name;
  Entry site;  ///< Where it was written, without children.
  Distribution distribution;
  std::string written;                 ///< The distribution, as a scene would write it.
  std::vector<std::string> choices{};  ///< The same for each alternative.
  std::vector<std::string> paths{};    ///< Of the entries that take its value, and so its unit.
  /// The choices that it lies within, from the outermost: each one's draw, and the index taken.
  std::vector<std::pair<int, int>> within{};
};

struct RandomTree {
  enum class Kind : std::uint8_t { plain, nest, number, choice, named };

  Kind kind = Kind::plain;
  Entry entry;  ///< Only a plain one keeps its children here.
  int draw = 0;
  /// The members or items of a nest, the alternatives of a choice, or a named variable with its
  /// scale and offset.
  std::vector<RandomTree> children{};
};

/// The variables of a `[random]` table.
using NamedTrees = std::vector<RandomTree>;

/// Appends the document's draws to `draws`, with `prefix` before their names, and its `[random]`
/// table to `named`, whose earlier variables it may use too. The tree is left without that table.
RandomTree read_random_tree(const Entry& document, const std::string& prefix, NamedTrees& named,
                            std::vector<Draw>& draws);

/// The ordinary tree for a value of each draw.
Entry fill(const RandomTree& tree, std::span<const double> values);

}  // namespace berm
