#include "libcausal/symbols/module.h"

#include <filesystem>

#include "libcausal/symbols/names.h"

namespace causal::symbols {

const LayoutRow& CodeFunction::row_at(std::uint64_t address) const {
  return *std::partition_point(rows.begin(), std::prev(rows.end()),
                               [&](const LayoutRow& row) { return row.range.end <= address; });
}

Module::Module(std::string path, std::unique_ptr<ElfFile> file, bool is_program, Scope scope,
               const DebugFolders& folders)
    : path_(std::move(path)), is_program_(is_program), scope_(std::move(scope)), file_(std::move(file)) {
  const std::string soname = file_ == nullptr ? "" : file_->dynamic().soname;
  // The kernel takes the loader for the program if it was asked to run one.
  if (is_dynamic_loader(soname)) is_program_ = false;
  name_ = is_program_ || soname.empty() ? std::filesystem::path(path_).filename().string() : soname;
  if (file_ == nullptr) return;
  if (!has_debug_sections(*file_)) debug_file_ = find_debug_file(*file_, path_, folders);
  // Inflating glibc's debug package takes a tenth of a second, for lines that nobody asked about.
  uses_debug_file_lines_ = debug_file_ != nullptr && (!is_system() || scope_.contains({.module_path = path_}));
  supplement_ = find_supplement(uses_debug_file_lines_ ? *debug_file_ : *file_, folders);
}

const ElfFile* Module::file() const {
  return file_ == nullptr || (!(symbols_ && debug_info_) && file_->was_overwritten()) ? nullptr : file_.get();
}

const SymbolTable& Module::symbols() {
  if (!symbols_) symbols_.emplace(*file_, debug_file_.get());
  return *symbols_;
}

DebugInfo& Module::debug_info() {
  // conda's Python has its debug information, which takes a second to read.
  if (!debug_info_ && interpreter_ != Interpreter::kNone &&
      !scope_.contains({.module_path = path_, .is_program = is_program_, .is_interpreter = true}))
    debug_info_.emplace();
  if (!debug_info_) debug_info_.emplace(uses_debug_file_lines_ ? *debug_file_ : *file_, supplement_.get());
  return *debug_info_;
}

bool Module::has_own_lines() {
  if (!has_own_lines_) {
    const auto is_own = [](const DebugUnit& unit) { return !is_system_source(unit.main_source()); };
    has_own_lines_ = file() != nullptr && std::ranges::any_of(debug_info().units(), is_own);
  }
  return *has_own_lines_;
}

bool Module::in_scope(std::string_view source) {
  auto known = sources_in_scope_.find(source);
  if (known == sources_in_scope_.end()) {
    const Scope::Code code{.module_path = path_,
                           .is_program = is_program_,
                           .source = source,
                           .module_has_own_lines = has_own_lines(),
                           .is_interpreter = interpreter_ != Interpreter::kNone};
    known = sources_in_scope_.emplace(source, scope_.contains(code)).first;
  }
  return known->second;
}

const CodeFunction* Module::function_at(std::uint64_t address) {
  if (file() == nullptr) return nullptr;
  DebugUnit* unit = debug_info().unit_at(address);
  const auto* described = unit == nullptr ? nullptr : unit->functions().find(address);
  const SymbolTable::Entry* symbol = symbols().find(address);
  if (described == nullptr && symbol == nullptr) return nullptr;

  const auto [known, is_new] = functions_.try_emplace(described != nullptr ? described->value.addr : symbol);
  CodeFunction& function = known->second;
  if (!is_new) return &function;
  function.unit = unit;
  function.inlinings = described != nullptr ? read_inlinings(described->value, *file_) : std::vector<Inlining>(1);
  if (function.parts().empty()) {
    function.inlinings.front().ranges =
        described != nullptr ? std::vector{described->range} : symbols().parts_of(*symbol);
  }
  function.symbol = symbols().find(function.entry());
  if (function.symbol != nullptr && !is_language_runtime(name_)) {
    function.folding = find_folding(*function.symbol, symbols(), debug_info(), described != nullptr);
  }
  static const std::vector<LineRow> kNoLines;
  function.rows = lay_out(function.inlinings, unit != nullptr ? unit->lines() : kNoLines);
  return &function;
}

std::string Module::name_of(const CodeFunction& function, std::size_t inlining) {
  if (inlining == 0 && !function.folding.name.empty()) return function.folding.name;
  return unique_name(plain_name_of(function, inlining), function.inlinings[inlining].entry, function.symbol);
}

std::string Module::unique_name(const std::string& name, const std::optional<Dwarf_Die>& entry,
                                const SymbolTable::Entry* symbol) {
  if (is_language_runtime(name_)) return name;
  if (!namesakes_) namesakes_.emplace(symbols(), debug_info());
  if (entry) return namesakes_->unique_name(name, *entry);
  return symbol == nullptr ? name : namesakes_->unique_name(name, symbol->value);
}

std::string Module::describe(const CodeFunction& function, const std::string& seen_under) {
  std::string name = name_of(function, 0);
  if (function.symbol == nullptr || name != offset_name(name_, function.entry())) return name;
  if (!call_graph_) call_graph_.emplace(*file_, symbols());
  const std::string description = call_graph_->describe(*function.symbol, seen_under);
  return description.empty() ? name : name + " [" + description + ']';
}

std::string Module::plain_name_of(const CodeFunction& function, std::size_t inlining) {
  const std::optional<Dwarf_Die>& entry = function.inlinings[inlining].entry;
  std::string name = entry ? debug_info().name_of(*entry) : "";
  if (inlining != 0) return name.empty() ? "[inlined]" : name;

  const std::string_view symbol = function.symbol != nullptr ? function.symbol->value.symbol : std::string_view();
  if (symbol.empty()) return name.empty() ? offset_name(name_, function.entry()) : name;
  if (function.symbol->value.is_stub) return readable_name(symbol) + "@plt";
  // glibc's own name for `write` is `__GI___libc_write`, and -gline-tables-only leaves out all scopes.
  const bool may_lack_scope = is_mangled(symbol) && name.find("::") == std::string::npos;
  return name.empty() || is_system() || may_lack_scope ? readable_name(symbol) : name;
}

std::vector<Frame> Module::frames_of(const CodeFunction& function, const LayoutRow& row) {
  const bool is_stub = function.symbol != nullptr && function.symbol->value.is_stub;
  std::vector<Frame> frames;
  std::uint32_t file = row.file;
  std::uint32_t line = row.line;
  for (std::size_t index = row.inlining;; index = function.inlinings[index].caller) {
    Frame& frame = frames.emplace_back(Frame{.function = name_of(function, index), .module = name_});
    if (line != 0 && file < function.unit->sources().size()) {
      frame.file = function.unit->sources()[file];
      frame.line = static_cast<int>(line);
    }
    frame.inlined = index != 0;
    frame.in_scope = !is_stub && in_scope(frame.file);
    if (index == 0 && function.folding.is_of_many_sources)
      frame = {frame.function, "", 0, name_, false, frame.in_scope};
    if (index == 0) return frames;
    file = function.inlinings[index].call_file;
    line = function.inlinings[index].call_line;
  }
}

std::vector<Frame> Module::frames_at(std::uint64_t address) {
  if (const CodeFunction* function = function_at(address)) return frames_of(*function, function->row_at(address));
  // With no bounds it cannot be a target, so its time goes to its caller.
  return {{.function = offset_name(name_, address), .module = name_}};
}

}  // namespace causal::symbols
