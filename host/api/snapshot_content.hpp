// What a snapshot holds.
#pragma once

#include <cstdint>
#include <vector>

#include "berm/snapshot.hpp"
#include "host/episodes/scene_source.hpp"
#include "host/model/archive.hpp"

namespace berm {

struct SavedWorld {
  int slot = 0;     ///< Where it was.
  Episode episode;  ///< Without its model.
  std::vector<std::byte> state;
};

struct Snapshot::Content {
  int version = snapshot_version;  ///< Of the states.
  std::uint64_t fingerprint = 0;   ///< Of the scene.
  std::vector<SavedWorld> worlds;
};

}  // namespace berm
