#include <boost/algorithm/string/join.hpp>
#include <deque>

#include "libcausal/profile/process_names.h"
#include "report/findings/place_groups.h"
#include "report/findings/places.h"

namespace causal::report {
namespace {

using Spot = std::pair<StackId, Activity>;

Spot spot_of(StackId stack, Activity activity) { return {stack, is_blocked(activity) ? activity : Activity::kUser}; }

/// How many frames there are down to the user's own line, which a label names. None if there is no such line.
std::size_t depth_of_own_line(const StackTable& stacks, StackId id) {
  const Stack& stack = stacks.stack(id);
  const auto is_own = [&](FrameId frame) { return stacks.frame(frame).in_scope && !stacks.frame(frame).file.empty(); };
  return stack.rend() - std::find_if(stack.rbegin(), stack.rend(), is_own);
}

/// Keeps the innermost functions that both have, and says whether they had no others.
bool keep_common(std::vector<std::string>& common, std::span<const std::string> other) {
  const auto parting = std::mismatch(common.rbegin(), common.rend(), other.rbegin(), other.rend());
  const bool are_equal = parting.first == common.rend() && parting.second == other.rend();
  common.erase(common.begin(), parting.first.base());
  return are_equal;
}

/// Sorts the stacks of all waits and their causes into places.
class PlaceSorter {
 public:
  explicit PlaceSorter(const Profile& profile) : stacks_(profile.stacks) {
    for (const Sample& sample : profile.samples) {
      if (!is_blocked(sample.activity)) continue;
      waits_.weigh(node_of({sample.stack, sample.activity}), sample.weight, sample.idle);
      if (sample.cause) node_of(spot_of(sample.cause->stack, sample.cause->activity));
    }
    std::map<std::size_t, std::map<std::size_t, double>> causes;
    for (const auto& [spot, node] : nodes_) {
      if (is_blocked(spot.second)) groups_.try_emplace(node, waits_.group_of(node));
    }
    for (const Sample& sample : profile.samples) {
      if (!is_blocked(sample.activity) || !sample.cause || is_blocked(sample.cause->activity)) continue;
      const std::size_t wait = groups_[node_of({sample.stack, sample.activity})].id;
      causes[wait][node_of({sample.cause->stack, Activity::kUser})] += sample.weight;
    }
    for (auto& [wait, times] : causes) runs_.explain(std::move(times));
  }

  /// Stacks of one place get the same label, and no others do.
  std::map<Spot, Place> places() {
    std::map<Spot, Place> places;
    for (const auto& [spot, node] : nodes_)
      places[spot] =
          is_blocked(spot.second) ? describe_place(stacks_, spot.first, spot.second) : run_place(spot.first, node);
    name_forks(places);
    return places;
  }

 private:
  /// The positions of the frames that a reader knows by name. A stripped program has no others to go by.
  [[nodiscard]] std::vector<std::size_t> landmarks(const Stack& stack) const {
    std::vector<std::size_t> positions;
    for (const auto is_left_out : {is_plumbing, is_c_library}) {
      for (std::size_t i = 0; i < stack.size(); ++i) {
        if (!is_left_out(stacks_.frame(stack[i]))) positions.push_back(i);
      }
      if (!positions.empty()) break;
    }
    return positions;
  }

  std::size_t node_of(const Spot& spot) {
    const auto [entry, is_new] = nodes_.try_emplace(spot);
    if (!is_new) return entry->second;
    const Stack& stack = stacks_.stack(spot.first);
    std::vector<std::string_view> path;
    const bool has_script = std::ranges::any_of(stack, [&](FrameId id) { return is_of_script(stacks_.frame(id)); });
    // A wait's label says enough of the user's own line and of what that calls.
    const std::size_t own = is_blocked(spot.second) ? depth_of_own_line(stacks_, spot.first) : 0;
    for (const std::size_t i : landmarks(stack)) {
      const Frame& frame = stacks_.frame(stack[i]);
      // An interpreter goes one way or another to the same call, as it specialises the code.
      if (has_script && !frame.in_scope && !is_of_script(frame) && is_blocked(spot.second)) continue;
      if (own == 0 || i + 1 < own) path.emplace_back(frame.function);
    }
    if (!is_blocked(spot.second)) return entry->second = runs_.add(path);
    const std::string label = describe_place(stacks_, spot.first, spot.second).label;
    path.emplace_back(texts_.emplace_back(std::string(activity_name(spot.second)) + ' ' + label));
    std::ranges::reverse(path);
    return entry->second = waits_.add(path);
  }

