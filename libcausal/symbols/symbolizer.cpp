#include "libcausal/symbols/symbolizer.h"

#include <elf.h>

#include "libcausal/symbols/debug_file.h"
#include "libcausal/symbols/module.h"
#include "libcausal/symbols/names.h"
#include "libcausal/symbols/perf_map.h"
#include "libcausal/symbols/search.h"
#include "libcausal/symbols/x86_64.h"

namespace causal::symbols {
namespace {

constexpr const char* kUnknownCode = "[unknown]";

std::vector<AddressRange> in_module(ModuleId id, std::vector<AddressRange> ranges) {
  for (AddressRange& range : ranges) range = {code_address(id, range.begin), code_address(id, range.end)};
  return merged(std::move(ranges));
}

std::vector<CodeAddress> in_module(ModuleId id, std::vector<std::uint64_t> addresses) {
  for (std::uint64_t& address : addresses) address = code_address(id, address);
  return addresses;
}

/// The main part of the function around `address`; nothing on another processor.
x86_64::Code code_around(Module& module, std::uint64_t address) {
  const CodeFunction* function = module.function_at(address);
  if (function == nullptr || module.file()->machine() != EM_X86_64) return {};
  const auto [begin, end] = function->parts().front();
  return {begin, module.file()->read_at_address(begin, end - begin)};
}

EntryPlan plan_patch(Module& module, std::uint64_t entry) {
  constexpr std::uint64_t kLongestPadding = 32;
  const CodeFunction* function = module.function_at(entry);
  if (function == nullptr || function->entry() != entry) return {.refusal = "no function is known to start there"};
  const ElfFile& file = *module.file();
  if (file.machine() != EM_X86_64) return {.refusal = "entries can be patched only on x86-64"};
  std::vector<x86_64::Code> parts;
  for (const auto& [begin, end] : function->parts()) parts.push_back({begin, file.read_at_address(begin, end - begin)});

  const std::uint64_t end = function->parts().front().end;
  const std::uint64_t next = module.symbols().next_start(entry);
  const std::string gap = file.read_at_address(end, std::min(next > end ? next - end : 0, kLongestPadding));
  EntryPlan plan = x86_64::plan_entry_patch(parts, gap);
  if (plan.patch && next != 0 && next < plan.patch->address + plan.patch->replaced_size) {
    return {.refusal = "another function starts in its first bytes"};
  }
  return plan;
}

}  // namespace

Symbolizer::Symbolizer(Scope scope) : scope_(std::move(scope)) {}
Symbolizer::Symbolizer(Symbolizer&&) noexcept = default;
Symbolizer& Symbolizer::operator=(Symbolizer&&) noexcept = default;
Symbolizer::~Symbolizer() = default;

void Symbolizer::add_module(ModuleId id, const std::string& path, bool is_program,
                            const std::optional<std::string>& open_as, const std::string& root) {
  if (id == kNoModule || modules_.contains(id)) return;
  const bool is_vdso = path == "linux-vdso.so.1" || path == "[vdso]";
  std::unique_ptr<ElfFile> file = is_vdso ? ElfFile::open_vdso() : ElfFile::open(open_as.value_or(path));
  modules_[id] = std::make_unique<Module>(is_vdso ? "linux-vdso.so.1" : path, std::move(file), is_program, scope_,
                                          DebugFolders{root});
  // A sample may have come before the news of its module.
  const auto is_stale = [&](const auto& entry) { return module_of(entry.first) == id; };
  std::erase_if(frame_ids_, is_stale);
}

void Symbolizer::add_language(std::unique_ptr<Language> language) { languages_.push_back(std::move(language)); }

Language* Symbolizer::language_of(ModuleId id) const {
  const auto found = std::ranges::find(languages_, id, &Language::module);
  return found == languages_.end() ? nullptr : found->get();
}

Module& Symbolizer::module(ModuleId id) {
  auto found = modules_.find(id);
  if (found == modules_.end()) found = modules_.find(kNoModule);
  if (found == modules_.end()) {
    found = modules_.emplace(kNoModule, std::make_unique<Module>(kUnknownCode, nullptr, false, scope_)).first;
  }
  return *found->second;
}

ModuleInfo Symbolizer::info(ModuleId id) {
  const Module& found = module(id);
  return {found.path(), found.file() == nullptr ? "" : identify_build(*found.file())};
}

const ElfFile* Symbolizer::file(ModuleId id) { return module(id).file(); }

std::string Symbolizer::module_name(ModuleId id) {
  const Language* language = language_of(id);
  return language != nullptr ? language->name() : module(id).name();
}

bool Symbolizer::is_program(ModuleId id) { return module(id).is_program(); }

Interpreter Symbolizer::interpreter(ModuleId id) { return module(id).interpreter(); }

ModuleId Symbolizer::module_like(const ElfFile& file) {
  for (const auto& [id, known] : modules_) {
    if (known->file() != nullptr && known->file()->size() == file.size() &&
        known->file()->build_id() == file.build_id())
      return id;
  }
  return kNoModule;
}

bool Symbolizer::has_own_lines(ModuleId id) { return module(id).has_own_lines(); }

CodeTable* Symbolizer::code_table(ModuleId id) {
  if (!modules_.contains(id)) return nullptr;
  const auto [entry, is_new] = tables_.try_emplace(id);
  const ElfFile* elf = is_new ? file(id) : nullptr;
  for (const CodeTableReader read : table_readers_) {
    if (elf != nullptr && entry->second == nullptr) entry->second = read(*elf);
  }
  return entry->second.get();
}

std::vector<Frame> Symbolizer::frames_in_file(ModuleId id, std::uint64_t address) {
  Module& holder = module(id);
  CodeTable* table = code_table(id);
  if (table == nullptr) return holder.frames_at(address);
  std::vector<Frame> frames = table->frames_at(address);
  if (frames.empty()) frames = holder.frames_at(address);
  for (Frame& frame : frames) {
    frame.module = holder.name();
    frame.in_scope = scope_.contains({.module_path = holder.path(),
                                      .is_program = holder.is_program(),
                                      .source = frame.file,
                                      .module_has_own_lines = true,
                                      .is_dependency = table->is_dependency(frame.file)});
  }
  return frames;
}

const std::vector<Frame>& Symbolizer::frames_at(CodeAddress address, int pid) {
  const ModuleId id = module_of(address);
  if (Language* language = language_of(id)) return language->frames_at(address);
  if (id != kNoModule && modules_.contains(id)) {
    std::vector<Frame>& frames = frames_[address];
    if (frames.empty()) frames = frames_in_file(id, offset_of(address));
    return frames;
  }
  std::string name;
  if (id == kNoModule) {
    std::unique_ptr<PerfMap>& map = perf_maps_[pid];
    if (map == nullptr) map = std::make_unique<PerfMap>(perf_map_path(pid));
    map->refresh();
    name = map->name_at(address);
  }
  std::vector<Frame>& frames = jit_frames_[name];
  if (frames.empty()) frames = {name.empty() ? Frame{kUnknownCode} : Frame{.function = name, .module = "[jit]"}};
  return frames;
}

const std::vector<FrameId>& Symbolizer::frame_ids(StackTable& table, CodeAddress address) {
  std::vector<FrameId>& ids = frame_ids_[address];
  if (ids.empty()) {
    for (const Frame& frame : frames_at(address)) ids.push_back(table.intern(frame));
  }
  return ids;
}

bool Symbolizer::needs_adoption(std::span<const CodeAddress> stack) {
  return std::ranges::any_of(stack, [](CodeAddress address) {
    return module_of(address) == kNoModule || module_of(address) == unwind::kBytecodeModule;
  });
}

void Symbolizer::adopt(int pid, std::vector<CodeAddress>& stack) {
  for (const auto& language : languages_) language->adopt(pid, stack);
  for (CodeAddress& address : stack) {
    if (module_of(address) == unwind::kBytecodeModule) address = code_address(kNoModule, 0);
  }
}

std::vector<AddressRange> Symbolizer::place(std::span<const AddressRange> ranges) {
  std::vector<AddressRange> places;
  for (const AddressRange& range : ranges) {
    Language* const language = language_of(module_of(range.begin));
    language != nullptr ? language->place(range, places) : places.push_back(range);
  }
  return merged(std::move(places));
}

bool Symbolizer::is_in_language_engine(CodeAddress address) {
  if (!modules_.contains(module_of(address))) return false;
  const std::string& name = module(module_of(address)).name();
  return std::ranges::any_of(languages_, [&](const auto& language) { return language->runs_on(name); }) &&
         !frames_at(address).front().in_scope;
}

/// How an interpreter got to a function is no news, and nor is a function of its own that has no name.
std::vector<CodeAddress> Symbolizer::without_engine_frames(std::span<const CodeAddress> stack) {
  const auto innermost_own =
      std::ranges::find_if(stack, [](CodeAddress address) { return module_of(address) >= kFirstLanguageModule; });
  if (innermost_own == stack.end()) return {stack.begin(), stack.end()};
  std::vector<CodeAddress> kept;
  for (auto address = stack.begin(); address != stack.end(); ++address) {
    const auto says_nothing = [&](const Frame& frame) {
      return address > innermost_own || parse_offset_name(frame.module, frame.function);
    };
    if (!is_in_language_engine(*address) || !says_nothing(frames_at(*address).back())) kept.push_back(*address);
  }
  return kept;
}

StackId Symbolizer::intern(StackTable& table, std::span<const CodeAddress> innermost_first, int pid, bool truncated) {
  std::vector<CodeAddress> adopted;
  if (needs_adoption(innermost_first)) {
    adopted.assign(innermost_first.begin(), innermost_first.end());
    adopt(pid, adopted);
    innermost_first = adopted;
  }
  Stack stack;
  stack.reserve(2 * innermost_first.size());
  for (const CodeAddress address : without_engine_frames(innermost_first)) {
    if (module_of(address) == kNoModule) {
      stack.push_back(table.intern(frames_at(address, pid).front()));
    } else {
      const std::vector<FrameId>& ids = frame_ids(table, address);
      stack.insert(stack.end(), ids.begin(), ids.end());
    }
  }
  if (truncated) stack.push_back(table.intern(Frame{kTruncatedFrame}));
  std::ranges::reverse(stack);
  return table.intern(stack);
}

CodeAddress Symbolizer::function_start(CodeAddress address) {
  if (Language* language = language_of(module_of(address))) return language->function_start(address);
  const CodeFunction* function = module(module_of(address)).function_at(offset_of(address));
  return function == nullptr ? address : code_address(module_of(address), function->entry());
}

std::string Symbolizer::describe_function(CodeAddress address, std::span<const CodeAddress> stack) {
  Module& holder = module(module_of(address));
  const CodeFunction* function = holder.function_at(offset_of(address));
  if (function == nullptr) return frames_at(address).back().function;
  const auto own =
      std::ranges::find(stack, function_start(address), [&](CodeAddress frame) { return function_start(frame); });
  const auto named = std::find_if(own, stack.end(), [&](CodeAddress caller) {
    const Frame& frame = frames_at(caller).front();
    return module_of(caller) != kNoModule && !parse_offset_name(frame.module, frame.function);
  });
  return holder.describe(*function, named == stack.end() ? "" : frames_at(*named).front().function);
}

std::vector<AddressRange> Symbolizer::ranges_where(CodeAddress inside_function, const FramePredicate& predicate) {
  const ModuleId id = module_of(inside_function);
  if (Language* language = language_of(id)) return language->ranges_where(inside_function, predicate);
  const CodeFunction* function = module(id).function_at(offset_of(inside_function));
  if (function == nullptr) return {};
  std::vector<AddressRange> ranges;
  for (const LayoutRow& row : function->rows) {
    if (predicate(frames_at(code_address(id, row.range.begin)))) ranges.push_back(row.range);
  }
  return in_module(id, std::move(ranges));
}

LineMatch Symbolizer::line_ranges(ModuleId id, std::string_view file_suffix, int line) {
  if (Language* language = language_of(id)) return language->line_ranges(file_suffix, line);
  LineMatch match = find_line(module(id), file_suffix, line);
  match.ranges = in_module(id, std::move(match.ranges));
  return match;
}

FunctionMatch Symbolizer::function_ranges(ModuleId id, std::string_view name) {
  if (Language* language = language_of(id)) return language->function_ranges(name);
  FunctionMatch match = find_function(module(id), name);
  match.ranges = in_module(id, std::move(match.ranges));
  match.entries = in_module(id, std::move(match.entries));
  match.interpreter = interpreter(id);
  // An interpreter has a function for nearly every word.
  if (match.interpreter != Interpreter::kNone) match.find_similar = {};
  return match;
}

std::vector<CodeAddress> Symbolizer::direct_callees(CodeAddress address) {
  const ModuleId id = module_of(address);
  return in_module(id, x86_64::direct_callees(code_around(module(id), offset_of(address))));
}

std::vector<AddressRange> Symbolizer::spin_loops(CodeAddress address) {
  const ModuleId id = module_of(address);
  return in_module(id, x86_64::spin_loops(code_around(module(id), offset_of(address))));
}

EntryPlan Symbolizer::plan_entry_patch(CodeAddress entry) {
  EntryPlan plan = plan_patch(module(module_of(entry)), offset_of(entry));
  plan.entry = entry;
  return plan;
}

std::vector<CodeAddress> Symbolizer::breakpoint_addresses(ModuleId id, std::string_view file_suffix, int line) {
  return in_module(id, find_statements(module(id), file_suffix, line));
}

bool Symbolizer::may_be_engine(ModuleId id) {
  return interpreter(id) == Interpreter::kNone && scope_.may_be_engine(module(id).path());
}

}  // namespace causal::symbols
