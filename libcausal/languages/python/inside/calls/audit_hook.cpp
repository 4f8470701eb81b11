#include "libcausal/languages/python/inside/calls/audit_hook.h"

#include <algorithm>
#include <span>

namespace causal::languages::python::calls {
namespace {

struct HookEntry {
  HookEntry* next;
  AuditHook hook;
};

/// The head of the list is within this many words of the start of `_PyRuntime`, which is ten times as long.
constexpr std::size_t kWordsToSearch = 2048;

HookEntry** list_head = nullptr;

}  // namespace

void add_audit_hook(AuditHook hook) {
  // The head's place differs with version and processor, but it is the one word that adding the first hook changes.
  const std::span words(reinterpret_cast<HookEntry**>(api._PyRuntime), kWordsToSearch);
  static HookEntry* before[kWordsToSearch];
  std::ranges::copy(words, before);
  if (api.PySys_AddAuditHook(hook, nullptr) != 0) return;
  const auto [changed, was] = std::ranges::mismatch(words, before);
  const bool is_only_change = changed != words.end() && std::equal(changed + 1, words.end(), was + 1);
  if (is_only_change && *was == nullptr && (*changed)->hook == hook) list_head = &*changed;
}

void remove_audit_hook() {
  // The entry is not freed, since the interpreter may be about to read it.
  if (HookEntry** const head = std::exchange(list_head, nullptr); head != nullptr && *head != nullptr)
    *head = (*head)->next;
}

}  // namespace causal::languages::python::calls
