#include "libcausal/languages/jit/jit_language.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "libcausal/base/clock.h"
#include "libcausal/process/proc_file.h"

namespace causal::languages {
namespace {

class JitLanguage final : public symbols::Language {
 public:
  JitLanguage(JitKind kind, const symbols::Scope& scope)
      : kind_(std::move(kind)), map_(kind_.module, kind_.name, scope) {}

  [[nodiscard]] ModuleId module() const override { return kind_.module; }
  [[nodiscard]] std::string name() const override { return kind_.name; }
  std::uint64_t refresh() override { return map_.unit_count(); }
  const std::vector<Frame>& frames_at(CodeAddress address) override { return map_.frames_at(address); }
  CodeAddress function_start(CodeAddress address) override { return CodeMap::function_start(address); }

  std::vector<AddressRange> ranges_where(CodeAddress inside, const symbols::FramePredicate& predicate) override {
    return map_.ranges_where(inside, predicate);
  }

  symbols::LineMatch line_ranges(std::string_view file, int line) override { return map_.line_ranges(file, line); }
  symbols::FunctionMatch function_ranges(std::string_view name) override { return map_.function_ranges(name); }

  std::vector<std::string> warnings() override {
    for (auto& [pid, seen] : processes_) keep_warnings(seen);
    return {warnings_.begin(), warnings_.end()};
  }

  unwind::JitFrame jit_frame(int pid, unwind::Registers& registers, const unwind::CodeReader& stack) override {
    JitProcess* const process = process_of(pid);
    return process == nullptr ? unwind::JitFrame{} : process->jit_frame(registers, stack);
  }

  void adopt(int pid, std::vector<CodeAddress>& stack) override {
    if (JitProcess* const process = process_of(pid)) process->adopt(stack);
  }

  void place(AddressRange own, std::vector<AddressRange>& places) override {
    map_.for_each_place(own, [&](CodeAddress start, AddressRange raw) {
      const auto owner = processes_.find(map_.unit_at(start).pid);
      if (owner != processes_.end() && owner->second.process && owner->second.process->has(start))
        places.push_back(raw);
    });
  }

 private:
  struct Seen {
    std::unique_ptr<JitProcess> process;
    std::pair<std::uint64_t, std::uint64_t> file;  ///< The inode and the address of what was last opened.
    Nanoseconds next_look{};
    Nanoseconds patience{};
  };

  /// A process may load its runtime late, or become another program.
  JitProcess* process_of(int pid) {
    constexpr Nanoseconds kFirstPatience = std::chrono::milliseconds(10);
    constexpr Nanoseconds kLongestPatience = std::chrono::seconds(2);
    const Nanoseconds now = monotonic_now();
    if (!processes_.contains(pid)) forget_ended(now);
    Seen& seen = processes_[pid];
    if (now >= seen.next_look) {
      look_at(pid, seen);
      seen.patience = seen.process ? kLongestPatience : std::clamp(2 * seen.patience, kFirstPatience, kLongestPatience);
      seen.next_look = now + seen.patience;
    }
    return seen.process.get();
  }

  void look_at(int pid, Seen& seen) {
    const std::string folder = process::process_folder(pid);
    const std::vector<process::Mapping> mappings = process::parse_code_mappings(process::read_whole(folder + "maps"));
    auto runtime = std::ranges::find_if(mappings, [&](const process::Mapping& mapping) {
      return mapping.header != 0 && mapping.path.substr(mapping.path.rfind('/') + 1).starts_with(kind_.library);
    });
    if (runtime == mappings.end() && kind_.may_be_linked_in) {
      std::error_code ignored;
      const std::string program = std::filesystem::read_symlink(folder + "exe", ignored);
      runtime = std::ranges::find_if(mappings, [&](const process::Mapping& mapping) {
        return mapping.header != 0 && program == mapping.path + (mapping.deleted ? " (deleted)" : "");
      });
    }
    if (runtime == mappings.end() || seen.file == std::pair(runtime->inode, runtime->header)) return;
    keep_warnings(seen);
    seen.file = {runtime->inode, runtime->header};
    seen.process = kind_.open(pid, *runtime, map_);
  }

  /// Late samples may still name a process for some seconds.
  void forget_ended(Nanoseconds now) {
    constexpr Nanoseconds kLatestSample = std::chrono::seconds(10);
    for (auto entry = processes_.begin(); entry != processes_.end();) {
      auto& [pid, seen] = *entry;
      std::error_code ignored;
      const bool has_ended =
          now > seen.next_look + kLatestSample && !std::filesystem::exists(process::process_folder(pid), ignored);
      if (has_ended) keep_warnings(seen);
      entry = has_ended ? processes_.erase(entry) : std::next(entry);
    }
  }

  void keep_warnings(Seen& seen) {
    if (!seen.process) return;
    for (std::string& warning : seen.process->warnings()) warnings_.insert(std::move(warning));
  }

  JitKind kind_;
  CodeMap map_;
  std::map<int, Seen> processes_;
  std::set<std::string> warnings_;
};

}  // namespace

std::unique_ptr<symbols::Language> make_jit_language(JitKind kind, const symbols::Scope& scope) {
  return std::make_unique<JitLanguage>(std::move(kind), scope);
}

}  // namespace causal::languages
