// A file that is written under a hidden name, in a folder that other machines may be writing to.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace berm {

/// It is locked while it lives, and removed unless it is published. Throws std::system_error,
/// naming the target.
class Draft {
 public:
  explicit Draft(std::filesystem::path target);
  ~Draft();
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  void write(std::string_view bytes);
  /// Flushes it to the disk, and puts it in the target's place. False if it is gone, as another job
  /// may take it for abandoned where locks do not reach between machines.
  [[nodiscard]] bool publish();
  /// The same, but false also if there is a target already.
  [[nodiscard]] bool publish_if_first();

 private:
  void flush() const;
  [[noreturn]] void fail() const;

  std::filesystem::path target_;
  std::filesystem::path path_;
  int descriptor_ = -1;
};

/// The name that a draft of this name would be published under; empty if it is no draft's.
std::string target_of_draft(const std::string& name);
/// Unless a living process holds it.
void remove_abandoned_draft(const std::filesystem::path& draft);

}  // namespace berm
