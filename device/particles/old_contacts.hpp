// Finds which of this step's contacts the last step had, so that they keep impulse and colour.
// Particles go by their indices of then.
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

/// The contact that `owner` had with `partner`, or `none`. The owner may be `none` too.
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
BERM_INLINE int lasting_colour(const Contact& old) {
  return old.colour < first_boundary_colour - 1 ? old.colour : none;
}

/// Of a pair that a did not own. It may have been b's.
BERM_INLINE NewContact turned_contact(const World& w, int a, int b) {
  const int old_a = w.particles[a].previous;
  const int old = old_a == none ? none : old_contact(w, w.particles[b].previous, old_a);
  if (old == none) return {a, b, no_impulse, none};
  return {a, b, -(first_impulse + old), lasting_colour(w.contacts[old])};
}

BERM_INLINE NewContact pair_contact(const World& w, int a, int b) {
  const int old_b = w.particles[b].previous;
  const int old = old_b == none ? none : old_contact(w, w.particles[a].previous, old_b);
  if (old == none) return turned_contact(w, a, b);
  return {a, b, first_impulse + old, lasting_colour(w.contacts[old])};
}

/// A particle's boundary contacts take a colour each, after all pairs. Solved last in every sweep,
/// they hold even where the sweeps have not converged, and so thin steel does not leak.
BERM_INLINE NewContact boundary_contact(int a, int point, int old, int rank) {
  static_assert(first_impulse + none == no_impulse);
  return {a, ~point, first_impulse + old, smaller(first_boundary_colour + rank, colour_count - 1)};
}

/// Turns a particle's list into its `new_contacts`, which start where `marks` says.
BERM_FN void recall_contacts(const World& w, int i) {
  int entry = neighbour_list(w, i).first;
  int rank = 0;
  for (int c = w.marks[i], end = w.marks[i + 1]; c < end; ++c) {
    const int other = w.neighbours[entry++];
    if (other >= 0) {
      w.new_contacts[c] = pair_contact(w, i, other);
      continue;
    }
    const int old = old_contact(w, w.particles[i].previous, ~w.boundary_features[~other]);
    w.new_contacts[c] = boundary_contact(i, ~other, old, rank++);
  }
}

#ifdef BERM_HAS_LANES_8
/// The same for several particles. No branch on a list's length or on a contact's kind could be
/// predicted, so their contacts are first gathered by kind.
class RecallRun {
 public:
  static constexpr int length = 32;

  BERM_METHOD RecallRun(const World& w, int first, int end) : first_(first) {
    const NeighbourList lists = neighbour_list(w, 0);
    const Span<int> starts = w.marks;
    const Span<int> old_starts = w.contact_starts;
    const Span<Contact> old = w.contacts;
    const Span<Particle> particles = w.particles;
    constexpr std::uint64_t each_byte = 0x0101010101010101;
    std::uint64_t codes = 0x0706050403020100;
    int pairs = 0;
    int boundaries = 0;
    for (int i = first; i < end; ++i, codes += lanes * each_byte) {
      const int count = starts[i + 1] - starts[i];
      const int previous = particles[i].previous;
      const int old_first = old_starts[larger(previous, 0)];
      const int old_end = old_starts[previous + 1];
      if (count > lanes || !OldPartners::fit(old, old_first, old_end)) {
        recall_contacts(w, i);
        continue;
      }
      Ints8 others;
      memcpy(&others, &lists.entries[i * (lists.room + neighbour_slack)], sizeof(others));
      const int own_pairs = __builtin_popcount(low_bits(~lane_bits(others), count));
      const int place = i - first;
      memcpy(others_ + lanes * place, &others, sizeof(others));
      partners_[place] = OldPartners(old, old_first, old_end);
      old_firsts_[place] = old_first;
      firsts_[place] = starts[i] - lanes * place;
      first_boundaries_[place] = lanes * place + own_pairs;
      const std::uint64_t boundary_codes = codes + own_pairs * each_byte;
      memcpy(pairs_ + pairs, &codes, lanes);
      memcpy(boundaries_ + boundaries, &boundary_codes, lanes);
      pairs += own_pairs;
      boundaries += count - own_pairs;
    }
    pair_count_ = pairs;
    boundary_count_ = boundaries;
  }

  BERM_METHOD void recall_pairs(const World& w) {
    const Span<Contact> contacts = w.contacts;
    const Span<Particle> particles = w.particles;
    const Span<NewContact> fresh = w.new_contacts;
    const int first = first_;
    int missed = 0;
    for (int k = 0, count = pair_count_; k < count; ++k) {
      const unsigned code = pairs_[k];
      const unsigned place = code / lanes;
      const int b = others_[code];
      // As it stands, `none` would be taken for a boundary's first feature.
      const unsigned hits = partners_[place].equal_to(particles[b].previous & 0x7FFFFFFF);
      const int old = old_firsts_[place] + lowest_set_bit(hits | 1U << (lanes - 1));
      put(fresh[firsts_[place] + static_cast<int>(code)],
          {first + static_cast<int>(place), b, first_impulse + old, lasting_colour(contacts[old])});
      missed_[missed] = static_cast<std::uint8_t>(code);
      missed += hits == 0 ? 1 : 0;
    }
    for (int k = 0; k < missed; ++k) {
      const int code = missed_[k];
      put(fresh[firsts_[code / lanes] + code], turned_contact(w, first + code / lanes, others_[code]));
    }
  }

  BERM_METHOD void recall_boundaries(const World& w) const {
    const Span<int> features = w.boundary_features;
    const Span<NewContact> fresh = w.new_contacts;
    for (int k = 0, count = boundary_count_; k < count; ++k) {
      const int code = boundaries_[k];
      const int place = quotient<lanes>(code);
      const int point = ~others_[code];
      const unsigned hits = partners_[place].equal_to(~features[point]);
      const int old = (old_firsts_[place] + lowest_set_bit(hits | 1U << lanes)) | -int{hits == 0};
      put(fresh[firsts_[place] + code],
          boundary_contact(first_ + place, point, old, code - first_boundaries_[place]));
    }
  }

 private:
  static constexpr int lanes = most_list_lanes;

  BERM_METHOD static void put(NewContact& to, NewContact from) { to = from; }

  // A contact's code is eight times its particle's place in the run, plus its own in the list.
  OldPartners partners_[length];
  int others_[lanes * length];
  int old_firsts_[length];
  int firsts_[length];  ///< Add a code for the contact's place in `new_contacts`.
  int first_boundaries_[length];
  std::uint8_t pairs_[lanes * length + lanes];
  std::uint8_t boundaries_[lanes * length + lanes];
  std::uint8_t missed_[lanes * length];
  int pair_count_;
  int boundary_count_;
  int first_;
};
#endif

template <class Team>
BERM_STAGE void recall_all_contacts(Team& team, const World& w, int particles) {
#ifdef BERM_HAS_LANES_8
  if constexpr (Team::lanes > 1) {
    constexpr int length = RecallRun::length;
    const auto recall = [&w, particles](int index) {
      RecallRun run(w, index * length, smaller((index + 1) * length, particles));
      run.recall_pairs(w);
      run.recall_boundaries(w);
    };
    return team.for_each((particles + length - 1) / length, recall, default_grain / length);
  }
#endif
  team.for_each(particles, [&](int i) { recall_contacts(w, i); });
}

}  // namespace berm
