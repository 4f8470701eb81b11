#include "libcausal/languages/jit/code_map.h"

#include <algorithm>
#include <set>

namespace causal::languages {
namespace {

constexpr int kRowBits = 20;
constexpr std::uint64_t kMostRows = 1 << kRowBits;
constexpr const char* kAnonymous = "<anonymous>";

std::size_t unit_of(CodeAddress address) { return offset_of(address) >> kRowBits; }
std::size_t row_of(CodeAddress address) { return address % kMostRows; }

bool has_tail(std::string_view text, std::string_view tail, char separator) {
  return text == tail || (text.ends_with(tail) && text[text.size() - tail.size() - 1] == separator);
}

/// `render (pages.js)`. With no line in it, a name outlives edits to the file.
std::string shown_name(const SourceFunction& function, bool with_line) {
  if (!function.shows_file) return function.name;
  return (function.name.empty() ? kAnonymous : function.name) + " (" +
         function.file.substr(function.file.starts_with("node:") ? 0 : function.file.rfind('/') + 1) +
         (with_line ? ':' + std::to_string(function.line) : "") + ')';
}

bool is_named(const SourceFunction& function, std::string_view typed) {
  if (const std::size_t colon = typed.find(':'); colon != std::string_view::npos && !function.file.empty() &&
                                                 has_tail(function.file, typed.substr(0, colon), '/')) {
    typed.remove_prefix(colon + 1);
  }
  return has_tail(function.name, typed, '.') || has_tail(function.name, typed, '$') ||
         (typed.ends_with(')') && typed == shown_name(function, true));
}

}  // namespace

void CodeUnit::add(CodeAddress begin, SiteId site) {
  if (begin >= end || rows.size() == kMostRows || (!rows.empty() && begin < rows.back().begin)) return;
  if (!rows.empty() && rows.back().begin == begin) rows.pop_back();
  if (rows.empty() || rows.back().site != site) rows.push_back({begin, site});
}

CodeMap::CodeMap(ModuleId module, std::string name, symbols::Scope scope)
    : module_(module), name_(std::move(name)), scope_(std::move(scope)) {
  sites_.push_back({add_function({.name = "[unknown]"}), 0, kNoSite});
}

FunctionId CodeMap::add_function(const SourceFunction& function) {
  const auto [known, is_new] = function_ids_.try_emplace(function, functions_.size());
  if (!is_new) return known->second;
  std::string shown = shown_name(function, function.name.empty());
  // Methods of two classes in one file must not be taken for one.
  if (!first_shown_as_.emplace(shown, known->second).second) shown = shown_name(function, true);
  const bool in_scope = !function.origin.empty() && scope_.contains({.module_path = name_, .source = function.origin});
  functions_.push_back({function, std::move(shown), in_scope});
  return known->second;
}

SiteId CodeMap::add_site(FunctionId function, int line, SiteId caller) {
  const auto [known, is_new] = site_ids_.try_emplace({function, line, caller}, sites_.size());
  if (is_new) sites_.push_back(known->first);
  return known->second;
}

CodeAddress CodeMap::add_unit(CodeUnit unit) {
  unit.rows.shrink_to_fit();
  units_.push_back(std::move(unit));
  return code_address(module_, (units_.size() - 1) << kRowBits);
}

CodeUnit& CodeMap::unit_at(CodeAddress address) { return units_[unit_of(address)]; }

SiteId CodeMap::site_at(CodeAddress address) const {
  // The program can write any address into a sample.
  if (unit_of(address) >= units_.size()) return kNoSite;
  const std::vector<CodeUnit::Row>& rows = units_[unit_of(address)].rows;
  return row_of(address) < rows.size() ? rows[row_of(address)].site : kNoSite;
}

CodeAddress CodeMap::address_in(CodeAddress start, CodeAddress raw) {
  const std::vector<CodeUnit::Row>& rows = unit_at(start).rows;
  return start + (std::ranges::upper_bound(rows, raw, {}, &CodeUnit::Row::begin) - rows.begin() - 1);
}

void CodeMap::for_each_place(AddressRange own, const std::function<void(CodeAddress, AddressRange)>& visit) const {
  for (CodeAddress first = own.begin; first < own.end && unit_of(first) < units_.size();) {
    const CodeAddress start = function_start(first);
    const CodeUnit& unit = units_[unit_of(first)];
    const auto raw_at = [&](std::uint64_t row) { return row < unit.rows.size() ? unit.rows[row].begin : unit.end; };
    visit(start, {raw_at(first - start), raw_at(own.end - start)});
    first = start + kMostRows;
  }
}

std::vector<Frame> CodeMap::frames_of(SiteId site) const {
  std::vector<Frame> frames;
  do {
    const auto& [id, line, caller] = sites_[site];
    const Function& function = functions_[id];
    frames.push_back({function.shown, function.source.file, line, name_, caller != kNoSite, function.in_scope});
    site = caller;
  } while (site != kNoSite);
  return frames;
}

const std::vector<Frame>& CodeMap::frames_at(CodeAddress address) {
  std::vector<Frame>& frames = frames_[site_at(address)];
  if (frames.empty()) frames = frames_of(site_at(address));
  return frames;
}

CodeAddress CodeMap::function_start(CodeAddress address) { return address - row_of(address); }

std::vector<AddressRange> CodeMap::ranges_where(CodeAddress inside, const symbols::FramePredicate& test) const {
  std::vector<AddressRange> ranges;
  std::unordered_map<SiteId, bool> passed;
  for (CodeAddress address = function_start(inside); site_at(address) != kNoSite; ++address) {
    const auto [known, is_new] = passed.try_emplace(site_at(address));
    if (is_new) known->second = test(frames_of(known->first));
    if (known->second) ranges.push_back({address, address + 1});
  }
  return symbols::merged(std::move(ranges));
}

std::vector<AddressRange> CodeMap::ranges_under(const std::function<bool(const Site&)>& test) const {
  std::vector<char> is_under(sites_.size());
  for (SiteId id = 1; id < sites_.size(); ++id)
    is_under[id] = static_cast<char>(is_under[sites_[id].caller] != 0 || test(sites_[id]));
  std::vector<AddressRange> ranges;
  for (std::size_t unit = 0; unit < units_.size(); ++unit) {
    CodeAddress address = code_address(module_, unit << kRowBits);
    for (const CodeUnit::Row& row : units_[unit].rows) {
      if (is_under[row.site] != 0) ranges.push_back({address, address + 1});
      ++address;
    }
  }
  return symbols::merged(std::move(ranges));
}

symbols::LineMatch CodeMap::line_ranges(std::string_view file_suffix, int line) const {
  std::vector<char> is_in_file;
  for (const Function& function : functions_) {
    // A Java class knows only the end of its source's path.
    const std::string& file = function.source.file;
    is_in_file.push_back(
        static_cast<char>(!file.empty() && (has_tail(file, file_suffix, '/') || has_tail(file_suffix, file, '/'))));
  }
  std::set<std::string> files;
  std::set<int> lines;
  symbols::LineMatch match{.ranges = ranges_under([&](const Site& site) {
                             if (is_in_file[site.function] == 0 || site.line == 0) return false;
                             lines.insert(site.line);
                             if (site.line == line) files.insert(functions_[site.function].source.file);
                             return site.line == line;
                           })};
  match.files.assign(files.begin(), files.end());
  if (!match.ranges.empty()) return match;
  const auto next = lines.upper_bound(line);
  if (next != lines.begin()) match.nearest_lines.push_back(*std::prev(next));
  if (next != lines.end()) match.nearest_lines.push_back(*next);
  return match;
}

symbols::FunctionMatch CodeMap::function_ranges(std::string_view name) const {
  if (name.starts_with(name_ + ':')) name.remove_prefix(name_.size() + 1);
  std::set<FunctionId> named;
  for (FunctionId id = 0; id < functions_.size(); ++id) {
    const Function& function = functions_[id];
    // `run` means the user's methods of that name, and not the JDK's too, whose own are seen first.
    const bool is_qualified = name.find_first_of(".:") != std::string_view::npos;
    if (function.shown == name || ((function.in_scope || is_qualified) && is_named(function.source, name)))
      named.insert(id);
  }
  symbols::FunctionMatch match;
  if (!named.empty()) match.ranges = ranges_under([&](const Site& site) { return named.contains(site.function); });
  std::set<std::string> names;
  for (const FunctionId id : named) names.insert(functions_[id].shown);
  match.names.assign(names.begin(), names.end());
  return match;
}

}  // namespace causal::languages
