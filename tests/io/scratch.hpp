// A folder of a test's own, and other help for tests that use files.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>

#include "berm/input_error.hpp"

namespace berm {

/// Its name has a space and an accent, as users' folders do.
class Scratch {
 public:
  Scratch() {
    std::string pattern = std::filesystem::temp_directory_path() / "berm tést XXXXXX";
    path_ = mkdtemp(pattern.data());
  }
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] std::filesystem::path operator/(const std::string& name) const {
    return path_ / name;
  }

  void write(const std::string& name, const std::string& text) const {
    std::ofstream(path_ / name, std::ios::binary) << text;
  }

  [[nodiscard]] std::string read(const std::string& name) const {
    std::ostringstream text;
    text << std::ifstream(path_ / name, std::ios::binary).rdbuf();
    return text.str();
  }

  [[nodiscard]] std::set<std::string> list(const std::string& folder = "") const {
    std::set<std::string> names;
    for (const auto& item : std::filesystem::directory_iterator(path_ / folder)) {
      names.insert(item.path().filename());
    }
    return names;
  }

 private:
  std::filesystem::path path_;
};

/// The message of the InputError that `action` throws.
template <class Action>
std::string refusal_of(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "nothing was refused";
}

/// Real input files that are kept outside the repository, and may be missing.
inline std::filesystem::path outside_file(const std::string& name) {
  return std::filesystem::path(BERM_SOURCE_DIR) / "../shared" / name;
}

}  // namespace berm
