// An open file that is read and written at any offset.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>

namespace berm {

/// Throws std::system_error, naming the file.
class BinaryFile {
 public:
  enum class Mode : std::uint8_t { read, create };

  /// `name` is what errors call it: a draft goes by the name that it is meant for.
  BinaryFile(const std::filesystem::path& path, Mode mode, std::filesystem::path name);
  ~BinaryFile();
  BinaryFile(const BinaryFile&) = delete;
  BinaryFile& operator=(const BinaryFile&) = delete;

  [[nodiscard]] std::uint64_t size() const;
  /// Whether `path` leads to this file, and no other name does.
  [[nodiscard]] bool is_only_at(const std::filesystem::path& path) const;
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;

  void write(std::uint64_t offset, std::span<const std::byte> bytes) const;
  void resize(std::uint64_t bytes) const;
  /// Returns when the content is on the disk.
  void flush() const;

 private:
  [[noreturn]] void fail(const char* verb, int cause) const;

  std::filesystem::path name_;
  int descriptor_;
};

/// Makes a renaming in `folder` outlast a power cut, where the file system can.
void flush_folder(const std::filesystem::path& folder);

}  // namespace berm
