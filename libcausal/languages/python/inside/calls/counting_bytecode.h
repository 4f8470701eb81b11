// Puts `not COUNTER` into the bytecode of a function of Python 3.11, and moves its tables along. Pure.
//
// The instructions go just before the first RESUME. There a generator has begun but has not yet yielded, no tracer is
// called, and no jump or handler reaches across. The formats are in CPython's Objects/locations.md and
// Objects/exception_handling_notes.txt.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace causal::languages::python::calls {

/// Writes to `data` unless that is null, so that a first pass can find the size.
struct ByteWriter {
  char* data = nullptr;
  std::size_t size = 0;

  void put(unsigned byte) {
    if (data != nullptr) data[size] = static_cast<char>(byte);
    ++size;
  }
};

class CountingBytecode {
 public:
  /// Nothing if `instructions` has no RESUME. `counter` is an index in the constants.
  static std::optional<CountingBytecode> plan(std::string_view instructions, std::uint32_t counter);

  // Each is given the original's.
  void write_instructions(std::string_view instructions, ByteWriter& out) const;
  void write_locations(std::string_view table, ByteWriter& out) const;
  void write_handlers(std::string_view table, ByteWriter& out) const;

 private:
  CountingBytecode(std::uint32_t position, std::uint32_t counter) : position_(position), counter_(counter) {}

  [[nodiscard]] std::uint32_t prefixes() const;
  [[nodiscard]] std::uint32_t length() const;

  std::uint32_t position_;  ///< Like all offsets and lengths here, in units of two bytes.
  std::uint32_t counter_;
};

}  // namespace causal::languages::python::calls
