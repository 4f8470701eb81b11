#pragma once

#include <algorithm>
#include <span>

#include "libcausal/protocol/pace.h"
#include "libcausal/speedup/tuning.h"

namespace causal::speedup {

/// Nobody stretches a client outside the profile, so its request comes too soon. It is due once the gap since the last
/// exchange with that client has been stretched.
///
/// An event loop cannot be told to read another connection first. So a thread's next request, whichever it is, waits
/// for the earliest time at which any is due, and leaves its own time to that one. All zeros is its first state.
class DueRequests {
 public:
  static constexpr std::size_t kMostConnections = 256;

  struct Connection {
    int id;
    Nanos due;  ///< 0 until a request has come; `kNever` for a client that has left.
  };

  [[nodiscard]] std::span<Connection> connections() { return {connections_, count_}; }

  /// Adds it if it is new. With too many, another is forgotten, and its requests come sooner.
  Connection& find(int id) {
    Connection* const found = std::ranges::find(connections_, connections_ + count_, id, &Connection::id);
    if (found != connections_ + count_) return *found;
    return connections_[count_ < kMostConnections ? count_++ : id % kMostConnections] = {id, 0};
  }

  /// Nothing had come by `time` but what has been noted. No request waits past the end of its window.
  void note_look(Nanos time, const protocol::Experiment& experiment) {
    looked_at_ = std::max(looked_at_, time);
    if (epoch_ == experiment.epoch) return;
    epoch_ = experiment.epoch;
    for (Connection& connection : connections()) connection.due = 0;
  }

  /// It came at some time between the last look and `now`.
  void note_request(Connection& connection, Nanos last_exchange, Nanos now,
                    const protocol::Experiment& experiment) const {
    const Nanos start = std::min(now, std::max(last_exchange, experiment.began));
    const Nanos earliest = std::clamp(looked_at_, start, now);
    const Nanos arrival = earliest + (now - earliest) / 2;
    if (connection.due == 0) connection.due = arrival + experiment.pace.pause_for(arrival - start, 0);
  }

  /// Until when to hold back the request that has been read from `read`.
  Connection& first_due(Connection& read) {
    Connection* first = &read;
    for (Connection& other : connections()) {
      if (other.due != 0 && other.due < first->due) first = &other;
    }
    return *first;
  }

  void release(Connection& read) {
    first_due(read).due = read.due;
    read.due = 0;
  }

 private:
  Connection connections_[kMostConnections];
  std::size_t count_;
  Nanos looked_at_;
  std::uint32_t epoch_;
};

}  // namespace causal::speedup
