// From addresses to frames, and from lines and functions to addresses.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "libcausal/profile/profile.h"
#include "libcausal/symbols/code_table.h"
#include "libcausal/symbols/language.h"
#include "libcausal/symbols/matches.h"
#include "libcausal/symbols/scope.h"

namespace causal::symbols {

class ElfFile;
class Module;
class PerfMap;

/// Reads files lazily and never throws for a bad one: its addresses are named `module+0x1234`. For one thread.
class Symbolizer {
 public:
  explicit Symbolizer(Scope scope = {});
  Symbolizer(Symbolizer&&) noexcept;
  Symbolizer& operator=(Symbolizer&&) noexcept;
  ~Symbolizer();

  /// Opens the file now, so that it may be replaced or deleted later. `open_as` is the way to reach it, if `path` is
  /// not, and `root` that to the root folder of its process. An `id` that is known already is left as it is.
  void add_module(ModuleId id, const std::string& path, bool is_program, const std::optional<std::string>& open_as = {},
                  const std::string& root = {});
  void add_language(std::unique_ptr<Language> language);
  [[nodiscard]] const std::vector<std::unique_ptr<Language>>& languages() const { return languages_; }
  /// Null for the module of an ELF file.
  [[nodiscard]] Language* language_of(ModuleId id) const;
  void add_table_reader(CodeTableReader reader) { table_readers_.push_back(reader); }
  /// Null for a module that has none.
  CodeTable* code_table(ModuleId id);
  [[nodiscard]] const Scope& scope() const { return scope_; }
  ModuleInfo info(ModuleId id);
  /// Null if it cannot be read. Its path may lead to another file by now.
  const ElfFile* file(ModuleId id);
  /// As in `Frame::module`: a library's soname, or else the file's name.
  std::string module_name(ModuleId id);
  bool is_program(ModuleId id);
  /// The language that the module is there to run.
  Interpreter interpreter(ModuleId id);
  /// The first module of the same build as `file`; `kNoModule` if there is none.
  ModuleId module_like(const ElfFile& file);
  /// Whether the module has line information for sources other than the system's.
  bool has_own_lines(ModuleId id);
  /// See `Scope::may_be_engine`.
  bool may_be_engine(ModuleId id);

  /// Innermost first, never empty; the reference stays valid. Subtract 1 from a return address first.
  const std::vector<Frame>& frames_at(CodeAddress address, int pid = 0);
  /// The addresses are as for `frames_at`. Remembers frame ids, so `table` must always be the same one.
  StackId intern(StackTable& table, std::span<const CodeAddress> innermost_first, int pid, bool truncated);

  /// Whether a stack has addresses that mean something only in its process, and only for now.
  static bool needs_adoption(std::span<const CodeAddress> stack);
  /// See `Language::adopt`. `intern` does it too, but the code may be gone by then.
  void adopt(int pid, std::vector<CodeAddress>& stack);
  /// See `Language::place`. Sorted and merged.
  std::vector<AddressRange> place(std::span<const AddressRange> ranges);

  /// Whether the code is a part of what runs some language, and not in scope.
  bool is_in_language_engine(CodeAddress address);
  /// The entry of the function around `address`, also from its cold part; `address` itself if there is none.
  CodeAddress function_start(CodeAddress address);
  /// The name of that function. If it has none, its named neighbours follow: `libz.so.1+0x4970 [under deflate; calls
  /// memcpy]`. They come from the code, so every run gives the same text. Only if that shows no named caller is one
  /// taken from `stack`, in which it was seen, innermost first.
  std::string describe_function(CodeAddress address, std::span<const CodeAddress> stack = {});
  /// The parts of the one function around `inside_function` whose frames satisfy `predicate`.
  std::vector<AddressRange> ranges_where(CodeAddress inside_function, const FramePredicate& predicate);
  /// The code in which any frame is at that line.
  LineMatch line_ranges(ModuleId id, std::string_view file_suffix, int line);
  /// A function with its clones and inlined copies. `name` is qualified or not, or mangled, or `module:name`, or
  /// `source:name`, or `module+0x4970`, or as in a frame or from `describe_function`.
  FunctionMatch function_ranges(ModuleId id, std::string_view name);

  /// The functions that the one around `address` calls other than through a pointer. None but on x86-64.
  std::vector<CodeAddress> direct_callees(CodeAddress address);
  /// The loops of that function which only wait for another thread. None but on x86-64.
  std::vector<AddressRange> spin_loops(CodeAddress address);
  /// For one of `FunctionMatch::entries`.
  EntryPlan plan_entry_patch(CodeAddress entry);
  /// Where the line starts: one address for each copy of it, in a function or inlined.
  std::vector<CodeAddress> breakpoint_addresses(ModuleId id, std::string_view file_suffix, int line);

 private:
  Module& module(ModuleId id);
  std::vector<Frame> frames_in_file(ModuleId id, std::uint64_t address);
  std::vector<CodeAddress> without_engine_frames(std::span<const CodeAddress> stack);
  const std::vector<FrameId>& frame_ids(StackTable& table, CodeAddress address);

  Scope scope_;
  std::map<ModuleId, std::unique_ptr<Module>> modules_;
  std::vector<std::unique_ptr<Language>> languages_;
  std::vector<CodeTableReader> table_readers_;
  std::map<ModuleId, std::unique_ptr<CodeTable>> tables_;
  std::map<int, std::unique_ptr<PerfMap>> perf_maps_;
  std::unordered_map<CodeAddress, std::vector<Frame>> frames_;
  std::unordered_map<CodeAddress, std::vector<FrameId>> frame_ids_;
  std::unordered_map<std::string, std::vector<Frame>> jit_frames_;
};

}  // namespace causal::symbols
