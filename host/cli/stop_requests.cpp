#include "host/cli/stop_requests.hpp"

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>

namespace berm {
namespace {

constexpr std::array stop_signals{SIGINT, SIGTERM, SIGHUP};
/// Not two: `timeout` and wrapper scripts can deliver one request twice.
constexpr int insistent = 3;

std::atomic<int> requests{0};

void note_request(int /*signal*/) {
  if (++requests >= insistent) {
    std::_Exit(1);
  }
}

}  // namespace

void listen_for_stop_requests() {
  for (const int signal : stop_signals) {
    // Under nohup, a hang-up is meant to be ignored.
    if (std::signal(signal, note_request) == SIG_IGN && signal == SIGHUP) {
      std::signal(signal, SIG_IGN);
    }
  }
  // These would end the process where a failed write is enough.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
}

bool asked_to_stop() { return requests > 0; }

void ignore_stop_requests() {
  for (const int signal : stop_signals) {
    std::signal(signal, SIG_IGN);
  }
}

}  // namespace berm
