#include "host/io/atomic_file.hpp"

#include <random>
#include <string>

#include "host/io/binary_file.hpp"
#include "host/io/output_file.hpp"

namespace berm {

void write_atomically(const std::filesystem::path& path, std::string_view text) {
  namespace fs = std::filesystem;
  if (fs::exists(path) && !fs::is_regular_file(path)) {
    write_file(path, text);
    return;
  }
  // Replace what a link points to, not the link.
  const fs::path target = fs::weakly_canonical(fs::absolute(path));
  fs::create_directories(target.parent_path());
  fs::path draft = target;
  draft += ".partial-" + std::to_string(std::random_device()());
  try {
    write_file(draft, text);
    fs::rename(draft, target);
    flush_folder(target.parent_path());
  } catch (...) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw;
  }
}

}  // namespace berm
