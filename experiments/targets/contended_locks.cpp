#include "experiments/targets/contended_locks.h"

#include <regex>

#include "libcausal/profile/class_names.h"
#include "libcausal/program/code_search.h"
#include "libcausal/symbols/matches.h"
#include "libcausal/symbols/names.h"

namespace causal::experiments {
namespace {

constexpr std::size_t kMostLocks = 4096;

/// A program's own wrapper around all of its locks tells none of them apart.
bool only_locks(const std::string& function) {
  static const std::regex wrapper("mutex|(^|[^bc])lock", std::regex::icase);
  return std::regex_search(function.substr(0, function.find_first_of("(<")), wrapper);
}

std::string place_of(const Frame& frame) {
  return frame.line > 0 ? program::display_path(frame.file) + ':' + std::to_string(frame.line) : frame.function;
}

}  // namespace

void ContendedLocks::add(const process::Record& sample) {
  if (!sample.awaited_lock.empty()) add_wait(sample);
  if (!process::can_be_sped_up(sample.header)) return;
  for (const CodeAddress mark : sample.held_locks) {
    if (const auto lock = by_mark_.find(mark); lock != by_mark_.end())
      lock->second->held += static_cast<double>(sample.header.value);
  }
}

void ContendedLocks::add_wait(const process::Record& sample) {
  const CodeAddress mark = sample.awaited_lock.front();
  const std::optional<Frame> taker = taker_in(sample.payload);
  if (!taker || (by_mark_.size() >= kMostLocks && !by_mark_.contains(mark))) return;
  const std::string variable = variable_at(sample.awaited_lock.back());
  Group*& by_mark = by_mark_[mark];
  Group*& by_name = by_name_[variable.empty() ? place_of(*taker) : variable];
  if (by_name == nullptr && by_mark == nullptr) {
    const std::string name = variable.empty() ? place_of(*taker) : variable + " (" + place_of(*taker) + ")";
    by_name = &groups_.emplace_back();
    by_name->target = {TargetKind::kClass, std::string(kLockClass) + name, taker->file, taker->line, taker->function,
                       taker->module};
  }
  if (by_name == nullptr) by_name = by_mark;
  if (by_mark == nullptr) {
    by_mark = by_name;
    by_mark->clause.code.push_back({mark, mark + 1});
    by_mark->clause.code = symbols::merged(std::move(by_mark->clause.code));
  }
  by_mark->awaited += static_cast<double>(sample.header.value);
}

/// The innermost of the user's frames, or failing that of anybody's, that does more than lock.
std::optional<Frame> ContendedLocks::taker_in(std::span<const CodeAddress> stack) {
  const Frame* any = nullptr;
  for (const CodeAddress address : stack) {
    if (module_of(address) == kNoModule) continue;
    for (const Frame& frame : modules_.symbolizer().frames_at(address)) {
      if (only_locks(frame.function)) continue;
      if (frame.in_scope) return frame.line > 0 || any == nullptr ? frame : *any;
      if (any == nullptr) any = &frame;
    }
  }
  return any == nullptr ? std::nullopt : std::optional(*any);
}

std::string ContendedLocks::variable_at(CodeAddress address) {
  if (!modules_.is_known(module_of(address))) return "";
  const auto [table, is_new] = symbols_.try_emplace(module_of(address));
  if (const symbols::ElfFile* file = is_new ? modules_.symbolizer().file(module_of(address)) : nullptr) {
    table->second = file->symbols(file->section(".symtab") != nullptr ? ".symtab" : ".dynsym");
    std::erase_if(table->second, [](const auto& symbol) { return symbol.is_function || !symbol.is_defined; });
  }
  const auto found = std::ranges::find_if(
      table->second, [=](const auto& symbol) { return offset_of(address) - symbol.address < symbol.size; });
  return found == table->second.end() ? "" : symbols::readable_name(found->name);
}

}  // namespace causal::experiments
