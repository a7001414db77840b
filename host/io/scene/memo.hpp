// What the readers keep of one scene, so that its episodes need neither the disk nor costly work.
//
// A memo fills while the scene is loaded and never changes afterwards. So it cannot grow, threads
// share it without a lock, and no episode depends on which came before it.
#pragma once

#include <any>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "host/io/scene/digest.hpp"
#include "host/io/scene/entry.hpp"

namespace berm {

struct Memo {
  bool keeps_results = false;  ///< Off for a scene that is built only once.
  bool notes_sources = false;
  std::map<std::uint64_t, std::any> results{};
  std::set<std::uint64_t> sources{};           ///< Digests of the files and library soils in use.
  std::map<std::string, std::string> units{};  ///< Of the numbers read, by their path.
};

/// While it lives, this thread's readers use the memo. Without one, they do all their work afresh.
class MemoScope {
 public:
  /// `filling` is null, or the same memo.
  MemoScope(const Memo& memo, Memo* filling);
  ~MemoScope();
  MemoScope(const MemoScope&) = delete;
  MemoScope& operator=(const MemoScope&) = delete;

  /// Null unless it keeps results.
  static const Memo* memo();
  /// Null once the scene is loaded.
  static Memo* filling();

 private:
  const Memo& memo_;
  Memo* filling_;
  const MemoScope* outer_;
};

/// Starts the key of a result. Add all that the result depends on and that may vary.
inline Digest memo_key(std::string_view kind) { return Digest().text(kind); }

/// A copy of what `make()` gave for this key while the scene was loaded, or else a new result.
template <class Make>
auto reused(const Digest& key, const Make& make) -> decltype(make()) {
  const Memo* memo = MemoScope::memo();
  if (memo == nullptr) return make();
  if (const auto kept = memo->results.find(key.value()); kept != memo->results.end()) {
    return std::any_cast<decltype(make())>(kept->second);
  }
  auto result = make();
  if (Memo* filling = MemoScope::filling()) filling->results.emplace(key.value(), result);
  return result;
}

/// Refuses the entry that names a file, if the scene has been loaded without it.
void require_loading(const Entry& name);

/// As `reused`, for a `read()` that goes to the disk for the file that `name` gives.
template <class Read>
auto read_once(const Entry& name, const Digest& key, const Read& read) -> decltype(read()) {
  return reused(key, [&] {
    require_loading(name);
    return read();
  });
}

/// Counts something from outside the scene's own text in its fingerprint. `role` tells it from
/// others of its kind, and `digest` is called only if it is needed.
void note_source(std::string_view role, const std::function<Digest()>& digest);
void note_file(const Entry& name, const std::filesystem::path& file);

}  // namespace berm
