// A phase whose every index adds to one of a few counts.
#pragma once

#include "device/runtime/plain_operations.hpp"

namespace berm {

/// For a thread that has the data to itself.
struct PlainAtomics {
  template <AtomicInteger T>
  BERM_METHOD T fetch_add(T& x, std::type_identity_t<T> value) {
    return plain::fetch_add(x, value);
  }
  template <AtomicInteger T>
  BERM_METHOD T fetch_or(T& x, std::type_identity_t<T> value) {
    return plain::fetch_or(x, value);
  }
};

/// Calls `body(atomics, i)`. CPU threads would only queue for the counts, so one takes all the
/// indices, in order. A GPU shares them out as ever.
template <class Team, class Body>
BERM_STAGE void for_each_counting(Team& team, int n, Body body) {
  if constexpr (Team::lanes == 1) {
    team.for_each(
        n, [&team, body](int i) { body(team, i); }, unshared_grain);
  } else {
    team.for_each(
        n,
        [body](int i) {
          PlainAtomics atomics;
          body(atomics, i);
        },
        unshared_grain);
  }
}

}  // namespace berm
