#include "libcausal/profile/process_names.h"

#include <boost/algorithm/string/join.hpp>
#include <map>
#include <set>

#include "libcausal/base/secrets.h"
#include "libcausal/base/short_name.h"
#include "libcausal/base/text.h"
#include "libcausal/profile/title_groups.h"

namespace causal::inline profile {
namespace {

using Command = std::vector<std::string>;

/// Null where the profile does not say.
const Command* command_of_thread(const Profile& profile, const Thread& thread) {
  if (thread.process) return &profile.processes[*thread.process].command;
  const bool is_first_process = thread.pid != 0 && thread.pid == profile.threads.front().pid;
  return is_first_process && !profile.command.empty() ? &profile.command : nullptr;
}

/// A distinct command line.
struct Step {
  std::string name;
  std::vector<std::string_view> pieces;  ///< What could tell it from others, the best first.
  std::size_t folders = 0;               ///< So many of those are the folders of its subject.
};

void add_pieces(std::string_view word, std::vector<std::string_view>& pieces) {
  if (command::is_temporary(word)) return;
  while (!word.empty()) {
    const std::string_view piece = word.substr(word.find_last_of("/=") + 1);
    if (command::ShortName::is_telling(piece)) pieces.push_back(piece);
    word.remove_suffix(std::min(word.size(), piece.size() + 1));
  }
}

Step describe_step(std::string_view line) {
  const command::ShortName name(line);
  Step step{std::string(name.text())};
  add_pieces(name.subject(), step.pieces);
  step.folders = step.pieces.size();
  if (command::is_title(take_field(line, '\0'))) return step;
  while (!line.empty()) {
    for (std::string_view word = take_field(line, '\0'); !word.empty();) add_pieces(take_field(word, ' '), step.pieces);
  }
  return step;
}

/// Gives each the piece that the fewest of the others have. What all have, or a mere option, tells nothing.
void tell_apart(const std::vector<Step*>& namesakes) {
  std::map<std::string_view, std::size_t> owners;
  for (const Step* step : namesakes) {
    for (const std::string_view piece : std::set(step->pieces.begin(), step->pieces.end())) ++owners[piece];
  }
  for (Step* step : namesakes) {
    const auto rank = [&](std::string_view piece) { return std::pair(owners[piece], piece.starts_with('-')); };
    const auto best = std::ranges::min_element(step->pieces, {}, rank);
    if (best == step->pieces.end() || owners[*best] == namesakes.size()) continue;
    const bool is_folder = std::cmp_less(best - step->pieces.begin(), step->folders);
    step->name += is_folder ? " (" + std::string(*best) + ")" : " " + std::string(*best);
  }
}

/// Whether the kernel gave the thread its name, after the program or script.
bool has_default_name(const Thread& thread, const Command& command) {
  constexpr std::size_t kLongestName = 15;
  return std::ranges::any_of(command, [&](const std::string& word) {
    if (&word == &command.front() && command::is_title(word))
      return thread.tid == thread.pid || word.starts_with(thread.name);
    const bool may_be_program = &word == &command.front() || thread.tid == thread.pid;
    return may_be_program && command::file_name(word).substr(0, kLongestName) == thread.name;
  });
}

std::vector<std::string> label_threads(const Profile& profile, bool only_where_shared) {
  const std::vector<std::string> steps = process_names(profile);
  std::map<std::string_view, std::set<std::string_view>> steps_by_name;
  std::set<std::string_view> all_steps;
  for (ThreadId id = 0; id < steps.size(); ++id) {
    if (!profile.threads[id].process) continue;
    steps_by_name[profile.threads[id].name].insert(steps[id]);
    all_steps.insert(steps[id]);
  }
  std::vector<std::string> labels;
  for (ThreadId id = 0; id < steps.size(); ++id) {
    const Thread& thread = profile.threads[id];
    std::string& label = labels.emplace_back(thread.name);
    if (!thread.process || label.empty() || all_steps.size() < 2) continue;
    const bool is_shared = steps_by_name[thread.name].size() > 1;
    if (has_default_name(thread, profile.processes[*thread.process].command)) {
      if (is_shared || !only_where_shared) label = steps[id];
    } else if (is_shared) {
      label += " in " + steps[id];
    }
  }
  return labels;
}

}  // namespace

std::string command_line(const Profile& profile, ThreadId thread) {
  const Command* const command = command_of_thread(profile, profile.threads[thread]);
  return command == nullptr ? profile.threads[thread].name : boost::join(*command, " ");
}

std::vector<std::string> process_names(const Profile& profile) {
  std::map<std::string, Step> steps;
  std::map<const Command*, const Step*> step_of;
  std::map<std::string, std::vector<Step*>> by_name;
  for (const Thread& thread : profile.threads) {
    const Command* const command = command_of_thread(profile, thread);
    if (command == nullptr || step_of.contains(command)) continue;
    const auto [entry, is_new] = steps.try_emplace(kernel_line(*command));
    if (is_new) {
      entry->second = describe_step(entry->first);
      if (thread.process) by_name[entry->second.name].push_back(&entry->second);
    }
    step_of[command] = &entry->second;
  }
  for (const auto& [name, namesakes] : by_name) tell_apart(namesakes);
  std::vector<std::string> names;
  names.reserve(profile.threads.size());
  for (const Thread& thread : profile.threads) {
    const Command* const command = command_of_thread(profile, thread);
    names.push_back(command == nullptr ? thread.name : step_of[command]->name);
  }
  return names;
}

std::vector<std::string> thread_labels(const Profile& profile) { return label_threads(profile, false); }
std::vector<std::string> thread_groups(const Profile& profile) { return group_titles(profile, thread_labels(profile)); }

std::vector<std::string> stack_roots(const Profile& profile) {
  return group_titles(profile, label_threads(profile, true));
}

std::string kernel_line(const std::vector<std::string>& command) { return boost::join(command, std::string(1, '\0')); }

std::vector<std::string> command_of(std::string_view line) {
  std::vector<std::string> words;
  for (line = command::without_padding(line); !line.empty();) words.emplace_back(take_field(line, '\0'));
  // What follows a title is the rest of the old arguments, in which a secret may have lost its name.
  if (!words.empty() && command::is_title(words.front())) words.resize(1);
  return without_secrets(words);
}

}  // namespace causal::profile
