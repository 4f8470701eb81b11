#include "libcausal/languages/python/inside/calls/counting_bytecode.h"

#include <initializer_list>

namespace causal::languages::python::calls {
namespace {

enum Opcode : std::uint8_t { kPopTop = 1, kUnaryNot = 12, kLoadConst = 100, kExtendedArg = 144, kResume = 151 };

constexpr std::size_t kUnit = 2;
/// In both tables, it marks the first byte of an entry.
constexpr unsigned kEntryStart = 0x80;
constexpr unsigned kMoreDigits = 0x40;
constexpr unsigned kDigitBits = 6;
constexpr unsigned kDigit = (1 << kDigitBits) - 1;

unsigned take_byte(std::string_view& bytes) {
  if (bytes.empty()) return 0;
  const auto byte = static_cast<unsigned char>(bytes.front());
  bytes.remove_prefix(1);
  return byte;
}

std::uint32_t take_number(std::string_view& table) {
  std::uint32_t number = 0;
  for (unsigned byte = kMoreDigits; (byte & kMoreDigits) != 0;) {
    byte = take_byte(table);
    number = number << kDigitBits | (byte & kDigit);
  }
  return number;
}

void put_number(std::uint64_t number, unsigned mark, ByteWriter& out) {
  unsigned shift = 0;
  while (number >> (shift + kDigitBits) != 0) shift += kDigitBits;
  for (; shift > 0; shift -= kDigitBits, mark = 0) out.put(mark | kMoreDigits | (number >> shift & kDigit));
  out.put(mark | (number & kDigit));
}

}  // namespace

std::optional<CountingBytecode> CountingBytecode::plan(std::string_view instructions, std::uint32_t counter) {
  for (std::uint32_t position = 0; (position + 1) * kUnit <= instructions.size(); ++position) {
    if (static_cast<std::uint8_t>(instructions[position * kUnit]) == kResume)
      return CountingBytecode(position, counter);
  }
  return std::nullopt;
}

std::uint32_t CountingBytecode::prefixes() const {
  std::uint32_t count = 0;
  for (std::uint32_t high = counter_ >> 8; high != 0; high >>= 8) ++count;
  return count;
}

std::uint32_t CountingBytecode::length() const { return prefixes() + 3; }

void CountingBytecode::write_instructions(std::string_view instructions, ByteWriter& out) const {
  for (std::size_t left = position_ * kUnit; left > 0; --left) out.put(take_byte(instructions));
  for (std::uint32_t prefix = prefixes(); prefix > 0; --prefix) {
    out.put(kExtendedArg);
    out.put(counter_ >> 8 * prefix);
  }
  for (const unsigned byte : std::initializer_list<unsigned>{kLoadConst, counter_, kUnaryNot, 0, kPopTop, 0})
    out.put(byte);
  while (!instructions.empty()) out.put(take_byte(instructions));
}

void CountingBytecode::write_locations(std::string_view table, ByteWriter& out) const {
  constexpr unsigned kLengthBits = 7;
  constexpr unsigned kLineWithoutColumns = 13 << 3;
  for (std::uint32_t covered = 0; !table.empty(); out.put(take_byte(table))) {
    const auto byte = static_cast<unsigned char>(table.front());
    if ((byte & kEntryStart) != 0 && (covered += (byte & kLengthBits) + 1) > position_) break;
  }
  out.put(kEntryStart | kLineWithoutColumns | (length() - 1));
  out.put(0);  // The line stays that of the `def`.
  while (!table.empty()) out.put(take_byte(table));
}

void CountingBytecode::write_handlers(std::string_view table, ByteWriter& out) const {
  const auto moved = [&](std::uint32_t offset) { return offset < position_ ? offset : offset + length(); };
  while (!table.empty()) {
    const std::uint32_t start = take_number(table);
    const std::uint32_t end = start + take_number(table);
    const std::uint32_t handler = take_number(table);
    put_number(moved(start), kEntryStart, out);
    put_number(moved(end) - moved(start), 0, out);
    put_number(moved(handler), 0, out);
    put_number(take_number(table), 0, out);
  }
}

}  // namespace causal::languages::python::calls
