#pragma once

#include <cstddef>
#include <cstdint>

#include "libcausal/base/leb128.h"
#include "libcausal/unwind/rule.h"

namespace causal::unwind {

/// Reads DWARF's encodings from a part of `Tables`. A read past the end gives zero and fails the cursor for good.
class Cursor {
 public:
  /// The part of a pointer encoding (DW_EH_PE_*) that gives its size and sign.
  static constexpr std::uint8_t kFormatMask = 0x0f;

  Cursor() = default;
  Cursor(const Tables& tables, std::uint64_t address) {
    const std::uint64_t offset = address - tables.address_of_begin;
    if (offset > static_cast<std::uint64_t>(tables.end - tables.begin)) return;
    *this = Cursor(tables.begin + offset, tables.end, address);
  }

  [[nodiscard]] bool ok() const { return next_ != nullptr; }
  [[nodiscard]] bool at_end() const { return next_ == end_; }
  [[nodiscard]] std::uint64_t address() const { return address_; }
  void fail() { next_ = end_ = nullptr; }

  /// Splits off the next `size` bytes.
  Cursor take(std::uint64_t size) {
    if (size > static_cast<std::uint64_t>(end_ - next_)) fail();
    if (!ok()) return {};
    const Cursor part(next_, next_ + size, address_);
    next_ += size;
    address_ += size;
    return part;
  }

  template <class Integer>
  Integer fixed() {
    Integer value = 0;
    if (const Cursor part = take(sizeof value); part.ok()) __builtin_memcpy(&value, part.next_, sizeof value);
    return value;
  }

  std::uint8_t byte() { return fixed<std::uint8_t>(); }
  std::uint64_t uleb() { return leb(false); }
  std::int64_t sleb() { return static_cast<std::int64_t>(leb(true)); }

  /// An absolute or pc-relative pointer.
  std::uint64_t pointer(std::uint8_t encoding) {
    constexpr std::uint8_t kRelationMask = 0x70;
    constexpr std::uint8_t kPcRelative = 0x10;
    const std::uint8_t relation = encoding & kRelationMask;
    if (relation > kPcRelative) fail();
    const std::uint64_t origin = relation == kPcRelative ? address_ : 0;
    return origin + number(encoding & kFormatMask);
  }

 private:
  enum Format { kWord, kUleb, kU16, kU32, kU64, kSleb = 9, kS16, kS32, kS64 };

  Cursor(const std::byte* next, const std::byte* end, std::uint64_t address)
      : next_(next), end_(end), address_(address) {}

  std::uint64_t number(std::uint8_t format) {
    switch (format) {
      case kWord:
      case kU64:
      case kS64:
        return fixed<std::uint64_t>();
      case kUleb:
      case kSleb:
        return leb(format == kSleb);
      case kU16:
        return fixed<std::uint16_t>();
      case kU32:
        return fixed<std::uint32_t>();
      case kS16:
        return fixed<std::int16_t>();
      case kS32:
        return fixed<std::int32_t>();
      default:
        fail();
        return 0;
    }
  }

  std::uint64_t leb(bool is_signed) {
    const std::optional<std::uint64_t> value = read_leb128(is_signed, [this] { return byte(); });
    if (!value) fail();
    return value.value_or(0);
  }

  const std::byte* next_ = nullptr;
  const std::byte* end_ = nullptr;
  std::uint64_t address_ = 0;
};

}  // namespace causal::unwind
