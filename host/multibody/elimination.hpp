// The order in which a factorisation eliminates its nodes, and the fill that follows from it.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "host/multibody/problem.hpp"

namespace berm::multibody {

/// Lists of integers, packed end to end.
class PackedLists {
 public:
  void reserve(int lists, int items);
  void clear();
  void add(int item) { items_.push_back(item); }
  void end_sorted_list();
  /// Becomes the lists that say which of `other`'s hold each item. There are `count` of both.
  void transpose(const PackedLists& other, int count);
  [[nodiscard]] std::span<const int> operator[](int list) const {
    return {items_.data() + starts_[list], items_.data() + starts_[list + 1]};
  }

 private:
  std::vector<int> starts_{0};
  std::vector<int> items_;
};

/// Minimum degree on the graph whose nodes are blocks, joined where they share a dynamic mover; or
/// on that of the movers, joined where they share a block. Eigen's orderings allocate on every
/// call, and contacts change the graph in many steps. A node's place in the order is its rank.
class Elimination {
 public:
  enum class Nodes : std::uint8_t { blocks, movers };

  explicit Elimination(const Capacity& capacity, Nodes nodes = Nodes::blocks);

  /// Does no more than compare while the blocks join the same movers as before.
  void update(const Problem& problem);

  [[nodiscard]] int size() const { return static_cast<int>(order_.size()); }
  [[nodiscard]] int node(int rank) const { return order_[rank]; }
  /// The ranks, rising, that the factor couples to this one.
  [[nodiscard]] std::span<const int> earlier(int rank) const { return earlier_[rank]; }
  [[nodiscard]] std::span<const int> later(int rank) const { return later_[rank]; }

 private:
  bool take_structure(const Problem& problem);
  void connect_blocks();
  void connect_movers();
  void clear_graph(int nodes);
  void eliminate();
  void list_neighbours();
  [[nodiscard]] std::span<std::uint64_t> neighbours(int node);

  Nodes nodes_;
  int movers_ = 0;
  std::vector<std::array<int, 2>> structure_;  ///< Each block's dynamic movers; else −1.
  std::vector<std::array<int, 2>> terms_;      ///< Each term's block, and its mover likewise.
  int words_ = 0;                              ///< In a set of nodes.
  std::vector<std::uint64_t> on_mover_;        ///< A set of blocks for each mover.
  std::vector<std::uint64_t> adjacency_;       ///< A set of nodes for each node.
  std::vector<int> degree_;
  std::vector<int> order_;
  PackedLists earlier_;
  PackedLists later_;
};

}  // namespace berm::multibody
