// The readings that every scene has. They are made on the host, without touching the device.
#pragma once

#include <vector>

#include "host/api/episode_batch.hpp"

namespace berm {

std::vector<Channel> signal_channels(const SceneSource& source);
int signal_count();

/// Writes one world's values. Different worlds may be read at once, and from a step's observer.
void read_signal(int signal, const EpisodeBatch& worlds, int world, void* values);

}  // namespace berm
