// Turns a queue's calls into commands, and records and replays them.
#include "device/runtime/command_queue.hpp"

#include <cstring>

#include "device/runtime/recording.hpp"

namespace berm {

void CopyCommand::run() const {
  for (std::size_t row = 0; row < rows; ++row) {
    std::memcpy(static_cast<std::byte*>(to) + row * to_pitch,
                static_cast<const std::byte*>(from) + row * from_pitch, bytes);
  }
}

void ProductCommand::run(int first_row, int end_row) const {
  const ProductArrays& a = arrays;
  for (int row = first_row; row < end_row; ++row) {
    for (std::ptrdiff_t vector = 0; vector < a.vectors; ++vector) {
      const float* x = a.x + vector * a.x_pitch;
      float sum = 0;
      for (int at = a.starts[row]; at < a.starts[row + 1]; ++at) {
        sum += a.values[at] * x[a.indices[at]];
      }
      a.y[vector * a.y_pitch + row] = sum;
    }
  }
}

Product CommandQueue::make_product(const ProductArrays& arrays) {
  return [this, arrays] {
    Recording::forbid("multiply");
    add(ProductCommand{arrays});
  };
}

void CommandQueue::upload(void* device, const void* pinned, std::size_t bytes) {
  if (bytes == 0) return;
  add(CopyCommand{CopyCommand::Route::upload, device, bytes, pinned, bytes, bytes, 1});
}

void CommandQueue::download(void* pinned, const void* device, std::size_t bytes) {
  if (bytes == 0) return;
  add(CopyCommand{CopyCommand::Route::download, pinned, bytes, device, bytes, bytes, 1});
}

void CommandQueue::copy_rows(void* to, std::size_t to_pitch, const void* from,
                             std::size_t from_pitch, std::size_t bytes, std::size_t rows) {
  if (bytes == 0 || rows == 0) return;
  add(CopyCommand{CopyCommand::Route::within_device, to, to_pitch, from, from_pitch, bytes, rows});
}

void CommandQueue::zero(void* device, std::size_t bytes) {
  if (bytes == 0) return;
  add(ZeroCommand{device, bytes});
}

void CommandQueue::launch_by_id(int id, const void* arguments, std::size_t bytes, int groups,
                                Schedule schedule) {
  if (groups <= 0) return;
  LaunchCommand command{{}, bytes, id, groups, schedule};
  std::memcpy(command.arguments.data(), arguments, bytes);
  add(command);
}

void CommandQueue::add(const Command& command) {
  if (state_ == GraphState::recording) {
    graph_.push_back(command);
  } else {
    submit(command, false);
  }
}

void CommandQueue::record(const std::function<void()>& work) {
  const Recording recording;
  graph_.clear();
  state_ = GraphState::recording;
  try {
    work();
    recording.check_nothing_was_freed();
  } catch (...) {
    state_ = GraphState::none;
    throw;
  }
  state_ = GraphState::ready;
}

void CommandQueue::replay() {
  Recording::forbid("replay");
  if (state_ != GraphState::ready) throw std::logic_error("there is no graph to replay");
  for (const Command& command : graph_) submit(command, true);
}

}  // namespace berm
