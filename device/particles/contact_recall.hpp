// Turns every particle's list into `new_contacts`.
#pragma once

#include "device/particles/old_contacts.hpp"
#include "device/runtime/kernel.hpp"

namespace berm {

#ifdef BERM_HAS_LANES_8
/// Does what `recall_contacts` does, for several particles. No branch on a list's length or on a
/// contact's kind could be predicted, so their contacts are laid end to end and taken in vectors.
class RecallRun {
 public:
  static constexpr int length = 32;

  /// Takes the particles from `first`, and stops short of `end` at one whose list, old or new, is
  /// longer than a vector. Returns where it stopped.
  BERM_METHOD int take_particles(const World& w, int first, int end) {
    const NeighbourList lists = neighbour_list(w, first);
    const int* list = &lists.entries[lists.first];
    const int* starts = &w.marks[first];
    const Particle* particle = &w.particles[first];
    const Span<int> old_starts = w.contact_starts;
    const Span<Contact> old = w.contacts;
    std::int64_t taken = 0;
    std::int64_t c = 0;
    for (Ints8 place{}; taken < end - first; ++taken, ++particle, place += 1) {
      const int count = starts[taken + 1] - starts[taken];
      const int old_first = old_starts[larger(particle->previous, 0)];
      const int old_end = old_starts[particle->previous + 1];
      if (count > lanes || !OldPartners::fit(old, old_first, old_end)) break;
      partners_[taken] = OldPartners(old, old_first, old_end);
      const Ints8 others = load_ints<Floats8>(list);
      store_ints(others_ + c, others);
      store_ints(places_ + c, place);
      store_ints(old_firsts_ + c, Ints8{} + old_first);
      store_ints(ranks_ + c,
                 Ints8{0, 1, 2, 3, 4, 5, 6, 7} - lowest_set_bit(sign_bits(others) | 1U << lanes));
      list += lists.room + neighbour_slack;
      c += count;
    }
    store_ints(others_ + c, Ints8{});
    store_ints(places_ + c, Ints8{});
    store_ints(old_firsts_ + c, Ints8{});
    store_ints(ranks_ + c, Ints8{});
    first_ = first;
    count_ = static_cast<int>(c);
    return first + static_cast<int>(taken);
  }

  BERM_METHOD void recall(const World& w) {
    const int count = count_;
    for (int c = 0; c < count; c += lanes)
      store_ints(found_ + c, keys_of(w, load_ints<Floats8>(others_ + c)));
    for (std::int64_t c = 0; c < count; c += lanes) {
      BERM_UNROLL
      for (int k = 0; k < lanes; ++k) {
        found_[c + k] = static_cast<int>(partners_[places_[c + k]].equal_to(found_[c + k]));
      }
    }
    const Span<NewContact> fresh{w.new_contacts.data + w.marks[first_], count};
    int missed = 0;
    for (int c = 0; c < count; c += lanes) {
      const unsigned pairs = write_contacts(w, c, fresh) & lanes_before<Floats8>(c, count);
      missed += write_set_lanes<Floats8>(pairs, c, missed_ + missed);
    }
    for (int k = 0; k < missed; ++k) {
      const int c = missed_[k];
      fresh[c] = turned_contact(w, first_ + places_[c], others_[c]);
    }
  }

 private:
  static constexpr int lanes = most_list_lanes;
  static constexpr int room = lanes * length + lanes;

  /// The partners that the last step's contacts would name.
  BERM_METHOD static Ints8 keys_of(const World& w, Ints8 others) {
    constexpr int stride = sizeof(Particle) / sizeof(int);
    const Ints8 previous = ints_at(&w.particles[0].previous, larger(others, Ints8{}) * stride);
    const Ints8 features = ints_at(w.boundary_features.data, larger(~others, Ints8{}));
    // As it stands, `none` would be taken for the first feature.
    return others < 0 ? ~features : previous & 0x7FFFFFFF;
  }

  /// Returns a bit for each pair that was not found.
  BERM_METHOD unsigned write_contacts(const World& w, int c, Span<NewContact> fresh) const {
    const Ints8 others = load_ints<Floats8>(others_ + c);
    const Ints8 hits = load_ints<Floats8>(found_ + c);
    const Ints8 which = (as_ints(to_float(hits)) >> 23) - 127;  // The exponent of its one bit.
    const Ints8 known = hits != 0 && Ints8{0, 1, 2, 3, 4, 5, 6, 7} < fresh.size - c;
    const Ints8 old = known ? load_ints<Floats8>(old_firsts_ + c) + which : Ints8{} + none;
    const Ints8 kept = ints_at(&w.contacts[0].colour, larger(old, Ints8{}) * 2);
    const Ints8 colours =
        others < 0 ? boundary_colour(load_ints<Floats8>(ranks_ + c)) : lasting_colour(kept);
    const Quad<Floats8> made{{as_floats(load_ints<Floats8>(places_ + c) + first_),
                              as_floats(others), as_floats(old + first_impulse)},
                             as_floats(colours)};
    if (c + lanes <= fresh.size) {
      store_quads(made, fresh, c);
    } else {
      NewContact last[lanes];
      store_quads(made, Span<NewContact>{last, lanes}, 0);
      for (int k = c; k < fresh.size; ++k) fresh[k] = last[k - c];
    }
    return sign_bits(old & ~others);
  }

  OldPartners partners_[length];
  // The rest have an entry for each contact.
  int others_[room];
  int places_[room];  ///< Of its particle in the run.
  int old_firsts_[room];
  int ranks_[room];  ///< Among its particle's boundaries.
  int found_[room];  ///< The key to look for, and then a bit for the old contact that has it.
  int missed_[room];
  int first_;
  int count_;
};
#endif

template <class Team>
BERM_STAGE void recall_all_contacts(Team& team, const World& w, int particles) {
#ifdef BERM_HAS_LANES_8
  if constexpr (Team::lanes > 1) {
    constexpr int length = RecallRun::length;
    const auto recall = [&w, particles](int index) {
      const int end = smaller((index + 1) * length, particles);
      for (int i = index * length; i < end; ++i) {
        RecallRun run;
        i = run.take_particles(w, i, end);
        run.recall(w);
        if (i < end) recall_contacts(w, i);
      }
    };
    return team.for_each((particles + length - 1) / length, recall, default_grain / length);
  }
#endif
  team.for_each(particles, [&](int i) { recall_contacts(w, i); });
}

}  // namespace berm
