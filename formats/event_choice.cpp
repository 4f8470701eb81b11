#include "formats/event_choice.h"

#include <algorithm>

#include "libcausal/base/error.h"
#include "libcausal/base/figures.h"
#include "libcausal/base/words.h"

namespace causal::formats {
namespace {

std::string list_events(const std::vector<std::string>& events) {
  constexpr std::size_t kMostShown = 20;
  std::string list;
  for (std::size_t index = 0; index < std::min(events.size(), kMostShown); ++index) {
    list += (index == 0 ? "" : ", ") + (events[index].empty() ? "an unnamed one" : events[index]);
  }
  return events.size() > kMostShown ? list + " and more" : list;
}

}  // namespace

std::size_t choose_event(const std::vector<std::string>& events, std::size_t usual, const std::string& wanted,
                         const std::string& file, std::vector<Warning>& warnings) {
  if (wanted.empty()) {
    if (events.size() > 1) {
      warnings.push_back({file + " has " + figures::counted(events.size(), "event") + " (" + list_events(events) +
                          "). Showing " + events[usual] + "; --event chooses another."});
    }
    return usual;
  }
  if (const auto exact = std::ranges::find(events, wanted); exact != events.end()) return exact - events.begin();
  const auto is_meant = [&](const std::string& event) {
    return event.starts_with(wanted + ":") || event.starts_with(wanted + "/") || event.ends_with(":" + wanted);
  };
  const auto matches = std::ranges::count_if(events, is_meant);
  if (matches == 1) return std::ranges::find_if(events, is_meant) - events.begin();
  throw Error(std::string(matches == 0 ? "it has no event" : "it has several events") + " named " + excerpt(wanted) +
              ".\n  Give --event one of: " + list_events(events));
}

}  // namespace causal::formats
