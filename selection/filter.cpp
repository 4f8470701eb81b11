#include "selection/filter.h"

#include <regex.h>

#include <algorithm>
#include <memory>

#include "libcausal/profile/process_names.h"

namespace causal::selection {
namespace {

/// Names such as `operator[]` and `f(int*)` are typed as they stand, and may or may not be regular expressions.
class Patterns {
 public:
  explicit Patterns(const std::vector<std::string>& texts) : texts_(texts) {
    for (const std::string& text : texts) {
      auto expression = std::make_unique<regex_t>();
      if (regcomp(expression.get(), text.c_str(), REG_EXTENDED | REG_NOSUB) != 0) continue;
      // `operator||` would match every name.
      if (regexec(expression.get(), "", 0, nullptr, 0) == 0 && text != ".*") {
        regfree(expression.get());
      } else {
        expressions_.push_back(std::move(expression));
      }
    }
  }

  ~Patterns() {
    for (const auto& expression : expressions_) regfree(expression.get());
  }

  [[nodiscard]] bool found_in(const std::string& name) const {
    return std::ranges::any_of(texts_, [&](const auto& text) { return name.find(text) != std::string::npos; }) ||
           std::ranges::any_of(expressions_, [&](const auto& expression) {
             return regexec(expression.get(), name.c_str(), 0, nullptr, 0) == 0;
           });
  }

 private:
  std::vector<std::string> texts_;
  std::vector<std::unique_ptr<regex_t>> expressions_;
};

std::vector<bool> stacks_matching(const StackTable& table, const std::vector<std::string>& texts) {
  const Patterns patterns(texts);
  std::vector<bool> frames;
  for (const Frame& frame : table.frames()) frames.push_back(patterns.found_in(frame.function));
  std::vector<bool> stacks;
  for (const Stack& stack : table.stacks()) {
    stacks.push_back(std::ranges::any_of(stack, [&](FrameId frame) { return frames[frame]; }));
  }
  return stacks;
}

/// Folded stacks have no threads, but by custom start with a thread's name.
const std::string& thread_name(const Profile& profile, const Sample& sample) {
  const Stack& stack = profile.stacks.stack(sample.stack);
  const std::string& name = profile.threads[sample.thread].name;
  return name.empty() && !stack.empty() ? profile.stacks.frame(stack.front()).function : name;
}

void keep_threads(Profile& profile, const std::vector<std::string>& wanted) {
  // A thread that is called exactly so is meant alone: `worker-1` does not ask for `worker-10`.
  std::vector<std::string> inexact = wanted;
  for (const Thread& thread : profile.threads) {
    std::erase(inexact, thread.name);
    std::erase(inexact, std::to_string(thread.tid));
  }
  const std::vector<std::string> labels = thread_labels(profile);
  const std::vector<std::string> groups = thread_groups(profile);
  for (const std::string& label : labels) std::erase(inexact, label);
  for (const std::string& group : groups) std::erase(inexact, group);
  const Patterns patterns(inexact);
  const auto is_named = [&](const std::string& name) { return std::ranges::find(wanted, name) != wanted.end(); };
  const auto matches = [&](const std::string& name) { return is_named(name) || patterns.found_in(name); };
  std::vector<bool> kept;
  for (ThreadId id = 0; id < labels.size(); ++id) {
    const Thread& thread = profile.threads[id];
    kept.push_back(matches(thread.name) || matches(labels[id]) || is_named(groups[id]) ||
                   is_named(std::to_string(thread.tid)));
  }

  std::erase_if(profile.samples, [&](const Sample& sample) {
    return profile.threads[sample.thread].name.empty() && !kept[sample.thread] ? !matches(thread_name(profile, sample))
                                                                               : !kept[sample.thread];
  });
  std::erase_if(profile.critical, [&](const Sample& sample) { return !kept[sample.thread]; });
  std::erase_if(profile.usage, [&](const Usage& usage) { return !kept[usage.thread]; });
  std::erase_if(profile.requests, [&](const Request& one) { return !kept[one.begin_thread] && !kept[one.end_thread]; });
}

void drop_samples(Profile& profile, const std::vector<std::string>& texts, bool drop_matching) {
  if (texts.empty()) return;
  profile.narrowing = Narrowing::kSomeStacks;
  const std::vector<bool> matching = stacks_matching(profile.stacks, texts);
  // The thread's name is the root frame that users see, but threads are often named after the program, which a part
  // of a function's name should not select.
  std::vector<bool> named;
  for (const std::string& root : stack_roots(profile)) {
    named.push_back(std::ranges::count(texts, root) + std::ranges::count(texts, profile.threads[named.size()].name) >
                    0);
  }
  for (std::vector<Sample>* const samples : {&profile.samples, &profile.critical}) {
    std::erase_if(*samples, [&](const Sample& sample) {
      return (matching[sample.stack] || named[sample.thread]) == drop_matching;
    });
  }
}

}  // namespace

void filter_stacks(Profile& profile, const StackFilter& filter) {
  if (!filter.threads.empty()) keep_threads(profile, filter.threads);
  drop_samples(profile, filter.focus, false);
  drop_samples(profile, filter.ignore, true);
}

void forget_thread_names(Profile& profile) {
  for (Thread& thread : profile.threads) thread.name.clear();
}

}  // namespace causal::selection
