#include "experiments/targets/named_targets.h"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <utility>

#include "libcausal/base/error.h"
#include "libcausal/base/secrets.h"

namespace causal::experiments {
namespace {

using protocol::WaitKind;

constexpr std::size_t kLongestProcessGlob =
    sizeof(protocol::TargetRanges::processes) / protocol::TargetRanges::kMaxClauses - 2;

WaitKind parse_wait_class(const std::string& text) {
  for (const WaitKind kind : {WaitKind::kDisk, WaitKind::kNetwork, WaitKind::kSleep}) {
    if (wait_class_name(kind) == std::string(kWaitClass) + boost::to_lower_copy(text)) return kind;
  }
  throw Error("--waits takes disk, network or sleep, not '" + text + "'.");
}

bool has_frame_in(std::span<const CodeAddress> stack, const std::vector<AddressRange>& ranges) {
  return std::ranges::any_of(stack, [&](CodeAddress address) {
    const auto range = std::ranges::upper_bound(ranges, address, {}, &AddressRange::end);
    return range != ranges.end() && range->begin <= address;
  });
}

}  // namespace

std::string wait_class_name(WaitKind kind) {
  return kind == WaitKind::kDisk      ? std::string(kDiskWaits)
         : kind == WaitKind::kNetwork ? "waits:network"
         : kind == WaitKind::kSleep   ? "waits:sleep"
                                      : "";
}

TargetId intern_target(Profile& profile, const Target& target) {
  const auto found = std::ranges::find_if(
      profile.targets, [&](const Target& known) { return known.kind == target.kind && known.name == target.name; });
  if (found != profile.targets.end()) return found - profile.targets.begin();
  profile.targets.push_back(target);
  return profile.targets.size() - 1;
}

std::vector<std::size_t> NamedTargets::add(const TargetNames& names) {
  std::vector<std::size_t> indexes;
  for (const std::string& text : names.lines) {
    const std::optional<program::SourceLine> line = program::parse_source_line(text);
    if (!line) throw Error("--line needs FILE:LINE, such as server.cpp:42, not '" + text + "'.");
    indexes.push_back(add({.target = {.kind = TargetKind::kLine, .line = line->line}, .asked = text, .line = line}));
  }
  for (const std::string& name : names.functions) {
    indexes.push_back(add({.target = {.kind = TargetKind::kFunction, .name = name}, .asked = name}));
  }
  for (const std::string& text : names.waits) {
    const WaitKind kind = parse_wait_class(text);
    const std::string name = wait_class_name(kind);
    indexes.push_back(
        add({.target = {.kind = TargetKind::kClass, .name = name}, .asked = name, .clause = {.only_wait = kind}}));
  }
  for (const std::string& glob : names.threads) {
    if (glob.empty()) throw Error("--thread needs a thread's name, or a glob such as 'worker*'.");
    const std::string name = std::string(kThreadClass) + glob;
    indexes.push_back(
        add({.target = {.kind = TargetKind::kClass, .name = name}, .asked = name, .clause = {.threads = glob}}));
  }
  for (const std::string& glob : names.processes) {
    if (glob.empty() || glob.size() > kLongestProcessGlob) {
      throw Error("--process needs a glob on command lines, such as '*parser.c*', of at most " +
                  std::to_string(kLongestProcessGlob) + " bytes.");
    }
    const std::string shown = without_secrets(glob);
    const std::string name = std::string(kProcessClass) + shown;
    indexes.push_back(add({.target = {.kind = TargetKind::kClass, .name = name},
                           .asked = name,
                           .clause = {.processes = glob},
                           .processes = ProcessMatcher(shown)}));
  }
  update();
  return indexes;
}

std::size_t NamedTargets::add(Entry entry) {
  const auto known = std::ranges::find_if(entries_, [&](const Entry& other) {
    return other.target.kind == entry.target.kind && other.asked == entry.asked;
  });
  if (known != entries_.end()) return known - entries_.begin();
  entries_.push_back(std::move(entry));
  return entries_.size() - 1;
}

void NamedTargets::update() {
  for (Entry& entry : entries_) {
    const bool is_class = entry.target.kind == TargetKind::kClass;
    for (; !is_class && entry.modules_seen < modules_.ids().size(); ++entry.modules_seen) {
      const ModuleId module = modules_.ids()[entry.modules_seen];
      // The system's libraries can have much debug information, and are not what a name that was found means.
      if (entry.clause.code.empty() || modules_.is_own(module)) seek(entry, module);
    }
    for (const auto& language : modules_.symbolizer().languages()) {
      const std::uint64_t revision = language->refresh();
      if (!is_class && std::exchange(entry.revisions_seen[language->module()], revision) != revision)
        seek(entry, language->module());
    }
    if (!entry.id && (is_class || !entry.clause.code.empty())) entry.id = intern_target(profile_, entry.target);
  }
}

bool NamedTargets::is_native_of_user(ModuleId module) {
  symbols::Symbolizer& symbolizer = modules_.symbolizer();
  return modules_.is_own(module) && symbolizer.interpreter(module) == symbols::Interpreter::kNone &&
         symbolizer.has_own_lines(module);
}

/// An interpreter and its libraries have a function for nearly every word. `decode` means none of their `X::decode`.
bool NamedTargets::means(const Entry& entry, ModuleId module, const symbols::FunctionMatch& match) {
  if (!has_interpreter_ || modules_.symbolizer().language_of(module) != nullptr || is_native_of_user(module))
    return true;
  const bool is_qualified = entry.asked.find_first_of(":+") != std::string::npos || entry.asked.starts_with("_Z");
  return !entry.is_in_language && (is_qualified || std::ranges::count(match.names, entry.asked) > 0);
}

/// A language's function is known only once it has run, by when a native one of that name may have been found.
void NamedTargets::forget_foreign_namesakes(Entry& entry) {
  std::erase_if(entry.clause.code, [&](AddressRange range) { return !is_native_of_user(module_of(range.begin)); });
  if (!entry.clause.code.empty()) return;
  entry.target = {.kind = entry.target.kind, .name = entry.target.name};
  entry.fits.clear();
  entry.time = entry.peer_wait = {};
}

void NamedTargets::seek(Entry& entry, ModuleId module) {
  symbols::Symbolizer& symbolizer = modules_.symbolizer();
  if (symbolizer.module_name(module).starts_with("libcausal")) return;
  Target& target = entry.target;
  std::vector<AddressRange> found;
  if (entry.line) {
    symbols::LineMatch match = symbolizer.line_ranges(module, entry.line->file, entry.line->line);
    if (match.ranges.empty()) return entry.misses.add(match);
    if (target.file.empty()) target.file = match.files.front();
    target.name = program::display_path(target.file) + ':' + std::to_string(target.line);
    entry.fits.insert(match.files.begin(), match.files.end());
    found = std::move(match.ranges);
  } else {
    symbols::FunctionMatch match = symbolizer.function_ranges(module, entry.asked);
    has_interpreter_ = has_interpreter_ || match.interpreter != symbols::Interpreter::kNone;
    if (match.ranges.empty() || !means(entry, module, match)) return entry.misses.add(match);
    if (symbolizer.language_of(module) != nullptr && !std::exchange(entry.is_in_language, true))
      forget_foreign_namesakes(entry);
    if (target.function.empty()) target.function = match.names.front();
    entry.fits.insert(match.names.begin(), match.names.end());
    found = std::move(match.ranges);
  }
  for (const Frame& frame : symbolizer.frames_at(found.front().begin)) {
    const bool is_it =
        entry.line ? frame.line == target.line && frame.file == target.file : frame.function == target.function;
    if (is_it && target.module.empty()) {
      target = {target.kind, target.name, frame.file, frame.line, frame.function, frame.module};
    }
  }
  found.insert(found.end(), entry.clause.code.begin(), entry.clause.code.end());
  entry.clause.code = symbols::merged(std::move(found));
}

void NamedTargets::count(const process::Record& record, ThreadId thread) {
  for (Entry& entry : entries_) {
    const bool is_in_process = entry.processes && entry.processes->matches(profile_, thread);
    if (record.header.kind == protocol::RecordKind::kThreadEnd) {
      if (is_in_process) entry.time = std::max(entry.time, Nanoseconds(1));
      continue;
    }
    const process::TargetClause& clause = entry.clause;
    const bool belongs = entry.processes           ? is_in_process
                         : !clause.threads.empty() ? matches_thread(clause.threads, profile_.threads[thread].name)
                         : clause.only_wait != WaitKind::kNone
                             ? record.header.detail == static_cast<std::uint8_t>(clause.only_wait)
                             : has_frame_in(record.payload, clause.code);
    if (belongs)
      (process::can_be_sped_up(record.header) ? entry.time : entry.peer_wait) += Nanoseconds(record.header.value);
  }
}

std::string NamedTargets::explain_absence(const Entry& entry) {
  return entry.line ? entry.misses.explain_line("--line", *entry.line)
                    : entry.misses.explain_function("--function", entry.asked);
}

}  // namespace causal::experiments
