#include "libcausal/languages/javascript/javascript.h"

#include <algorithm>
#include <set>

#include "libcausal/languages/javascript/compiled_code.h"
#include "libcausal/languages/javascript/inside/v8_frames.h"
#include "libcausal/languages/jit/jit_language.h"
#include "libcausal/process/proc_file.h"

namespace causal::languages {
namespace {

/// `v8::internal::Version::major_`.
constexpr const char* kV8VersionSymbol = "_ZN2v88internal7Version6major_E";
// V8 describes most of its objects, but not all that we read. These are its versions in Node 18 and 26.
constexpr int kOldestV8 = 10;
constexpr int kNewestV8 = 14;

class NodeProcess final : public JitProcess {
 public:
  NodeProcess(int pid, const process::Mapping& file, Exports exports, CodeMap& map, symbols::Symbolizer& symbolizer)
      : JitProcess(pid, map),
        exports_(std::move(exports)),
        symbolizer_(symbolizer),
        inode_(file.inode),
        is_closed_(is_closed(file.begin)),
        version_(exports_.constant(kV8VersionSymbol)),
        frames_(V8Frames::described_by([&](const char* name) { return exports_.constant(name); })),
        heap_(exports_, memory()),
        functions_(exports_, heap_, map),
        compiled_(exports_, heap_, functions_, map),
        nameless_(map.add_site(map.add_function({.name = "[baseline code or built-in]"}), 0)) {}

  unwind::JitFrame jit_frame(unwind::Registers& registers, const unwind::CodeReader& stack) override {
    if (!frames_.is_understood()) return {};
    memory().forget();  // Closures come and go too fast to be kept.
    return frames_.at(registers, memory().reader(), stack);
  }

  /// A frame of JavaScript comes as its pc and its function, of which one is enough.
  void adopt(std::vector<CodeAddress>& stack) override {
    std::vector<CodeAddress> adopted;
    for (std::size_t index = 0; index < stack.size(); ++index) {
      const bool is_innermost = index == 0;
      CodeAddress pc = stack[index];
      const bool has_function = index + 1 < stack.size() && module_of(stack[index + 1]) == unwind::kBytecodeModule;
      const CodeAddress info = has_function ? stack[++index] : 0;
      if (module_of(pc) == kNoModule) pc = name_pc(pc);
      const bool is_own = module_of(pc) == map().module();
      const std::optional<CodeAddress> function =
          info == 0 || (is_own && has_name(pc)) ? std::nullopt : address_of(info);
      const bool is_script = function && has_name(*function);
      // Further out, the pc of an interpreted function is always the same built-in.
      const bool tells_more = is_own ? has_name(pc) : !is_script || (is_innermost && module_of(pc) != kNoModule);
      if (tells_more) adopted.push_back(pc);
      if (is_script) adopted.push_back(*function);
    }
    stack = std::move(adopted);
  }

  std::vector<std::string> warnings() override {
    if ((is_understood() && !is_closed_) || has_perf_map()) return {};
    return {std::string("JavaScript functions have no names, since ") +
            (is_closed_ ? "the kernel does not let us read Node's memory"
                        : "this V8 does not describe its objects as those of Node 18 to 26 do") +
            ".\n  Start it with: node --perf-basic-prof --interpreted-frames-native-stack --no-turbo-inlining"};
  }

 private:
  [[nodiscard]] bool is_understood() const {
    return version_ >= kOldestV8 && version_ <= kNewestV8 && frames_.is_understood() && functions_.is_understood();
  }
  bool has_name(CodeAddress address) { return map().site_at(address) != nameless_; }

  CodeAddress name_pc(CodeAddress pc) {
    find_copies(pc);
    const CodeAddress builtin = in_file(pc);
    return builtin != 0 ? builtin : address_of(pc).value_or(pc);
  }

  /// For a built-in in a copy that V8 has mapped near its generated code; otherwise 0.
  CodeAddress in_file(CodeAddress pc) {
    const auto copy = std::ranges::find_if(
        copies_, [=](const process::Mapping& mapping) { return pc >= mapping.begin && pc < mapping.end; });
    if (copy == copies_.end()) return 0;
    if (module_ == kNoModule) module_ = symbolizer_.module_like(*exports_.file());
    const std::uint64_t offset = pc - copy->begin + copy->offset;
    for (const symbols::ElfFile::Segment& segment : exports_.file()->segments()) {
      if (module_ != kNoModule && segment.type == PT_LOAD && offset - segment.offset < segment.size)
        return code_address(module_, offset - segment.offset + segment.address);
    }
    return 0;
  }

  /// Once for each region that has code: each worker makes a copy of its own.
  void find_copies(CodeAddress pc) {
    constexpr int kRegionBits = 20;
    if (!searched_.insert(pc >> kRegionBits).second) return;
    auto mappings = process::parse_code_mappings(process::read_whole(process::process_folder(memory().pid()) + "maps"));
    if (mappings.empty()) return;
    std::erase_if(mappings, [&](const process::Mapping& mapping) { return mapping.inode != inode_; });
    copies_ = std::move(mappings);
  }

  CodeUnit read_unit(CodeAddress raw) override {
    if (!is_understood()) return {};
    if (module_of(raw) == unwind::kBytecodeModule) return read_function(raw);
    const CompiledCode::Code code = compiled_.around(raw);
    if (code.object == 0) return {};
    CodeUnit unit = code.is_baseline ? CodeUnit::of(code.instructions, nameless_, {}) : compiled_.read(code);
    if (unit.rows.empty())
      unit = CodeUnit::of(code.instructions,
                          map().add_site(map().add_function({.name = "[regular expression or stub]"}), 0), {});
    unit.is_current = while_unchanged({code.witness});
    return unit;
  }

  CodeUnit read_function(CodeAddress raw) {
    const V8Object info = offset_of(raw);
    if (!functions_.is_info(info)) return {};
    const std::optional<JavaScriptFunctions::Function> function = functions_.read(info);
    const auto [name, script] = functions_.witnesses_of(info);
    return CodeUnit::of({raw, raw + 1}, function ? map().add_site(function->id, 0) : nameless_,
                        while_unchanged({name, script}));
  }

  [[nodiscard]] SourceFunction function_in_perf_map(std::string_view name) const override {
    return javascript_function_in_perf_map(name);
  }

  Exports exports_;
  symbols::Symbolizer& symbolizer_;
  std::uint64_t inode_;
  bool is_closed_;
  int version_;
  V8Frames frames_;
  V8Heap heap_;
  JavaScriptFunctions functions_;
  CompiledCode compiled_;
  SiteId nameless_;
  ModuleId module_ = kNoModule;
  std::vector<process::Mapping> copies_;
  std::set<std::uint64_t> searched_;
};

}  // namespace

std::unique_ptr<symbols::Language> make_javascript(symbols::Symbolizer& symbolizer) {
  const auto open = [&symbolizer](int pid, const process::Mapping& file, CodeMap& map) {
    Exports exports(pid, file, {"v8dbg_", kV8VersionSymbol});
    return exports.empty() ? nullptr : std::make_unique<NodeProcess>(pid, file, std::move(exports), map, symbolizer);
  };
  return make_jit_language({.module = kFirstLanguageModule + 2,
                            .name = "[javascript]",
                            .library = "libnode.",
                            .may_be_linked_in = true,
                            .open = open},
                           symbolizer.scope());
}

}  // namespace causal::languages
