// The impulses of the last solve's rigid contacts, from which an inexact solve starts.
#pragma once

#include <array>
#include <vector>

#include "host/multibody/problem.hpp"

namespace berm {
class Archive;
}

namespace berm::multibody {

/// The rigid contacts are a problem's first `contacts` blocks.
class ContactHistory {
 public:
  struct Entry {
    std::array<int, 2> movers{};
    int block = 0;
    Vector6 normal;   ///< The Jacobian of the normal's row, for the first mover.
    Vector3 impulse;  ///< On the first mover.
  };

  void reserve(int contacts) { entries_.reserve(contacts); }
  std::vector<Entry>& entries() { return entries_; }

  void record(const Problem& problem, int contacts);

  /// Gives each recorded impulse to the most alike contact between the same movers, so that their
  /// sum is kept as points come and go. It sets the rows' impulses, and no velocity.
  void recall(Problem& problem, int contacts) const;

 private:
  std::vector<Entry> entries_;  ///< Sorted by `movers`, then by `block`.
};

}  // namespace berm::multibody
