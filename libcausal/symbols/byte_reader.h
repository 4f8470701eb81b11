#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "libcausal/base/leb128.h"

namespace causal::symbols {

/// Reads little-endian values. Past the end it reads zeros, so a loop need only ask `done`.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }
  [[nodiscard]] std::size_t remaining() const { return rest_.size(); }

  std::string_view take(std::uint64_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  template <typename Value>
  Value read() {
    Value value{};
    const std::string_view bytes = take(sizeof value);
    if (bytes.size() == sizeof value) std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }

  std::string_view c_string() {
    const std::string_view text = take(rest_.find('\0'));
    take(1);
    return text;
  }

  std::uint64_t uleb128() { return leb128(false); }
  /// In two's complement, so that adding it cannot overflow.
  std::uint64_t sleb128() { return leb128(true); }

 private:
  std::uint64_t leb128(bool is_signed) {
    return read_leb128(is_signed, [this] { return read<std::uint8_t>(); }).value_or(0);
  }

  std::string_view rest_;
};

}  // namespace causal::symbols
