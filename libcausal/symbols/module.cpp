#include "libcausal/symbols/module.h"

#include <filesystem>

#include "libcausal/symbols/debug_file.h"
#include "libcausal/symbols/names.h"

namespace causal::symbols {

const LayoutRow& CodeFunction::row_at(std::uint64_t address) const {
  return *std::partition_point(rows.begin(), std::prev(rows.end()),
                               [&](const LayoutRow& row) { return row.range.end <= address; });
}

Module::Module(std::string path, std::unique_ptr<ElfFile> file, bool is_program, Scope scope)
    : path_(std::move(path)), is_program_(is_program), scope_(std::move(scope)), file_(std::move(file)) {
  if (file_ != nullptr && !is_program) name_ = file_->dynamic().soname;
  if (name_.empty()) name_ = std::filesystem::path(path_).filename();
  if (file_ != nullptr && !has_debug_sections(*file_)) debug_file_ = find_debug_file(*file_, path_);
}

const SymbolTable& Module::symbols() {
  if (!symbols_) symbols_.emplace(*file_, debug_file_.get());
  return *symbols_;
}

DebugInfo& Module::debug_info() {
  if (debug_info_) return *debug_info_;
  // Inflating glibc's debug package takes a tenth of a second, for lines that nobody asked about.
  const bool wants_lines = !is_system() || scope_.contains({.module_path = path_});
  return debug_info_.emplace(debug_file_ != nullptr && wants_lines ? *debug_file_ : *file_);
}

bool Module::has_own_lines() {
  if (!has_own_lines_) {
    const auto is_own = [](const DebugUnit& unit) { return !is_system_source(unit.main_source()); };
    has_own_lines_ = file_ != nullptr && std::ranges::any_of(debug_info().units(), is_own);
  }
  return *has_own_lines_;
}

bool Module::in_scope(std::string_view source) {
  auto known = sources_in_scope_.find(source);
  if (known == sources_in_scope_.end()) {
    known = sources_in_scope_.emplace(source, scope_.contains({path_, is_program_, source, has_own_lines()})).first;
  }
  return known->second;
}

const CodeFunction* Module::function_at(std::uint64_t address) {
  if (file_ == nullptr) return nullptr;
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
  static const std::vector<LineRow> kNoLines;
  function.rows = lay_out(function.inlinings, unit != nullptr ? unit->lines() : kNoLines);
  return &function;
}

std::string Module::name_of(const CodeFunction& function, std::size_t inlining) {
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
