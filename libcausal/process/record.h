#pragma once

#include <cstring>
#include <span>

#include "libcausal/protocol/records.h"

namespace causal::process {

/// A record from the runtime whose kind and size have been checked.
struct Record {
  protocol::RecordHeader header;
  std::span<const std::uint64_t> payload;  ///< Of a sample, the stack alone.
  std::span<const CodeAddress> held_locks;
  std::span<const CodeAddress> awaited_lock;  ///< See `protocol::kAwaitsLock`.

  static std::size_t lock_words(const protocol::RecordHeader& header) {
    return header.locks + ((header.flags & protocol::kAwaitsLock) != 0 ? 2 : 0);
  }

  /// `words` begin with those of the record.
  static Record of(const protocol::RecordHeader& header, std::span<const std::uint64_t> words) {
    const std::size_t own = header.words - lock_words(header);
    return {header, words.first(own), words.subspan(own, header.locks),
            words.first(header.words).subspan(own + header.locks)};
  }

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
