#include "host/api/checkpoint.hpp"

#include <algorithm>

#include "berm/input_error.hpp"
#include "host/api/snapshot_content.hpp"
#include "host/io/atomic_file.hpp"

namespace berm {
namespace {

constexpr std::string_view snapshot_section = "snapshot";
constexpr std::string_view world_section = "world";

void transfer_saved_world(Archive& archive, SavedWorld& world) {
  archive(world.slot, world.episode.seed, world.episode.number);
  archive.records(world.episode.values);
  archive.records(world.state);
}

}  // namespace

void write_section(Bytes& bytes, std::string_view name, const SectionFields& fields) {
  Archive archive;
  fields(archive);
  add_section(bytes, name, archive.take());
}

void read_section(const CheckpointReader& reader, const CheckpointSection& section,
                  const SectionFields& fields) {
  const Bytes content = reader.content(section);
  try {
    Archive archive(content);
    fields(archive);
    archive.expect_end();
  } catch (const InputError&) {
    reader.refuse_as_damaged("its section \"" + section.name + "\" holds something else");
  }
}

void write_snapshot(Bytes& bytes, const Snapshot& snapshot) {
  const Snapshot::Content& content = snapshot.content();
  write_section(bytes, snapshot_section, [&](Archive& archive) {
    int version = content.version;
    std::uint64_t fingerprint = content.fingerprint;
    int worlds = snapshot.worlds();
    archive(version, fingerprint, worlds);
  });
  for (SavedWorld world : content.worlds) {
    write_section(bytes, world_section,
                  [&](Archive& archive) { transfer_saved_world(archive, world); });
  }
}

Snapshot read_snapshot(const CheckpointReader& reader) {
  const CheckpointSection* head = reader.last(snapshot_section);
  if (head == nullptr) reader.refuse_as_damaged("it holds no worlds");
  auto content = std::make_shared<Snapshot::Content>();
  int worlds = 0;
  read_section(reader, *head,
               [&](Archive& archive) { archive(content->version, content->fingerprint, worlds); });
  if (content->version > snapshot_version) {
    reader.refuse_as_later("state version", content->version, snapshot_version);
  }
  for (const CheckpointSection& section : reader.sections()) {
    if (section.offset < head->offset || section.name != world_section) continue;
    read_section(reader, section, [&](Archive& archive) {
      transfer_saved_world(archive, content->worlds.emplace_back());
    });
  }
  if (content->version < 1 || worlds < 1 || worlds != std::ssize(content->worlds)) {
    reader.refuse_as_damaged("worlds are missing");
  }
  return Snapshot(std::move(content));
}

std::vector<std::byte> Snapshot::to_bytes() const {
  Bytes bytes(checkpoint_header_bytes);
  write_snapshot(bytes, *this);
  CheckpointExtent extent;
  extent.add(std::span(bytes).subspan(checkpoint_header_bytes));
  std::ranges::copy(checkpoint_header(extent), bytes.begin());
  return bytes;
}

void Snapshot::save(const std::filesystem::path& file) const {
  const Bytes bytes = to_bytes();
  write_atomically(file, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

Snapshot Snapshot::load(const std::filesystem::path& file) {
  return read_snapshot(CheckpointReader(file));
}

Snapshot Snapshot::from_bytes(std::span<const std::byte> bytes) {
  return read_snapshot(CheckpointReader(bytes));
}

}  // namespace berm
