#pragma once

#include <map>
#include <set>
#include <tuple>

#include "report/findings/time_summary.h"

namespace causal::report {

/// Gathers stacks into the places of a wait graph. Stacks that differ only inside the C library, or in the line that
/// was running, are one place.
class PlaceIndex {
 public:
  explicit PlaceIndex(const Profile& profile) : profile_(profile) {}

  std::size_t visit(ThreadId thread, StackId stack, Activity activity);
  [[nodiscard]] Place place(std::size_t index) const;
  [[nodiscard]] Activity activity(std::size_t index) const { return places_[index].activity; }

 private:
  const Profile& profile_;
  std::vector<Place> places_;
  std::vector<std::set<ThreadId>> threads_;
  std::map<std::pair<StackId, Activity>, std::size_t> by_stack_;
  std::map<std::tuple<Activity, std::string, std::vector<std::string>>, std::size_t> by_name_;
};

/// Such as `pthread_mutex_lock in worker (pool.c:12)`, or for code that runs, `compress in worker (pool.c:14)`.
Place describe_place(const StackTable& stacks, StackId stack, Activity activity);

/// `lock`, `page fault`, `running`.
std::string_view activity_name(Activity activity);

/// A function's name without its parameters and template arguments.
std::string brief_name(std::string_view function);

}  // namespace causal::report
