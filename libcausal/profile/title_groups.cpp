#include "libcausal/profile/title_groups.h"

#include <map>
#include <set>
#include <utility>

#include "libcausal/base/short_name.h"

namespace causal::inline profile {
namespace {

/// The text between numbers, and the numbers, by turns.
std::vector<std::string_view> split_at_numbers(std::string_view title) {
  constexpr std::string_view kDigits = "0123456789";
  std::vector<std::string_view> parts;
  while (!title.empty()) {
    const bool is_number = parts.size() % 2 == 1;
    parts.push_back(title.substr(0, is_number ? title.find_first_not_of(kDigits) : title.find_first_of(kDigits)));
    title.remove_prefix(parts.back().size());
  }
  return parts;
}

std::string without_numbers(std::string_view title) {
  const std::vector<std::string_view> parts = split_at_numbers(title);
  std::string shape;
  for (std::size_t i = 0; i < parts.size(); ++i) shape += i % 2 == 1 ? "*" : parts[i];
  return shape;
}

/// A process whose status never changed has kept it in its title. Others show where the lasting part ends.
std::string_view shortest_alike(std::string_view shape, const std::set<std::string, std::less<>>& shapes) {
  for (std::size_t end = shape.find(' '); (end = shape.find(' ', end + 1)) != std::string_view::npos;) {
    if (const auto shorter = shapes.find(shape.substr(0, end)); shorter != shapes.end()) return *shorter;
  }
  return shape;
}

std::string common_title(std::string_view shape, const std::vector<std::string*>& titles) {
  std::vector<std::string_view> parts = split_at_numbers(*titles.front());
  const std::size_t numbers = std::ranges::count(shape, '*');
  if (titles.front()->find('*') != std::string::npos || parts.size() < 2 * numbers) return std::string(shape);
  for (const std::string* title : titles) {
    const std::vector<std::string_view> own = split_at_numbers(*title);
    for (std::size_t i = 1; i < 2 * numbers; i += 2) parts[i] = i < own.size() && own[i] == parts[i] ? parts[i] : "*";
  }
  std::string name;
  std::size_t next = 1;
  for (const char letter : shape)
    name += letter == '*' ? parts[std::exchange(next, next + 2)] : std::string_view(&letter, 1);
  return name;
}

}  // namespace

std::vector<std::string> group_titles(const Profile& profile, std::vector<std::string> labels) {
  std::vector<std::pair<std::string*, std::string>> titled;
  std::set<std::string, std::less<>> shapes;
  for (ThreadId id = 0; id < labels.size(); ++id) {
    const std::optional<ProcessId> process = profile.threads[id].process;
    if (!process || profile.processes[*process].command.size() != 1 || !command::is_title(labels[id])) continue;
    shapes.insert(titled.emplace_back(&labels[id], without_numbers(labels[id])).second);
  }
  std::map<std::string_view, std::vector<std::string*>> groups;
  for (const auto& [label, shape] : titled) groups[shortest_alike(shape, shapes)].push_back(label);
  for (const auto& [shape, members] : groups) {
    const std::string name = common_title(shape, members);
    for (std::string* label : members) *label = name;
  }
  return labels;
}

}  // namespace causal::inline profile
