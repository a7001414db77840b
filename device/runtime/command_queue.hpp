// The part that the cpu and checked queues share: calls become commands, and a graph is a list.
#pragma once

#include <array>
#include <cstddef>
#include <variant>
#include <vector>

#include "device/runtime/backend.hpp"

namespace berm {

struct CopyCommand {
  enum class Route { upload, download, within_device };

  Route route;
  void* to;
  std::size_t to_pitch;
  const void* from;
  std::size_t from_pitch;
  std::size_t bytes;
  std::size_t rows;

  void run() const;
};

struct ZeroCommand {
  void* device;
  std::size_t bytes;
};

struct LaunchCommand {
  alignas(64) std::array<std::byte, max_argument_bytes> arguments;
  std::size_t bytes;
  int id;
  int groups;
  Schedule schedule;
};

struct ProductCommand {
  ProductArrays arrays;

  void run(int first_row, int end_row) const;
};

using Command = std::variant<CopyCommand, ZeroCommand, LaunchCommand, ProductCommand>;

class CommandQueue : public Queue {
 public:
  void upload(void* device, const void* pinned, std::size_t bytes) final;
  void download(void* pinned, const void* device, std::size_t bytes) final;
  void copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                 std::size_t bytes, std::size_t rows) final;
  void zero(void* device, std::size_t bytes) final;
  Product make_product(const ProductArrays& arrays) final;
  void record(const std::function<void()>& work) override;
  void replay() final;

 protected:
  void launch_by_id(int id, const void* arguments, std::size_t bytes, int groups,
                    Schedule schedule) final;

  /// Takes the next command, which is never empty.
  virtual void submit(const Command& command, bool from_graph) = 0;
  [[nodiscard]] std::size_t graph_size() const { return graph_.size(); }

 private:
  void add(const Command& command);

  enum class GraphState { none, recording, ready };

  std::vector<Command> graph_;
  GraphState state_ = GraphState::none;
};

}  // namespace berm
