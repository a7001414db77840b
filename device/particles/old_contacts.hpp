// Finds which of this step's contacts the last step had, so that they keep impulse and colour.
#pragma once

#include "device/particles/neighbour_list.hpp"

namespace berm {

#ifdef BERM_HAS_LANES_8
/// The partners of up to eight of the last step's contacts.
class OldPartners {
 public:
  BERM_METHOD static bool fit(Span<Contact> contacts, int first, int end) {
    return end - first <= most_list_lanes && first + most_list_lanes <= contacts.size;
  }

  OldPartners() = default;
  BERM_METHOD OldPartners(Span<Contact> contacts, int first, int end)
      : partners_(even_ints(&contacts[first].partner, end - first, no_partner)) {
    static_assert(sizeof(Contact) == 2 * sizeof(int));
  }

  [[nodiscard]] BERM_METHOD unsigned equal_to(int partner) const {
    return lanes_equal(partners_, partner);
  }

 private:
  static constexpr int no_partner = 1 << 30;
  __m256i partners_;
};
#endif

/// The contact that `owner` had with `partner`, or `none`. Both go by their indices of then, and
/// the owner may be `none` too.
BERM_INLINE int old_contact(const World& w, int owner, int partner) {
  const int first = w.contact_starts[larger(owner, 0)];
  const int end = w.contact_starts[owner + 1];
#ifdef BERM_HAS_LANES_8
  if (OldPartners::fit(w.contacts, first, end)) {
    const unsigned hits = OldPartners(w.contacts, first, end).equal_to(partner);
    return hits == 0 ? none : first + lowest_set_bit(hits);
  }
#endif
  int found = none;
  for (int c = first; c < end; ++c) found = w.contacts[c].partner == partner ? c : found;
  return found;
}

/// What a pair keeps of its colour.
template <class Ints>
BERM_INLINE Ints lasting_colour(Ints old) {
  return old < first_boundary_colour - 1 ? old : Ints{} + none;
}

/// Of a pair that a did not own. It may have been b's.
BERM_INLINE NewContact turned_contact(const World& w, int a, int b) {
  const int old_a = w.particles[a].previous;
  const int old = old_a == none ? none : old_contact(w, w.particles[b].previous, old_a);
  if (old == none) return {a, b, no_impulse, none};
  return {a, b, -(first_impulse + old), lasting_colour(w.contacts[old].colour)};
}

BERM_INLINE NewContact pair_contact(const World& w, int a, int b) {
  const int old_b = w.particles[b].previous;
  const int old = old_b == none ? none : old_contact(w, w.particles[a].previous, old_b);
  if (old == none) return turned_contact(w, a, b);
  return {a, b, first_impulse + old, lasting_colour(w.contacts[old].colour)};
}

/// A particle's boundary contacts take a colour each, after all pairs. Solved last in every sweep,
/// they hold even where the sweeps have not converged, and so thin steel does not leak.
template <class Ints>
BERM_INLINE Ints boundary_colour(Ints rank) {
  return smaller(rank + first_boundary_colour, Ints{} + (colour_count - 1));
}

/// Turns a particle's list into its `new_contacts`, which start where `marks` says.
BERM_FN void recall_contacts(const World& w, int i) {
  int entry = neighbour_list(w, i).first;
  static_assert(first_impulse + none == no_impulse);
  int rank = 0;
  for (int c = w.marks[i], end = w.marks[i + 1]; c < end; ++c) {
    const int other = w.neighbours[entry++];
    if (other >= 0) {
      w.new_contacts[c] = pair_contact(w, i, other);
      continue;
    }
    const int old = old_contact(w, w.particles[i].previous, ~w.boundary_features[~other]);
    w.new_contacts[c] = {i, other, first_impulse + old, boundary_colour(rank++)};
  }
}

}  // namespace berm
