// Reads fields of messages that cannot be trusted. protozero itself only asserts that a field has the expected type.
#pragma once

#include <cstdint>
#include <protozero/pbf_reader.hpp>
#include <string_view>
#include <vector>

#include "libcausal/base/error.h"
#include "libcausal/profile/limits.h"

namespace causal::inline profile {

inline void expect_type(const protozero::pbf_reader& in, protozero::pbf_wire_type type) {
  if (in.wire_type() != type) throw protozero::unknown_pbf_wire_type_exception();
}

inline std::int64_t integer_field(protozero::pbf_reader& in) {
  expect_type(in, protozero::pbf_wire_type::varint);
  return in.get_int64();
}

inline double double_field(protozero::pbf_reader& in) {
  expect_type(in, protozero::pbf_wire_type::fixed64);
  return in.get_double();
}

inline std::string_view bytes_field(protozero::pbf_reader& in) {
  expect_type(in, protozero::pbf_wire_type::length_delimited);
  const protozero::data_view bytes = in.get_view();
  return {bytes.data(), bytes.size()};
}

inline protozero::pbf_reader message_field(protozero::pbf_reader& in) {
  const std::string_view bytes = bytes_field(in);
  return {bytes.data(), bytes.size()};
}

/// Appends integers, packed or not.
template <class T>
void repeated_field(protozero::pbf_reader& in, std::vector<T>& values, std::size_t limit) {
  const auto append = [&](std::int64_t value) {
    if (values.size() == limit)
      throw Error("a stack or list is longer than the limit of " + std::to_string(limit) + ".");
    values.push_back(static_cast<T>(value));
  };
  if (in.wire_type() != protozero::pbf_wire_type::length_delimited) return append(integer_field(in));
  for (const std::int64_t value : in.get_packed_int64()) append(value);
}

/// Two bytes of a message can stand for a hundred in memory.
class MemoryBudget {
 public:
  void spend(std::uint64_t bytes) {
    spent_ += bytes;
    if (spent_ > kMaxDecodedBytes) throw Error("it needs over 4 GiB of memory, which is past the limit.");
  }

 private:
  std::uint64_t spent_ = 0;
};

}  // namespace causal::profile
