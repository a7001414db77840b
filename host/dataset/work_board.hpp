// What the threads of one job share: the episodes still to run, and the news of those that ran.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "host/dataset/generate.hpp"

namespace berm {

/// Several threads may use it at once.
class WorkBoard {
 public:
  struct Run {
    std::int64_t first = 0;
    std::int64_t count = 0;
  };

  explicit WorkBoard(std::deque<Run> runs) : runs_(std::move(runs)) {}

  /// The next episodes; fewer than `count` at the end.
  std::vector<std::int64_t> take(std::size_t count) {
    const std::scoped_lock lock(mutex_);
    std::vector<std::int64_t> numbers;
    while (numbers.size() < count && !runs_.empty()) {
      numbers.push_back(runs_.front().first++);
      if (--runs_.front().count == 0) runs_.pop_front();
    }
    return numbers;
  }

  void give_back(std::int64_t episode) {
    const std::scoped_lock lock(mutex_);
    runs_.push_front({episode, 1});
  }

  void count_finished(double simulated_seconds, bool faulted) {
    const std::scoped_lock lock(mutex_);
    ++tally_.finished;
    tally_.faults += faulted ? 1 : 0;
    tally_.simulated_seconds += simulated_seconds;
  }

  void add_under_way(double episodes) {
    const std::scoped_lock lock(mutex_);
    tally_.under_way += episodes;
  }

  void note(std::string message) {
    const std::scoped_lock lock(mutex_);
    notes_.push_back(std::move(message));
  }

  std::vector<std::string> take_notes() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(notes_, {});
  }

  void report(GenerateTally& tally) {
    const std::scoped_lock lock(mutex_);
    tally.finished = tally_.finished;
    tally.under_way = tally_.under_way;
    tally.faults = tally_.faults;
    tally.simulated_seconds = tally_.simulated_seconds;
  }

  void stop() { stopped_ = true; }
  [[nodiscard]] bool stopped() const { return stopped_; }

 private:
  std::mutex mutex_;
  std::deque<Run> runs_;
  GenerateTally tally_;
  std::vector<std::string> notes_;
  std::atomic<bool> stopped_ = false;
};

}  // namespace berm
