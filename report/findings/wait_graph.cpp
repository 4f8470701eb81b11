#include "report/findings/wait_graph.h"

#include <algorithm>
#include <cmath>

#include "libcausal/profile/process_names.h"
#include "report/findings/places.h"

namespace causal::report {
namespace {

using SecondsByPlace = std::map<std::size_t, double>;

struct WaitTally {
  double seconds = 0;
  double variance = 0;
  std::uint64_t samples = 0;

  void add(const Sample& sample) {
    seconds += sample.weight * 1e-9;
    variance += doubt_of(sample).of_ends * 1e-18;
    samples += sample.count;
  }

  [[nodiscard]] Share share_of(double total) const {
    const double percent = 100 * seconds / total;
    const double reach = 196 * std::sqrt(variance) / total;
    return {seconds, samples, percent, std::max(percent - reach, 0.0), std::min(percent + reach, 100.0)};
  }
};

struct Site {
  WaitTally tally;
  double idle_seconds = 0;
  SecondsByPlace causes;
  SecondsByPlace awaited;  ///< The causes, less child processes: a script waits for all of those, whatever they do.
  bool is_idle = false;
};

class WaitGraphBuilder {
 public:
  WaitGraphBuilder(const Profile& profile, std::size_t rows) : profile_(profile), rows_(rows), places_(profile) {}

  WaitGraph build() {
    for (const Sample& sample : profile_.samples) {
      if (is_blocked(sample.activity) && sample.weight > 0) add(sample);
    }
    for (const auto& [kind, tally] : kinds_) graph_.kinds[kind] = tally.share_of(total_);
    set_idle_apart();
    rank_sites();
    find_cycles();
    return std::move(graph_);
  }

  std::vector<bool> idle_samples() {
    const auto is_wait = [](const Sample& sample) { return is_blocked(sample.activity) && sample.weight > 0; };
    for (const Sample& sample : profile_.samples) {
      if (is_wait(sample)) add(sample);
    }
    set_idle_apart();
    std::vector<bool> idle;
    for (const Sample& sample : profile_.samples)
      idle.push_back(is_wait(sample) && sites_[places_.visit(sample.thread, sample.stack, sample.activity)].is_idle);
    return idle;
  }

 private:
  void add(const Sample& sample) {
    const double seconds = sample.weight * 1e-9;
    const std::size_t place = places_.visit(sample.thread, sample.stack, sample.activity);
    Site& site = sites_[place];
    site.tally.add(sample);
    kinds_[sample.activity].add(sample);
    total_ += seconds;
    if (sample.idle) site.idle_seconds += seconds;
    if (!sample.cause) return;
    const std::size_t cause = places_.visit(sample.cause->thread, sample.cause->stack, sample.cause->activity);
    site.causes[cause] += seconds;
    const bool is_own = profile_.threads[sample.cause->thread].pid == profile_.threads[sample.thread].pid;
    if (is_own || sample.activity != Activity::kChild) site.awaited[cause] += seconds;
    if (sample.deadlocked) deadlocked_[sample.thread] = {sample.cause->thread, place};
  }

  /// A wait that looks idle is not, if others wait for it to end: a holder that sleeps, or a thread that is joined.
  void set_idle_apart() {
    constexpr double kAwaitedShare = 0.2;
    std::vector<std::size_t> awaiting;
    for (auto& [place, site] : sites_) {
      site.is_idle = site.idle_seconds > site.tally.seconds / 2;
      if (!site.is_idle || places_.activity(place) == Activity::kChild) awaiting.push_back(place);
    }
    SecondsByPlace awaited;
    for (std::size_t next = 0; next < awaiting.size(); ++next) {
      for (const auto& [place, seconds] : sites_[awaiting[next]].awaited) {
        const auto cause = sites_.find(place);
        if (cause == sites_.end() || !cause->second.is_idle || places_.activity(place) == Activity::kChild) continue;
        if ((awaited[place] += seconds) < kAwaitedShare * cause->second.tally.seconds) continue;
        cause->second.is_idle = false;
        awaiting.push_back(place);
      }
    }
  }

