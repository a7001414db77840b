// A snapshot as sections of a checkpoint, and back.
#pragma once

#include <functional>

#include "berm/snapshot.hpp"
#include "host/api/checkpoint_format.hpp"

namespace berm {

class Archive;

/// Lists what a section holds, for writing and for reading alike.
using SectionFields = std::function<void(Archive&)>;

void write_section(Bytes& bytes, std::string_view name, const SectionFields& fields);
/// Refuses the checkpoint unless the fields take up the section exactly.
void read_section(const CheckpointReader& reader, const CheckpointSection& section,
                  const SectionFields& fields);

void write_snapshot(Bytes& bytes, const Snapshot& snapshot);
/// The last that the checkpoint holds.
Snapshot read_snapshot(const CheckpointReader& reader);

}  // namespace berm
