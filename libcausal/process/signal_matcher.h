// A signal does not say whether it was sent to one process or to many. One that went to the profiler's process group,
// or to each process of a service, has reached the program too, and must not be passed on. The keeper tells the cases
// apart: it is in that group, and nobody addresses it alone, so it has *seen* just the signals that went to many.
//
// Real-time signals queue, so each sighting stands for one that the profiler relays. Ordinary signals merge while they
// are pending, so the two processes may count a burst differently. A sighting of one therefore stands for all that
// the profiler had been sent by then. To learn when those are through, the keeper sends a roll call after them.
#pragma once

#include <array>
#include <optional>

#include "libcausal/base/sent_signal.h"
#include "libcausal/base/units.h"

namespace causal::process {

/// Pure, and allocates nothing.
class SignalMatcher {
 public:
  /// A sender that goes through a list of processes, as systemd and `pkill` do, reaches the keeper within this time.
  static constexpr Nanoseconds kSendersLag = std::chrono::milliseconds(20);

  struct Match {
    SentSignal signal;
    bool went_to_many = false;
  };

  /// The keeper itself got the signal.
  void see(int number, Nanoseconds now);
  /// The profiler got it. Needs room, and all sightings so far.
  void relay(const SentSignal& signal, Nanoseconds now);
  [[nodiscard]] bool has_room() const { return added_ - taken_ < held_.size(); }

  /// The next relayed signal, once its case is clear. They come in the order in which they were relayed.
  std::optional<Match> take(Nanoseconds now);
  [[nodiscard]] std::optional<Nanoseconds> next_due() const;

  /// Whether to send the profiler a roll call now.
  bool take_roll_call();
  void answer_roll_call() { answered_ = called_; }

 private:
  struct Sightings {
    std::uint64_t unclaimed = 0;
    std::uint64_t roll_call = 0;  ///< The first that follows them.
    Nanoseconds expiry{};
  };

  struct Held {
    Match match;
    Nanoseconds due{};
  };

  bool claim(const SentSignal& signal, Nanoseconds now);
  Sightings& live_sightings(int number, Nanoseconds now);

  std::array<Sightings, NSIG> sightings_{};
  std::array<Held, 1024> held_{};
  std::size_t added_ = 0;
  std::size_t taken_ = 0;
  std::uint64_t wanted_ = 0;
  std::uint64_t called_ = 0;
  std::uint64_t answered_ = 0;
};

constexpr bool is_stop_signal(int number) { return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU; }

}  // namespace causal::process
