#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "libcausal/process/record.h"
#include "libcausal/protocol/ring.h"

namespace causal::process {

/// Copies records out of the rings and checks them. Whatever the program wrote there, it neither crashes nor hangs.
class RingReader {
 public:
  /// What the rings hold already is skipped.
  explicit RingReader(std::span<protocol::Ring> rings);

  /// In time order, and valid until the next call. A record from outside [earliest, latest] is damaged.
  std::span<const Record> drain(std::int64_t earliest, std::int64_t latest);

  /// How often something that was no record had to be skipped.
  [[nodiscard]] std::uint64_t damage() const { return damage_; }

 private:
  void parse(std::span<const std::uint64_t> words, std::int64_t earliest, std::int64_t latest);

  std::span<protocol::Ring> rings_;
  std::vector<std::uint64_t> tails_;
  std::vector<std::uint64_t> words_;
  std::vector<Record> records_;
  std::uint64_t damage_ = 0;
};

}  // namespace causal::process
