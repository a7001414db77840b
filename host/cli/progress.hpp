// Shows on standard error how far a run has come.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace berm {

/// Prints a line. A message that nobody is there to read is no reason to fail.
void tell(const std::string& line);

/// How much is `done`, from 0 to 1, as a bar that the next call draws over, or as a plain line.
void show_progress(double done, const std::string& detail, double seconds_left, bool as_bar);

/// A bar on a terminal; anywhere else, a line at each quarter.
class Progress {
 public:
  /// The speed and the time left count from the step and the simulated time at which it starts.
  explicit Progress(std::int64_t total_steps, std::int64_t first_step = 0, double first_time = 0);
  /// Clears the bar, so that the next message has a line of its own.
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void update(std::int64_t steps, double simulated_seconds, double stepping_seconds);

 private:
  using Clock = std::chrono::steady_clock;

  std::int64_t total_steps_;
  std::int64_t first_step_;
  double first_time_;
  bool on_terminal_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_drawn_;
};

}  // namespace berm
