#pragma once

#include <algorithm>
#include <optional>

#include "libcausal/protocol/name_table.h"
#include "libcausal/speedup/host.h"

namespace causal::speedup {

/// Splits the time that a call spent off the CPU. A thread whose disk has answered must still wait for a core, which
/// peers hold through their pauses. That part is stretched already, and can be many times the disk's own.
///
/// Asking the kernel is dear, so it is done only at places whose last call waited for the outside. All zeros is its
/// first state.
class CoreWaits {
 public:
  /// Says whether it took time.
  bool before_call(Host auto& host, std::uint64_t site, bool is_paced) {
    is_measuring_ = is_paced && entry_of(site) == site;
    if (is_measuring_) before_ = host.time_waited_for_core();
    return is_measuring_;
  }

  /// The outside's own part of `off_cpu`.
  Nanos after_outside_wait(Host auto& host, std::uint64_t site, Nanos off_cpu) {
    entry_of(site) = site;
    return off_cpu - (is_measuring_ ? std::clamp<Nanos>(host.time_waited_for_core() - before_, 0, off_cpu) : 0);
  }

  void after_other_call(std::uint64_t site) {
    if (is_measuring_) entry_of(site) = 0;
  }

 private:
  static constexpr std::size_t kPlaces = 32;
  std::uint64_t& entry_of(std::uint64_t site) { return sites_[protocol::mix(0, site) % kPlaces]; }

  bool is_measuring_;
  Nanos before_;
  std::uint64_t sites_[kPlaces];
};

}  // namespace causal::speedup
