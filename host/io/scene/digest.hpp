// Hashes of what scenes and their files say. Draws and stored fingerprints rest on them, so they
// must never change.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string_view>

#include "host/io/scene/entry.hpp"

namespace berm {

/// It tells accidents apart, and is no defence against forgery.
class Digest {
 public:
  Digest& word(std::uint64_t word);
  Digest& number(double number);
  Digest& bytes(const void* data, std::size_t count);
  Digest& text(std::string_view text) { return bytes(text.data(), text.size()); }
  /// Blind to the layout, to the order of keys where it means nothing, and to the paths of files.
  Digest& tree(const Entry& entry);
  /// Blind to carriage returns.
  Digest& file(const std::filesystem::path& path);

  [[nodiscard]] std::uint64_t value() const { return hash_; }

 private:
  void add_entry(const Entry& entry, std::string_view key);

  std::uint64_t hash_ = 0;
};

}  // namespace berm
