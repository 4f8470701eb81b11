#pragma once

#include "libcausal/base/units.h"
#include "libcausal/protocol/shared.h"

namespace causal::process {

/// The memory that the runtime attaches to. It is a System V segment: the program needs no descriptor for it, no
/// file system or file size limit can make it fault, only our user can attach, and it goes when its last user does.
class SharedMemory {
 public:
  /// Throws `Error`.
  SharedMemory();
  /// One that a program under standby has made. Throws `Error`.
  explicit SharedMemory(int id);
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  [[nodiscard]] int id() const { return id_; }
  [[nodiscard]] protocol::Shared& get() const { return *shared_; }

 private:
  int id_;
  protocol::Shared* shared_ = nullptr;
};

/// How far virtual time is behind a reading of the monotonic clock, kept to what is possible.
inline Nanoseconds virtual_lag(const protocol::Shared& shared, Nanoseconds now) {
  return std::clamp(Nanoseconds(shared.board.lag_at(now.count())), Nanoseconds{}, now);
}

/// Fills in what the runtime must know about this process and machine.
protocol::Settings settings_for(protocol::Mode mode);

}  // namespace causal::process
