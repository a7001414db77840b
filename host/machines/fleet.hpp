// Reads a scene's `[machine.NAME]` tables, and puts their machines into its model.
#pragma once

#include <filesystem>
#include <vector>

#include "host/io/scene/entry.hpp"
#include "host/io/scene_reader.hpp"
#include "host/machines/description.hpp"
#include "host/model/model.hpp"

namespace berm::machines {

inline constexpr std::size_t most_machines = 1024;

/// A machine that has been built and not yet placed.
struct Machine {
  const Entry* table = nullptr;  ///< The scene's `[machine.NAME]`.
  Model parts;                   ///< In the machine's own frame.
  Pose frame;                    ///< In the scene's coordinates.
  bool on_ground = false;        ///< The frame's height and tilt are still to be found.
};

/// `files` has one for each `[machine.NAME]`. Paths start from `folder`.
std::vector<Machine> read_machines(const Entry& scene, std::vector<MachineFile> files,
                                   const std::filesystem::path& folder, const Stepping& stepping);

/// Appends the parts to a model that has its terrain, in the scene's coordinates.
PlacedMachine place_machine(Machine machine, Model& model);

}  // namespace berm::machines