  void rank_sites() {
    std::vector<std::size_t> order;
    order.reserve(sites_.size());
    for (const auto& [place, site] : sites_) order.push_back(place);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t place) { return sites_[place].tally.seconds; });
    for (const std::size_t place : order) {
      const Site& site = sites_[place];
      (site.is_idle ? graph_.idle_seconds : graph_.stuck_seconds) += site.tally.seconds;
      std::vector<WaitSite>& list = site.is_idle ? graph_.idle : graph_.stuck;
      if (list.size() == rows_) continue;
      list.push_back({publish(place), site.tally.share_of(total_), blames(site.causes, site.tally.seconds),
                      blames(roots_of(site.causes), site.tally.seconds)});
    }
  }

  /// Passes the blame on from each cause that was itself waiting for another, as that place's waits usually went.
  SecondsByPlace roots_of(SecondsByPlace blamed) const {
    constexpr int kLongestChain = 16;
    constexpr double kLeastKnownShare = 0.1;
    for (int link = 0; link < kLongestChain; ++link) {
      SecondsByPlace next;
      for (const auto& [place, seconds] : blamed) {
        const auto site = sites_.find(place);
        double known = 0;
        if (site != sites_.end()) {
          for (const auto& [cause, part] : site->second.causes) known += cause == place ? 0 : part;
        }
        if (known <= 0 || known < kLeastKnownShare * site->second.tally.seconds) {
          next[place] += seconds;
          continue;
        }
        for (const auto& [cause, part] : site->second.causes) {
          if (cause != place) next[cause] += seconds * part / known;
        }
      }
      blamed = std::move(next);
    }
    return blamed;
  }

  std::vector<Blame> blames(const SecondsByPlace& causes, double waited) {
    constexpr double kLeastPercent = 0.5;
    std::vector<Blame> list;
    for (const auto& [place, seconds] : causes) {
      if (100 * seconds / waited >= kLeastPercent) list.push_back({place, seconds, 100 * seconds / waited});
    }
    std::ranges::stable_sort(list, std::greater(), &Blame::seconds);
    list.resize(std::min(list.size(), rows_));
    for (Blame& blame : list) blame.place = publish(blame.place);
    return list;
  }

  void find_cycles() {
    if (deadlocked_.empty()) return;
    const std::vector<std::string> labels = thread_labels(profile_);
    while (!deadlocked_.empty()) {
      std::vector<DeadlockedThread> cycle;
      const ThreadId start = deadlocked_.begin()->first;
      ThreadId thread = start;
      while (const auto link = deadlocked_.extract(thread)) {
        cycle.push_back({profile_.threads[thread], publish(link.mapped().second)});
        cycle.back().thread.name = labels[thread];
        thread = link.mapped().first;
      }
      if (thread == start) graph_.deadlocks.push_back(std::move(cycle));
    }
  }

  /// The graph holds only the places that it mentions.
  std::size_t publish(std::size_t place) {
    const auto [entry, is_new] = published_.try_emplace(place, graph_.places.size());
    if (is_new) graph_.places.push_back(places_.place(place));
    return entry->second;
  }

  const Profile& profile_;
  std::size_t rows_;
  PlaceIndex places_;
  std::map<std::size_t, Site> sites_;
  std::map<Activity, WaitTally> kinds_;
  std::map<ThreadId, std::pair<ThreadId, std::size_t>> deadlocked_;  ///< For whom each waits, and where.
  std::map<std::size_t, std::size_t> published_;
  double total_ = 0;
  WaitGraph graph_;
};

}  // namespace

WaitGraph build_wait_graph(const Profile& profile, std::size_t rows) {
  return profile.origin == Origin::kImport ? WaitGraph{} : WaitGraphBuilder(profile, rows).build();
}

std::vector<bool> idle_samples(const Profile& profile) { return WaitGraphBuilder(profile, 0).idle_samples(); }

}  // namespace causal::report
