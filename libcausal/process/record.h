#pragma once

#include <cstring>
#include <span>

#include "libcausal/protocol/records.h"

namespace causal::process {

/// A record from the runtime whose kind and size have been checked.
struct Record {
  protocol::RecordHeader header;
  std::span<const std::uint64_t> payload;

  /// For the kinds whose payload is a struct.
  template <class Payload>
  [[nodiscard]] Payload as() const {
    Payload value{};
    std::memcpy(&value, payload.data(), std::min(sizeof value, payload.size_bytes()));
    return value;
  }
};

/// Whether the time of a sample would shrink if its code were faster.
inline bool can_be_sped_up(const protocol::RecordHeader& sample) {
  return sample.kind != protocol::RecordKind::kWaitSample || (sample.flags & protocol::kOutsideWait) != 0;
}

}  // namespace causal::process
