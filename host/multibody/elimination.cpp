#include "host/multibody/elimination.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <limits>
#include <numeric>

namespace berm::multibody {
namespace {

constexpr int word_bits = 64;
constexpr int eliminated = std::numeric_limits<int>::max();
constexpr int reserved_neighbours = 32;  // For each node; few machines fill in more.

using Set = std::span<std::uint64_t>;

int words_for(int members) { return (members + word_bits - 1) / word_bits; }
std::uint64_t bit(int member) { return std::uint64_t{1} << (member % word_bits); }
void insert(Set set, int member) { set[member / word_bits] |= bit(member); }
void erase(Set set, int member) { set[member / word_bits] &= ~bit(member); }

Set set_at(std::vector<std::uint64_t>& sets, int index, std::size_t words) {
  return Set(sets).subspan(index * words, words);
}

void unite(Set set, Set other) {
  for (std::size_t word = 0; word < set.size(); ++word) set[word] |= other[word];
}

int count(Set set) {
  int members = 0;
  // Most words are empty, and a portable build counts bits by a call.
  for (const std::uint64_t word : set) members += word != 0 ? std::popcount(word) : 0;
  return members;
}

}  // namespace

void PackedLists::reserve(int lists, int items) {
  starts_.reserve(lists + 1);
  items_.reserve(items);
}

void PackedLists::clear() {
  starts_.resize(1);
  items_.clear();
}

void PackedLists::end_sorted_list() {
  std::sort(items_.begin() + starts_.back(), items_.end());
  starts_.push_back(static_cast<int>(items_.size()));
}

void PackedLists::transpose(const PackedLists& other, int count) {
  starts_.assign(count + 1, 0);
  for (const int item : other.items_) ++starts_[item];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  items_.resize(other.items_.size());
  for (int list = count - 1; list >= 0; --list) {
    for (const int item : other[list]) items_[--starts_[item]] = list;
  }
}

Elimination::Elimination(const Capacity& capacity, Nodes nodes) : nodes_(nodes) {
  const int count = nodes == Nodes::blocks ? capacity.blocks : capacity.movers;
  const std::size_t words = words_for(count);
  structure_.reserve(capacity.blocks);
  terms_.reserve(capacity.terms);
  on_mover_.reserve(capacity.movers * words);
  adjacency_.reserve(count * words);
  degree_.reserve(count);
  order_.reserve(count);
  earlier_.reserve(count, count * reserved_neighbours);
  later_.reserve(count, count * reserved_neighbours);
}

void Elimination::update(const Problem& problem) {
  if (!take_structure(problem)) return;
  nodes_ == Nodes::blocks ? connect_blocks() : connect_movers();
  for (int node = 0; node < size(); ++node) {
    erase(neighbours(node), node);
    degree_[node] = count(neighbours(node));
  }
  eliminate();
  list_neighbours();
}

bool Elimination::take_structure(const Problem& problem) {
  bool changed = structure_.size() != problem.blocks.size() ||
                 terms_.size() != problem.terms.size() ||
                 (nodes_ == Nodes::movers && movers_ != std::ssize(problem.movers));
  movers_ = static_cast<int>(problem.movers.size());
  structure_.resize(problem.blocks.size());
  terms_.resize(problem.terms.size());
  const auto if_dynamic = [&](int mover) { return problem.movers[mover].dynamic() ? mover : -1; };
  const auto take = [&](std::array<int, 2>& kept, const std::array<int, 2>& now) {
    changed |= kept[0] != now[0] || kept[1] != now[1];
    kept = now;
  };
  for (int index = 0; index < std::ssize(structure_); ++index) {
    const Block& block = problem.blocks[index];
    take(structure_[index], {if_dynamic(block.movers[0]), if_dynamic(block.movers[1])});
    for (int at = block.first_term; at < block.first_term + block.term_count; ++at) {
      take(terms_[at], {index, if_dynamic(problem.terms[at].mover)});
    }
  }
  return changed;
}

Set Elimination::neighbours(int node) { return set_at(adjacency_, node, words_); }

void Elimination::clear_graph(int nodes) {
  words_ = words_for(nodes);
  adjacency_.clear();
  adjacency_.resize(static_cast<std::size_t>(nodes) * words_);
  degree_.resize(nodes);
  order_.resize(nodes);
}

void Elimination::connect_movers() {
  clear_graph(movers_);
  const auto join = [&](int a, int b) {
    if (a < 0 || b < 0) return;
    insert(neighbours(a), b);
    insert(neighbours(b), a);
  };
  for (const auto& [a, b] : structure_) join(a, b);
  for (auto term = terms_.begin(); term != terms_.end(); ++term) {
    const auto [block, mover] = *term;
    for (const int other : structure_[block]) join(mover, other);
    for (auto next = term + 1; next != terms_.end() && (*next)[0] == block; ++next) {
      join(mover, (*next)[1]);
    }
  }
}

void Elimination::connect_blocks() {
  const int blocks = static_cast<int>(structure_.size());
  clear_graph(blocks);
  on_mover_.clear();
  on_mover_.resize(static_cast<std::size_t>(movers_) * words_);
  for (const auto& [block, mover] : terms_) {
    if (mover >= 0) insert(set_at(on_mover_, mover, words_), block);
  }
  for (int index = 0; index < blocks; ++index) {
    for (const int mover : structure_[index]) {
      if (mover >= 0) insert(set_at(on_mover_, mover, words_), index);
    }
  }
  for (const auto& [block, mover] : terms_) {
    if (mover >= 0) unite(neighbours(block), set_at(on_mover_, mover, words_));
  }
  for (int index = 0; index < blocks; ++index) {
    for (const int mover : structure_[index]) {
      if (mover >= 0) unite(neighbours(index), set_at(on_mover_, mover, words_));
    }
  }
}

// Leaves each node with the neighbours that it had when its turn came.
void Elimination::eliminate() {
  for (int& chosen : order_) {
    chosen = static_cast<int>(std::min_element(degree_.begin(), degree_.end()) - degree_.begin());
    degree_[chosen] = eliminated;
    const Set clique = neighbours(chosen);
    for (int word = 0; word < words_; ++word) {
      for (std::uint64_t rest = clique[word]; rest != 0; rest &= rest - 1) {
        const int other = word * word_bits + std::countr_zero(rest);
        unite(neighbours(other), clique);
        erase(neighbours(other), other);
        erase(neighbours(other), chosen);
        degree_[other] = count(neighbours(other));
      }
    }
  }
}

void Elimination::list_neighbours() {
  std::vector<int>& ranks = degree_;
  for (int rank = 0; rank < size(); ++rank) ranks[order_[rank]] = rank;
  later_.clear();
  for (const int node : order_) {
    const Set set = neighbours(node);
    for (int word = 0; word < words_; ++word) {
      for (std::uint64_t rest = set[word]; rest != 0; rest &= rest - 1) {
        later_.add(ranks[word * word_bits + std::countr_zero(rest)]);
      }
    }
    later_.end_sorted_list();
  }
  earlier_.transpose(later_, size());
}

}  // namespace berm::multibody