  [[nodiscard]] Place run_place(StackId id, std::size_t node) const {
    std::span<const FrameId> stack = stacks_.stack(id);
    const std::vector<std::size_t> positions = landmarks(stacks_.stack(id));
    // A function with no name is a part of its caller.
    if (const std::size_t depth = runs_.depth_of(node); depth > 0) stack = stack.first(positions[depth - 1] + 1);
    return describe_place(stacks_, stack, Activity::kUser);
  }

  /// The outermost forks say most of why it waits, so a label has as few of the others as set it apart.
  static std::string forked_label(const std::string& label, const WaitGroups::Group& group, std::size_t fork_count) {
    std::vector<std::string> forks;
    for (const std::string_view fork : group.forks) forks.push_back(brief_name(fork));
    if (group.is_rest) forks.emplace_back("other callers");
    if (forks.empty()) return label;
    const bool has_line = label.ends_with(')');
    const std::size_t wanted = std::min(fork_count + (has_line ? 0 : 1), forks.size());
    forks.erase(forks.begin(), forks.end() - static_cast<std::ptrdiff_t>(wanted));
    if (has_line || forks.size() == 1) return label + " from " + boost::join(forks, " from ");
    return label.substr(0, label.find(" in ")) + " in " + boost::join(forks, " from ");
  }

  void name_forks(std::map<Spot, Place>& places) {
    constexpr std::size_t kMostForks = 4;
    std::vector<std::pair<Place*, const WaitGroups::Group*>> unnamed;
    for (auto& [spot, place] : places) {
      if (is_blocked(spot.second)) unnamed.emplace_back(&place, &groups_[nodes_[spot]]);
    }
    for (std::size_t count = 1; !unnamed.empty(); ++count) {
      std::map<std::pair<Activity, std::string>, std::set<std::size_t>> claims;
      for (const auto& [place, group] : unnamed)
        claims[{place->activity, forked_label(place->label, *group, count)}].insert(group->id);
      std::erase_if(unnamed, [&](const auto& entry) {
        const auto& [place, group] = entry;
        std::string label = forked_label(place->label, *group, count);
        if (claims[{place->activity, label}].size() > 1 && count < kMostForks) return false;
        place->label = std::move(label);
        return true;
      });
    }
  }

  const StackTable& stacks_;
  WaitGroups waits_;
  RunGroups runs_;
  std::map<Spot, std::size_t> nodes_;
  std::map<std::size_t, WaitGroups::Group> groups_;
  std::deque<std::string> texts_;
};

}  // namespace

PlaceIndex::PlaceIndex(const Profile& profile) : profile_(profile), groups_(thread_groups(profile)) {
  for (auto& [spot, place] : PlaceSorter(profile).places()) by_stack_[spot] = add(std::move(place), spot.first);
}

std::size_t PlaceIndex::add(Place place, StackId stack) {
  const std::span<const std::string> functions = place.functions;
  const std::size_t own = std::min(depth_of_own_line(profile_.stacks, stack), functions.size());
  const auto [named, is_new] = by_name_.try_emplace({place.activity, place.label}, places_.size());
  if (is_new) {
    places_.push_back(
        {place, {functions.begin(), functions.begin() + own}, {functions.begin() + own, functions.end()}});
  } else {
    // Only what all of its paths have in common is true of the place.
    Entry& entry = places_[named->second];
    keep_common(entry.outer, functions.first(own));
    if (!keep_common(entry.inner, functions.subspan(own))) entry.has_gap = true;
  }
  return named->second;
}

std::size_t PlaceIndex::visit(ThreadId thread, StackId stack, Activity activity) {
  const auto [known, is_new] = by_stack_.try_emplace(spot_of(stack, activity));
  if (is_new) known->second = add(describe_place(profile_.stacks, stack, activity), stack);
  places_[known->second].threads.insert(thread);
  return known->second;
}

Place PlaceIndex::place(std::size_t index) const {
  const Entry& entry = places_[index];
  Place place = entry.place;
  place.functions = entry.outer;
  if (entry.has_gap && !entry.outer.empty()) place.functions.emplace_back("…");
  place.functions.insert(place.functions.end(), entry.inner.begin(), entry.inner.end());
  std::set<std::string> names;
  for (const ThreadId thread : entry.threads) names.insert(groups_[thread]);
  place.threads.assign(names.begin(), names.end());
  place.thread_count = entry.threads.size();
  return place;
}

}  // namespace causal::report
