#include "host/io/scene/memo.hpp"

namespace berm {
namespace {

thread_local const MemoScope* innermost_scope = nullptr;

}  // namespace

MemoScope::MemoScope(const Memo& memo, Memo* filling)
    : memo_(memo), filling_(filling), outer_(innermost_scope) {
  innermost_scope = this;
}

MemoScope::~MemoScope() { innermost_scope = outer_; }

const Memo* MemoScope::memo() {
  const MemoScope* scope = innermost_scope;
  return scope != nullptr && scope->memo_.keeps_results ? &scope->memo_ : nullptr;
}

Memo* MemoScope::filling() {
  return innermost_scope != nullptr ? innermost_scope->filling_ : nullptr;
}

void require_loading(const Entry& name) {
  if (MemoScope::memo() != nullptr && MemoScope::filling() == nullptr) {
    name.refuse(
        "files are read when the scene is loaded, and no single choice led to this one then. List "
        "the files in one choice, at this key.");
  }
}

void note_source(std::string_view role, const std::function<Digest()>& digest) {
  Memo* memo = MemoScope::filling();
  if (memo != nullptr && memo->notes_sources) memo->sources.insert(digest().text(role).value());
}

void note_file(const Entry& name, const std::filesystem::path& file) {
  note_source(name.path, [&] {
    return reused(memo_key("bytes").text(file.native()), [&] { return Digest().file(file); });
  });
}

}  // namespace berm
