#include "report/text/stack_listing.h"

#include <algorithm>

#include "libcausal/base/text.h"
#include "report/findings/places.h"
#include "report/findings/wait_graph.h"
#include "report/text/time_text.h"

namespace causal::report {
namespace {

/// For each thread its latest sample, and if it can be, one with a real stack.
std::vector<const Sample*> last_samples(const Profile& profile) {
  std::vector<const Sample*> last(profile.threads.size());
  const auto rank = [](const Sample& sample) { return std::pair(sample.count > 0, sample.time); };
  for (const Sample& sample : profile.samples) {
    const Sample*& kept = last[sample.thread];
    if (sample.activity != Activity::kRunQueue && (kept == nullptr || rank(sample) >= rank(*kept))) kept = &sample;
  }
  return last;
}

std::string thread_title(const Thread& thread) { return std::to_string(thread.tid) + " \"" + thread.name + "\""; }

std::string state_text(const Profile& profile, const Sample* sample) {
  if (sample == nullptr || !is_blocked(sample->activity)) return "running";
  std::string text = "blocked (" + std::string(activity_name(sample->activity)) + ")";
  if (!sample->cause) return text;
  return text + (is_lock(sample->activity) ? ", held by thread " : ", waits for thread ") +
         thread_title(profile.threads[sample->cause->thread]);
}

void write_frames(std::ostream& out, const StackTable& stacks, StackId id, const TextStyle& style) {
  const Stack& stack = stacks.stack(id);
  for (std::size_t depth = 0; depth < stack.size(); ++depth) {
    const Frame& frame = stacks.frame(stack[stack.size() - 1 - depth]);
    std::string origin = frame.file.empty() ? frame.module : frame.file + ":" + std::to_string(frame.line);
    if (frame.inlined) origin += ", inlined";
    out << "  #" << depth << (depth < 10 ? "  " : " ")
        << style.paint(printable(frame.function), frame.in_scope ? Ink::kStrong : Ink::kPlain)
        << (origin.empty() ? "" : "  " + style.paint(printable(origin), Ink::kFaint)) << '\n';
  }
}

}  // namespace

void write_stack_listing(std::ostream& out, const Profile& profile, const TextStyle& style) {
  // More threads than this at one stack are listed together above it.
  constexpr std::size_t kMaxRepeats = 8;
  const std::vector<const Sample*> last = last_samples(profile);
  std::map<StackId, std::vector<ThreadId>> threads_at;
  for (ThreadId id = 0; id < last.size(); ++id) {
    if (last[id] != nullptr) threads_at[last[id]->stack].push_back(id);
  }
  for (ThreadId id = 0; id < last.size(); ++id) {
    std::vector<ThreadId> group{id};
    if (last[id] != nullptr && threads_at[last[id]->stack].size() > kMaxRepeats) group = threads_at[last[id]->stack];
    if (group.front() != id || profile.threads[id].tid == 0) continue;
    if (id > 0) out << '\n';
    for (const ThreadId member : group) {
      out << style.paint(printable("Thread " + thread_title(profile.threads[member])), Ink::kStrong) << ": "
          << printable(state_text(profile, last[member])) << '\n';
    }
    if (last[id] != nullptr) write_frames(out, profile.stacks, last[id]->stack, style);
  }
  write_deadlocks(out, build_wait_graph(profile, 0), style);
}

}  // namespace causal::report
