// Progress points, as the program counts them.
#pragma once

#include <atomic>
#include <cstdint>

#include "libcausal/protocol/name_table.h"
#include "libcausal/protocol/time.h"

namespace causal::protocol {

enum PointTag : std::uint8_t { kThroughputPoint, kLatencyPoint, kProbePoint };

/// The two words of Coz's counter. Programs increment the first themselves.
struct Counter {
  std::atomic<std::uint64_t> count;
  std::uint64_t unused;
};

/// The integral over time of the requests in flight, kept in one word so that one addition updates it.
/// The low bits count the requests. The high bits hold the sum of their begin times less that of their end times,
/// which wraps after 78 hours; differences of less than half of that are exact.
class FlightTime {
 public:
  void begin(Nanos now) { word_.fetch_add(entry(now), kRelaxed); }
  void end(Nanos now) { word_.fetch_sub(entry(now), kRelaxed); }

  /// Only the difference of two of these has a meaning: see `between`.
  [[nodiscard]] std::uint64_t read(Nanos now) const {
    const std::uint64_t word = word_.load(kRelaxed);
    const auto in_flight = static_cast<std::uint64_t>(static_cast<std::int16_t>(word));
    return in_flight * entry(now) - word;
  }

  static Nanos between(std::uint64_t earlier, std::uint64_t later) {
    return static_cast<Nanos>(later - earlier) >> kCountBits;
  }

 private:
  static constexpr int kCountBits = 16;
  static std::uint64_t entry(Nanos now) { return (static_cast<std::uint64_t>(now) << kCountBits) + 1; }

  std::atomic<std::uint64_t> word_;
};

struct alignas(64) PointCounters {
  Counter visits;  ///< For a latency point, the ends.
  Counter begins;
  FlightTime flight;                      ///< In virtual time.
  std::atomic<std::uint8_t> bare_begins;  ///< Coz's counters are in use, so `flight` is blind and must be polled for.
  std::atomic<Nanos> flight_correction;   ///< To add to what is polled: see `speedup::FlightSkew`.
};

/// Lets a window begin and end on a visit: whoever first sees the wanted count writes down when.
struct alignas(64) Edge {
  std::atomic<std::uint64_t> wanted;  ///< 0 when none is.
  std::atomic<std::uint32_t> point;
  std::atomic<std::uint64_t> answered;  ///< The `wanted` that the fields below belong to.
  std::uint64_t visits;
  Nanos time;
};

/// A request that has begun and has an id.
struct OpenRequest {
  std::atomic<std::uint64_t> key;  ///< 0 when free.
  Nanos began;
  Nanos began_virtual;
  std::int32_t tid;
};

struct PointBoard {
  static constexpr std::uint32_t kMaxPoints = 256;
  static constexpr std::uint32_t kMaxOpenRequests = 1 << 16;

  NameTable<kMaxPoints, 512> names;
  PointCounters counters[kMaxPoints];
  Edge edge;
  /// Its index plus one. Only this one gets a `flight_correction`; others need fine ticks.
  alignas(64) std::atomic<std::uint32_t> first_bare_point;
  /// One request in this many plus one is recorded, so that a busy server does not flood the rings.
  std::atomic<std::uint32_t> requests_skipped;
  OpenRequest open_requests[kMaxOpenRequests];

  [[nodiscard]] bool has_edge_come() const {
    const std::uint64_t wanted = edge.wanted.load(kRelaxed);
    return wanted != 0 && counters[edge.point.load(kRelaxed) % kMaxPoints].visits.count.load(kRelaxed) >= wanted;
  }

  /// Answers the edge if its visit has come.
  void watch_edge(Nanos now) {
    std::uint64_t wanted = edge.wanted.load(std::memory_order_acquire);
    if (wanted == 0) return;
    const PointCounters& point = counters[edge.point.load(kRelaxed) % kMaxPoints];
    const std::uint64_t visits = point.visits.count.load(kRelaxed);
    if (visits < wanted || !edge.wanted.compare_exchange_strong(wanted, 0)) return;
    edge.visits = visits;
    edge.time = now;
    edge.answered.store(wanted, std::memory_order_release);
  }
};

}  // namespace causal::protocol
