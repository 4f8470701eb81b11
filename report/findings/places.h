#pragma once

#include <map>
#include <set>
#include <span>
#include <tuple>

#include "report/findings/time_summary.h"

namespace causal::report {

/// Gathers stacks into the places of a wait graph. No two places of one kind have the same label. Stacks that differ
/// only inside the C library, in the line that was running, or in callers that have little of the time, are one place.
class PlaceIndex {
 public:
  explicit PlaceIndex(const Profile& profile);

  std::size_t visit(ThreadId thread, StackId stack, Activity activity);
  [[nodiscard]] Place place(std::size_t index) const;
  [[nodiscard]] Activity activity(std::size_t index) const { return places_[index].place.activity; }

 private:
  struct Entry {
    Place place;
    std::vector<std::string> outer;  ///< Its functions down to the user's own line,
    std::vector<std::string> inner;  ///< and those below that.
    bool has_gap = false;            ///< Its stacks differ in between.
    std::set<ThreadId> threads;
  };

  std::size_t add(Place place, StackId stack);

  const Profile& profile_;
  std::vector<std::string> groups_;  ///< By thread.
  std::vector<Entry> places_;
  std::map<std::pair<StackId, Activity>, std::size_t> by_stack_;
  std::map<std::pair<Activity, std::string>, std::size_t> by_name_;
};

/// Such as `pthread_mutex_lock in worker (pool.c:12)`, or for code that runs, `compress in worker (pool.c:14)`.
Place describe_place(const StackTable& stacks, StackId stack, Activity activity);
Place describe_place(const StackTable& stacks, std::span<const FrameId> stack, Activity activity);

bool is_c_library(const Frame& frame);
bool is_of_script(const Frame& frame);
bool is_nameless(const Frame& frame);
/// Says nothing of why a thread waits: the C and C++ libraries, and functions with no name.
bool is_plumbing(const Frame& frame);

/// `lock`, `page fault`, `running`.
std::string_view activity_name(Activity activity);

/// A function's name without its parameters and template arguments.
std::string brief_name(std::string_view function);

}  // namespace causal::report
