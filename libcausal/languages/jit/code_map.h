// All the code that a JIT has been seen to run, under addresses that stay true when it is moved or thrown away.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "libcausal/symbols/language.h"
#include "libcausal/symbols/scope.h"

namespace causal::languages {

/// A function as its author sees it, whatever its tier.
struct SourceFunction {
  std::string name;  ///< With its classes and packages, parted by dots.
  std::string file;
  bool shows_file = false;  ///< In the name of its frames, for a language whose names alone are seldom unique.
  int line = 0;             ///< Where it begins, if `shows_file`.
  std::string origin;       ///< What `Scope` judges it by; empty for code that the runtime made up.

  friend auto operator<=>(const SourceFunction&, const SourceFunction&) = default;
};

using FunctionId = std::uint32_t;
/// A line of a function, with the calls that were inlined to get there.
using SiteId = std::uint32_t;
constexpr SiteId kNoSite = 0;

/// One compilation, or one function's bytecode. Its addresses are as in the stacks of its process.
struct CodeUnit {
  struct Row {
    CodeAddress begin;
    SiteId site;
  };

  std::vector<Row> rows;  ///< Ascending. None for an address that could not be read.
  CodeAddress end = 0;
  /// Asks the process whether the code is still there.
  std::function<bool()> is_current;
  int pid = 0;

  /// For code of one site.
  static CodeUnit of(AddressRange range, SiteId site, std::function<bool()> is_current) {
    return {{{range.begin, site}}, range.end, std::move(is_current)};
  }

  /// From `begin` on, the code is of `site`. Ignores what goes backwards or lies past the end.
  void add(CodeAddress begin, SiteId site);
};

/// Pure. An address is a unit's number and one of its rows, so each compilation is a function to the planner.
class CodeMap {
 public:
  CodeMap(ModuleId module, std::string name, symbols::Scope scope);

  [[nodiscard]] ModuleId module() const { return module_; }
  [[nodiscard]] const std::string& name() const { return name_; }

  FunctionId add_function(const SourceFunction& function);
  SiteId add_site(FunctionId function, int line, SiteId caller = kNoSite);
  /// Returns the address of its first row.
  CodeAddress add_unit(CodeUnit unit);
  /// Innermost first.
  [[nodiscard]] std::vector<Frame> frames_of(SiteId site) const;
  [[nodiscard]] std::size_t unit_count() const { return units_.size(); }

  /// Of an address that `add_unit` or `address_in` gave.
  [[nodiscard]] CodeUnit& unit_at(CodeAddress address);
  [[nodiscard]] SiteId site_at(CodeAddress address) const;
  /// The address for `raw`, which lies in the unit at `start`.
  [[nodiscard]] CodeAddress address_in(CodeAddress start, CodeAddress raw);
  /// Calls `visit` with the start of each unit that has some of `own`, and with that part in raw addresses.
  void for_each_place(AddressRange own, const std::function<void(CodeAddress, AddressRange)>& visit) const;

  // As those of `symbols::Language`.
  const std::vector<Frame>& frames_at(CodeAddress address);
  [[nodiscard]] static CodeAddress function_start(CodeAddress address);
  [[nodiscard]] std::vector<AddressRange> ranges_where(CodeAddress inside, const symbols::FramePredicate& test) const;
  [[nodiscard]] symbols::LineMatch line_ranges(std::string_view file_suffix, int line) const;
  [[nodiscard]] symbols::FunctionMatch function_ranges(std::string_view name) const;

 private:
  struct Function {
    SourceFunction source;
    std::string shown;
    bool in_scope;
  };

  struct Site {
    FunctionId function;
    int line;
    SiteId caller;  ///< Always an earlier one.

    friend auto operator<=>(const Site&, const Site&) = default;
  };

  /// The code in which some frame is at a site that passes `test`.
  [[nodiscard]] std::vector<AddressRange> ranges_under(const std::function<bool(const Site&)>& test) const;

  ModuleId module_;
  std::string name_;
  symbols::Scope scope_;
  std::vector<Function> functions_;
  std::map<SourceFunction, FunctionId> function_ids_;
  std::map<std::string, FunctionId> first_shown_as_;
  std::vector<Site> sites_;
  std::map<Site, SiteId> site_ids_;
  std::vector<CodeUnit> units_;
  std::unordered_map<SiteId, std::vector<Frame>> frames_;
};

}  // namespace causal::languages
