#include "libcausal/profile/process_roster.h"

#include <utility>

#include "libcausal/base/short_name.h"
#include "libcausal/base/words.h"
#include "libcausal/profile/process_names.h"

namespace causal::inline profile {
namespace {

std::size_t hash_of_line(std::string_view line) {
  return std::hash<std::string_view>()(command::without_padding(line));
}

std::string_view first_word_of(std::string_view line) {
  return command::without_padding(command::before_first(line, '\0'));
}

/// The words with which both begin, if that is more than the program's name. Otherwise the later one.
std::string lasting_title(const std::string& earlier, const std::string& later) {
  std::string_view ours = earlier;
  std::string_view theirs = later;
  std::size_t words = 0;
  std::size_t length = 0;
  for (; !ours.empty() && take_word(ours) == take_word(theirs); ++words) length = earlier.size() - ours.size();
  return words > 1 ? earlier.substr(0, length) : later;
}

}  // namespace

ProcessRoster::Live& ProcessRoster::begin(int pid, int parent, std::string_view line,
                                          std::optional<ProcessId> original) {
  // A service that forks for each request may be recorded for months.
  constexpr std::size_t kMostBytes = std::size_t{16} << 20;
  Live& live = live_[pid] = {{}, hash_of_line(line), line.size(), std::string(first_word_of(line))};
  if (bytes_ >= kMostBytes) return live;
  live.entry = processes_.size();
  processes_.push_back({pid, parent, original ? processes_[*original].command : command_of(line)});
  bytes_ += sizeof(Process) + line.size() + processes_.back().command.size() * sizeof(std::string);
  return live;
}

void ProcessRoster::note_fork(int pid, int parent, std::string_view line, Nanoseconds time) {
  note_title(parent, line);
  begin(pid, parent, line, entry_of(parent)).forked_at = time;
}

void ProcessRoster::note_exec(int pid, int parent, std::string_view line, Nanoseconds time) {
  // A copy that lives no longer than this was made only to start the program, and is no step of its own.
  constexpr std::chrono::milliseconds kLaunchTime(20);
  const auto known = live_.find(pid);
  if (known == live_.end() || !known->second.entry) return (void)begin(pid, parent, line);
  Live& live = known->second;
  const bool was_observed = live.line_hash == hash_of_line(line) && processes_[*live.entry].parent_pid == parent;
  if (!was_observed && (!live.forked_at || time - *live.forked_at > kLaunchTime)) return (void)begin(pid, parent, line);
  live = {live.entry, hash_of_line(line), line.size(), std::string(first_word_of(line))};
  processes_[*live.entry].command = command_of(line);
}

void ProcessRoster::note_title(int pid, std::string_view line) {
  const auto known = live_.find(pid);
  if (known == live_.end() || !known->second.entry) return;
  Live& live = known->second;
  live.line_hash = hash_of_line(line);
  if (std::exchange(live.first_word, first_word_of(line)) == first_word_of(line)) return;
  std::vector<std::string> title = command_of(live.first_word);
  if (title.empty()) return;
  std::vector<std::string>& command = processes_[*live.entry].command;
  if (std::exchange(live.has_title, true) && !command.empty()) title = {lasting_title(command.front(), title.front())};
  command = std::move(title);
}

void ProcessRoster::observe(int pid, int parent, std::string_view line) {
  const std::string_view words = command::without_padding(line);
  if (words.empty()) return;  // It has ended, or is in the middle of `exec`.
  const auto known = live_.find(pid);
  if (known == live_.end()) return (void)begin(pid, parent, line);
  if (known->second.line_hash == hash_of_line(line) || !known->second.entry) return;
  // The kernel shows the room that the arguments had, or a title that has outgrown it.
  if (line.size() == known->second.line_size || command::is_title(first_word_of(line))) return note_title(pid, line);
  begin(pid, parent != 0 ? parent : processes_[*known->second.entry].parent_pid, line);
}

std::optional<ProcessId> ProcessRoster::entry_of(int pid) const {
  const auto known = live_.find(pid);
  return known == live_.end() ? std::nullopt : known->second.entry;
}

}  // namespace causal::profile
