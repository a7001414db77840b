// Holds a run's files aside until all are complete, and then swaps them for the earlier result.
#pragma once

#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace berm {

/// Lists the result's other files. It leaves first and arrives last, so a folder that has it holds
/// one whole result even if the machine stopped in between.
inline constexpr const char* summary_name = "summary.json";

class ResultFolder {
 public:
  /// Makes `folder` if it is missing. Throws InputError if it cannot be written to.
  explicit ResultFolder(std::filesystem::path folder);
  /// Discards what was not published.
  ~ResultFolder();
  ResultFolder(const ResultFolder&) = delete;
  ResultFolder& operator=(const ResultFolder&) = delete;

  /// Where to write the file that will be published as `name`. That is a plain name, or one in a
  /// sub-folder, `folder/name`. Throws InputError if something is in its way.
  [[nodiscard]] std::filesystem::path draft(const std::string& name) const;
  /// Throws InputError if no file could be called `name` in the folder.
  void check_way_is_clear(const std::string& name) const;
  /// A folder for what is no part of the result. It goes with the drafts.
  [[nodiscard]] const std::filesystem::path& workspace() const { return staging_; }
  /// The names of the files written so far, sorted.
  [[nodiscard]] std::vector<std::string> drafts() const;

  /// Moves the drafts in, and removes the files that the earlier summary lists, with any
  /// sub-folder that this empties. Touches nothing else. On failure it puts the earlier result back
  /// and throws.
  void publish();

 private:
  class Lock;

  [[nodiscard]] std::set<std::string> earlier_files(const std::vector<std::string>& arriving) const;
  void remove_abandoned_drafts() const;
  void clean_up() const;

  std::filesystem::path folder_;
  std::filesystem::path staging_;
  std::vector<std::filesystem::path> made_;  ///< The folders that were missing, innermost first.
  std::unique_ptr<Lock> in_use_;
};

}  // namespace berm
