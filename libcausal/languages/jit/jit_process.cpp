#include "libcausal/languages/jit/jit_process.h"

#include <algorithm>
#include <cerrno>

#include "libcausal/base/clock.h"
#include "libcausal/process/process_memory.h"
#include "libcausal/symbols/names.h"

namespace causal::languages {
namespace {

/// Code is freed only once no thread has been in it for a whole collection, and its place is filled later still.
constexpr Nanoseconds kTrustedFor = std::chrono::milliseconds(50);

}  // namespace

bool JitProcess::is_current(Units::iterator unit) {
  const Nanoseconds now = monotonic_now();
  Known& known = unit->second;
  if (now - known.checked < kTrustedFor) return true;
  known.checked = now;
  if (map_.unit_at(known.start).is_current()) return true;
  units_.erase(unit);
  return false;
}

bool JitProcess::has(CodeAddress start) {
  const auto unit = units_.find(map_.unit_at(start).rows.front().begin);
  return unit != units_.end() && unit->second.start == start && is_current(unit);
}

std::optional<CodeAddress> JitProcess::address_of(CodeAddress raw) {
  if (auto unit = units_.upper_bound(raw); unit != units_.begin() && raw < (--unit)->second.raw_end && is_current(unit))
    return map_.address_in(unit->second.start, raw);
  CodeUnit unit = unit_in_process(raw);
  if (unit.rows.empty()) unit = unit_in_perf_map(raw);
  if (unit.rows.empty()) return std::nullopt;
  const AddressRange range{unit.rows.front().begin, unit.end};
  auto first = units_.lower_bound(range.begin);
  if (first != units_.begin() && std::prev(first)->second.raw_end > range.begin) --first;
  units_.erase(first, units_.lower_bound(range.end));
  unit.pid = memory_.pid();
  const CodeAddress start = map_.add_unit(std::move(unit));
  units_[range.begin] = {start, range.end, monotonic_now()};
  return map_.address_in(start, raw);
}

CodeUnit JitProcess::unit_in_process(CodeAddress raw) {
  const Nanoseconds now = monotonic_now();
  if (const auto tried = unreadable_.find(raw); tried != unreadable_.end() && now - tried->second < kTrustedFor)
    return {};
  memory_.forget();
  CodeUnit unit = read_unit(raw);
  if (!unit.rows.empty() && raw >= unit.rows.front().begin && raw < unit.end) return unit;
  constexpr std::size_t kMostUnreadable = 1 << 16;
  if (unreadable_.size() == kMostUnreadable) unreadable_.clear();
  unreadable_[raw] = now;
  return {};
}

CodeUnit JitProcess::unit_in_perf_map(CodeAddress raw) {
  if (module_of(raw) != kNoModule) return {};
  perf_map_.refresh();
  const std::string name(perf_map_.name_at(raw));
  if (name.empty()) return {};
  const AddressRange range = perf_map_.range_at(raw);
  return CodeUnit::of(range, map_.add_site(map_.add_function(function_in_perf_map(name)), 0), [this, range, name] {
    perf_map_.refresh();
    return perf_map_.range_at(range.begin) == range && perf_map_.name_at(range.begin) == name;
  });
}

bool JitProcess::has_perf_map() {
  perf_map_.refresh();
  return !perf_map_.empty();
}

CodeAddress JitProcess::stand_in_for(CodeAddress raw) {
  const auto [known, is_new] = stand_ins_.try_emplace(raw);
  if (is_new) {
    const FunctionId function = map_.add_function({.name = symbols::offset_name(map_.name(), raw)});
    known->second = map_.add_unit(CodeUnit::of({raw, raw + 1}, map_.add_site(function, 0), {}));
  }
  return known->second;
}

std::function<bool()> JitProcess::while_unchanged(std::initializer_list<std::uint64_t> addresses) {
  std::vector<std::pair<std::uint64_t, std::uint32_t>> witnesses;
  for (const std::uint64_t address : addresses) witnesses.emplace_back(address, memory_.at<std::uint32_t>(address));
  return [pid = memory_.pid(), witnesses = std::move(witnesses)] {
    return std::ranges::all_of(witnesses, [=](const auto& witness) {
      std::uint32_t value = 0;
      // The last samples of a process come after its end.
      return !process::read_object(pid, witness.first, value) || value == witness.second;
    });
  };
}

void JitProcess::age_memory() {
  if (const Nanoseconds now = monotonic_now(); now - memory_since_ > kTrustedFor) {
    memory_.forget();
    memory_since_ = now;
  }
}

bool JitProcess::is_closed(std::uint64_t address) const {
  std::byte byte{};
  return !process::read_object(memory_.pid(), address, byte) && (errno == EPERM || errno == ENOSYS || errno == EACCES);
}

}  // namespace causal::languages
