#include "selection/date_option.h"

#include <algorithm>
#include <array>
#include <ctime>
#include <optional>

#include "libcausal/base/error.h"
#include "libcausal/base/typed_values.h"
#include "libcausal/base/words.h"

namespace causal::selection {
namespace {

using std::chrono::system_clock;

/// Dates are kept within what 64 bits of nanoseconds can subtract.
constexpr double kLatestEpochSeconds = 4e9;

Date from_epoch(double seconds) { return Date(from_seconds(std::clamp(seconds, 0.0, kLatestEpochSeconds))); }

/// `parts` supplies what `format` leaves out. A fraction of a second and a zone may follow.
std::optional<Date> parse_calendar(const std::string& text, const char* format, std::tm parts) {
  parts.tm_hour = parts.tm_min = parts.tm_sec = 0;
  parts.tm_isdst = -1;
  const char* rest = strptime(text.c_str(), format, &parts);
  if (rest == nullptr) return std::nullopt;
  double fraction = 0;
  if (*rest == '.') rest = std::from_chars(rest, text.data() + text.size(), fraction, std::chars_format::fixed).ptr;
  if (*rest == '\0') return from_epoch(static_cast<double>(std::mktime(&parts))) + from_seconds(fraction);
  std::tm zone{};
  rest = strptime(rest, " %z", &zone);
  if (rest == nullptr || *rest != '\0') return std::nullopt;
  return from_epoch(static_cast<double>(timegm(&parts) - zone.tm_gmtoff)) + from_seconds(fraction);
}

std::optional<Date> parse_date_or_time(const std::string& text, Date end) {
  const std::time_t last_second = system_clock::to_time_t(end);
  std::tm last_day{};
  localtime_r(&last_second, &last_day);
  for (const char* format : {"%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M", "%Y-%m-%d",
                             "%H:%M:%S", "%H:%M"}) {
    if (const auto date = parse_calendar(text, format, last_day)) return date;
  }
  return std::nullopt;
}

}  // namespace

Date parse_date(const std::string& text, const std::string& option, const Landmarks& landmarks) {
  // No recording lasts 30 years, so such a number can only be a date.
  constexpr double kEarliestEpochSeconds = 1e9;
  const auto seconds = parse_number<double>(std::string_view(text).substr(text.starts_with('@') ? 1 : 0));
  if (seconds && *seconds >= kEarliestEpochSeconds) return from_epoch(*seconds);
  if (const auto date = parse_date_or_time(text, landmarks.end)) return *date;
  if (text == "now") return landmarks.now;
  const auto percent = text.ends_with('%') ? parse_number<double>(text.substr(0, text.size() - 1)) : std::nullopt;
  if (percent && *percent >= 0 && *percent <= 100) {
    return landmarks.start + from_seconds(to_seconds(landmarks.end - landmarks.start) * *percent / 100);
  }
  try {
    const auto duration = [&](const std::string& part) { return parse_duration(part, option); };
    if (text.ends_with("ago")) return landmarks.now - duration(text.substr(0, text.size() - 3));
    if (text.starts_with('-')) return landmarks.end - duration(text.substr(1));
    return landmarks.start + duration(text);
  } catch (const Error&) {
    throw Error(
        option + " cannot be " + excerpt(text) +
        ".\n  Give 90s or 50% (after the start), -5m (before the end), '5m ago', 14:30, or 2026-03-01T14:30:00Z.");
  }
}

std::string format_date(Date date) {
  const std::time_t seconds = system_clock::to_time_t(date);
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&seconds, &parts))};
}

}  // namespace causal::selection
