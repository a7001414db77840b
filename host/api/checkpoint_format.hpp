// The container that a checkpoint is: a header, and then named, compressed sections.
// docs/checkpoints.md gives the layout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/io/binary_file.hpp"

namespace berm {

using Bytes = std::vector<std::byte>;

inline constexpr std::uint32_t checkpoint_format = 1;
inline constexpr std::size_t checkpoint_header_bytes = 32;

/// The length and checksum of what a checkpoint holds so far.
struct CheckpointExtent {
  std::uint64_t length = checkpoint_header_bytes;
  std::uint32_t checksum = 0;

  void add(std::span<const std::byte> bytes);
};

/// While a file is `growing`, what lies past its extent is not yet part of it.
Bytes checkpoint_header(const CheckpointExtent& extent, bool growing = false);

/// Adds a section to `bytes`. Its name has at most eight letters.
void add_section(Bytes& bytes, std::string_view name, std::span<const std::byte> content);

struct CheckpointSection {
  std::string name;
  std::uint64_t offset = 0;  ///< Of its compressed content.
  std::uint64_t stored_bytes = 0;
  std::uint64_t content_bytes = 0;
};

/// Checks the whole checkpoint before it gives out any of it. Throws InputError, naming the file.
class CheckpointReader {
 public:
  explicit CheckpointReader(const std::filesystem::path& file);
  /// The bytes must outlive the reader.
  explicit CheckpointReader(std::span<const std::byte> bytes);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// In the order of the file.
  [[nodiscard]] const std::vector<CheckpointSection>& sections() const { return sections_; }
  /// Null if there is none of that name.
  [[nodiscard]] const CheckpointSection* last(std::string_view name) const;
  [[nodiscard]] Bytes content(const CheckpointSection& section) const;
  /// As `add_section` made it.
  [[nodiscard]] Bytes packed(const CheckpointSection& section) const;

  [[noreturn]] void refuse_as_damaged(std::string_view sign) const;
  [[noreturn]] void refuse_as_later(std::string_view part, std::int64_t found, int known) const;

 private:
  [[nodiscard]] std::uint64_t size() const;
  [[nodiscard]] Bytes read(std::uint64_t offset, std::uint64_t count) const;
  [[nodiscard]] CheckpointExtent read_header() const;
  void check_and_list();

  std::string name_;
  std::optional<BinaryFile> file_;
  std::span<const std::byte> bytes_;
  std::vector<CheckpointSection> sections_;
};

}  // namespace berm
