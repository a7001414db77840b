// Notes Ctrl-C and its kin, so that a run can save its work and tidy up after itself.
#pragma once

namespace berm {

/// From here on, one signal asks the run to stop, and three end the process at once.
void listen_for_stop_requests();

[[nodiscard]] bool asked_to_stop();

/// For the moment in which results are swapped, which must not be cut short.
void ignore_stop_requests();

}  // namespace berm
