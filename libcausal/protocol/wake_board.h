// How threads learn who woke them. Whoever may end a wait leaves a stamp under the key of what is waited for.
#pragma once

#include <array>
#include <bit>
#include <optional>

#include "libcausal/protocol/name_table.h"
#include "libcausal/protocol/records.h"
#include "libcausal/protocol/time.h"

namespace causal::protocol {

/// As `profile::Release`.
enum class Release : std::uint8_t { kUnknown, kWaker, kCreator, kOutside, kCollision, kExit };

/// The wakes behind a thread that were not reported: see `profile::Shortcut`.
struct Trail {
  enum class Doing : std::uint8_t { kRunning, kQueued, kWaiting, kWaitingForUnknown };

  Nanos from;
  Nanos to;
  Nanos witnessed_at;
  std::int32_t tid;  ///< 0 if there are none.
  std::int32_t witness;
  Doing doing;
  WaitKind kind;
};

struct Stamp {
  enum class Kind : std::int32_t {
    kCall,
    kHandOn,      ///< Gives up a mutex that the thread has only just woken up with.
    kThreadEnd,   ///< It takes effect a little later, so it holds for waits that begin after it too.
    kProcessEnd,  ///< The same, and the time until the waiter runs goes into taking the process down.
  };

  std::int32_t tid;
  Kind kind;
  Nanos time;
  Trail trail;
};

/// Values under keys, for any thread or handler of any process. Nobody waits, and one that is killed harms nobody: a
/// value that was overwritten, or is half written, fails its checksum and is not found.
template <class Value, std::uint32_t Size>
class LossyTable {
 public:
  void store(std::uint64_t key, const Value& value) {
    Cell& cell = cells_[key % Size];
    const auto words = std::bit_cast<Words>(value);
    for (std::size_t i = 0; i < words.size(); ++i) cell.words[i].store(words[i], kRelaxed);
    cell.check.store(checksum(key, words), std::memory_order_release);
  }

  [[nodiscard]] std::optional<Value> find(std::uint64_t key) const {
    const Cell& cell = cells_[key % Size];
    const std::uint64_t check = cell.check.load(std::memory_order_acquire);
    Words words;
    for (std::size_t i = 0; i < words.size(); ++i) words[i] = cell.words[i].load(kRelaxed);
    return check == checksum(key, words) ? std::optional(std::bit_cast<Value>(words)) : std::nullopt;
  }

 private:
  using Words = std::array<std::uint64_t, sizeof(Value) / sizeof(std::uint64_t)>;  // NOLINT(bugprone-sizeof-expression)

  struct alignas(std::bit_ceil(sizeof(Value) + 1)) Cell {
    std::atomic<std::uint64_t> words[std::tuple_size_v<Words>];
    std::atomic<std::uint64_t> check;
  };

  static std::uint64_t checksum(std::uint64_t key, const Words& words) {
    for (const std::uint64_t word : words) key = std::rotl(key, 11) + word;
    return key | 1ULL << 63;
  }

  Cell cells_[Size];
};

/// Keys must be well mixed.
struct WakeBoard {
  alignas(64) std::atomic<bool> is_on;  ///< The profiler may change it at any time.
  /// Each report of a wake moves this on. The further it is ahead of the clock, the fewer are reported.
  alignas(64) std::atomic<Nanos> booked_until;
  LossyTable<Stamp, 1 << 14> stamps;
  LossyTable<std::uint64_t, 1 << 16> links;  ///< What pairs the two ends of a Unix socket.
};

/// Ends the payload of a `kWake` record, after the stack. The record's time is the wait's end.
struct WakeNews {
  Nanos began;
  Nanos released;
  Trail trail;
  std::int32_t waker;
  Release release;
};

}  // namespace causal::protocol
