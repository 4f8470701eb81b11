#include "formats/pprof_counts.h"

#include <algorithm>
#include <map>

#include "formats/sample_collector.h"

namespace causal::formats::pprof {
namespace {

bool is_count(const ValueType& value) { return value.unit == "count" || value.unit == "samples" || value.unit.empty(); }

/// 0 for what is no time.
double nanoseconds_in(const std::string& unit) {
  static const std::map<std::string, double> kUnits{
      {"nanoseconds", 1}, {"microseconds", 1e3}, {"milliseconds", 1e6}, {"seconds", 1e9}};
  const auto found = kUnits.find(unit);
  return found == kUnits.end() ? 0 : found->second;
}

/// `alloc` for both `alloc_objects` and `alloc_space`.
std::string stem_of(const Column& column) { return column.type.substr(0, column.type.find_last_of("_-")); }

/// The columns that tell of the same samples as `shown`, which comes first.
std::vector<std::size_t> columns_like(const std::vector<Column>& columns, std::size_t shown) {
  std::vector<std::size_t> found{shown};
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const Column& column = columns[index];
    const bool is_partner = columns.size() == 2 && is_count(column) != is_count(columns[shown]);
    const bool counts_for_all = column.type == "samples" || column.type == "sample";
    if (index != shown && (is_partner || counts_for_all || stem_of(column) == stem_of(columns[shown])))
      found.push_back(index);
  }
  return found;
}

/// What one sample adds to a column.
std::optional<double> step_of(const Column& column, const ValueType& period_type, double period) {
  const double unit = nanoseconds_in(column.unit);
  if (unit > 0) {
    period *= nanoseconds_in(period_type.unit) / unit;
  } else if (is_count(column) ? column.type != period_type.type : column.unit != period_type.unit) {
    period = 0;
  }
  // A period of one nanosecond or byte is a filler, and no record holds much less than one sample.
  const bool is_filler = is_count(column) ? period < 1 : period * std::max(unit, 1.0) <= 1;
  if (!is_filler && column.least >= period / 2) return period;
  return unit > 0 && column.guess.period(unit) == column.least ? std::optional(column.least) : std::nullopt;
}

}  // namespace

void Column::add(std::int64_t value) {
  if (value <= 0) return;
  least = std::min(least, static_cast<double>(value));
  guess.add(static_cast<double>(value));
}

bool Column::counts_samples() const {
  return is_count(*this) && (type.ends_with("sample") || type.ends_with("samples"));
}

SampleCounter::SampleCounter(const std::vector<Column>& columns, std::size_t shown, const ValueType& period_type,
                             double period) {
  const std::vector<std::size_t> alike = columns_like(columns, shown);
  for (const std::size_t index : alike) {
    if (!columns[index].counts_samples()) continue;
    bounds_ = {{index, 1}};
    return;
  }
  for (const std::size_t index : alike) {
    if (const auto step = step_of(columns[index], period_type, period)) bounds_.push_back({index, *step});
  }
  // One large allocation spans many periods. With no period, only single events show that none were scaled up.
  const bool has_period = knows_counts();
  for (const std::size_t index : alike) {
    if (is_count(columns[index]) && (has_period || (period <= 1 && columns[index].least == 1)))
      bounds_.push_back({index, 1});
  }
}

std::uint32_t SampleCounter::count(std::span<const std::int64_t> values) const {
  double least = knows_counts() ? std::numeric_limits<double>::max() : 0;
  for (const Bound& bound : bounds_)
    least = std::min(least, std::round(static_cast<double>(values[bound.column]) / bound.step));
  return clamped_count(least);
}

}  // namespace causal::formats::pprof
