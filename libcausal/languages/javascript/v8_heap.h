// The objects of V8's heap, by the constants that it exports for debuggers. The collector may move or free one while it
// is read, so nothing is taken on trust: what is not of the expected type reads as nothing.
#pragma once

#include <string>
#include <vector>

#include "libcausal/languages/jit/exports.h"
#include "libcausal/languages/jit/remote_memory.h"

namespace causal::languages {

/// An object's address, without its tag; 0 for none.
using V8Object = std::uint64_t;

class V8Heap {
 public:
  static constexpr int kNoType = -1;

  V8Heap(const Exports& exports, RemoteMemory& memory);

  [[nodiscard]] RemoteMemory& memory() { return memory_; }

  /// What the word at `address` points to, strongly or weakly.
  V8Object object_at(std::uint64_t address);
  /// The small integer there.
  std::int32_t integer_at(std::uint64_t address) { return memory_.at<std::int32_t>(address + 4); }
  bool has_integer_at(std::uint64_t address) { return memory_.at<std::uint32_t>(address) == 0; }
  int type_of(V8Object object);
  /// The address of the first of an object's first few fields that points to one of these types; 0 if none does.
  std::uint64_t field_of_type(V8Object object, const std::vector<int>& types);

  /// Of an array of words or of bytes.
  std::uint32_t length_of(V8Object array) { return array == 0 ? 0 : integer_at(array + array_length_); }
  [[nodiscard]] std::uint64_t element(V8Object array, std::uint64_t index) const {
    return array + array_data_ + 8 * index;
  }
  std::string bytes_of(V8Object array) { return memory_.bytes(element(array, 0), length_of(array)); }

  bool is_string(V8Object object);
  std::uint32_t string_length(V8Object string) {
    return is_string(string) ? memory_.at<std::uint32_t>(string + string_length_) : 0;
  }
  /// Empty if any part cannot be read.
  std::u16string characters_of(V8Object string);

 private:
  std::u16string flat_characters(V8Object string, int type, std::uint64_t first, std::uint64_t count);

  RemoteMemory& memory_;
  int map_type_;
  int array_length_;
  int array_data_;
  int first_other_type_;
  int string_length_;
  int string_data_;
};

std::string to_utf8(std::u16string_view text);

}  // namespace causal::languages
