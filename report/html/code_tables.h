// The code that the page's events refer to.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "report/findings/places.h"
#include "report/html/packed_tables.h"

namespace causal::report {

/// Numbers what threads do: each distinct stack, activity and place in the graph of waits. None has the number 0.
class Doings {
 public:
  explicit Doings(const Profile& profile) : profile_(profile), places_(profile) {}

  /// Code that runs has a place only as the cause of a wait.
  std::uint32_t of(ThreadId thread, StackId stack, Activity activity, bool is_idle = false);
  std::uint32_t of(const Cause& cause);

  /// Adds them, with their places, stacks, frames and functions.
  void pack(PackedTables& tables) const;

 private:
  struct Doing {
    StackId stack = 0;
    Activity activity = Activity::kUser;
    bool is_idle = false;
    std::int64_t place = -1;

    friend auto operator<=>(const Doing&, const Doing&) = default;
  };

  std::uint32_t number(const Doing& doing);

  const Profile& profile_;
  PlaceIndex places_;
  std::vector<Doing> doings_;
  std::map<Doing, std::uint32_t> numbers_;
};

}  // namespace causal::report
