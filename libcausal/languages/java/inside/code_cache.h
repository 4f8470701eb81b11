// Where HotSpot keeps the code that it generates: in blobs, each with a header that gives the size of its frames.
#pragma once

#include <cstdint>

#include "libcausal/base/code_address.h"
#include "libcausal/languages/java/inside/vm_structs.h"

namespace causal::languages {

struct CodeBlob {
  std::uint64_t header = 0;  ///< 0 for no blob.
  std::uint64_t in_use = 0;  ///< The address of a flag that is cleared when the blob is freed.
  AddressRange code{};
  std::int32_t frame_size = 0;     ///< In bytes, with the return address. Not above 0 where it is not fixed.
  std::int32_t prologue_size = 0;  ///< Negative if the blob does not say.
};

/// Reads only memory that the JVM never gives back, whatever address it is asked about. Async-signal-safe.
class CodeCache {
 public:
  CodeCache() = default;
  explicit CodeCache(const VmStructs& structs);

  /// Whether this JVM has all the fields that are needed.
  [[nodiscard]] bool is_understood() const { return is_understood_; }
  [[nodiscard]] bool is_of_java_8() const { return heaps_ == 0; }

  [[nodiscard]] CodeBlob blob_at(const unwind::CodeReader& memory, std::uint64_t address) const;
  [[nodiscard]] AddressRange interpreter(const unwind::CodeReader& memory) const;

 private:
  [[nodiscard]] AddressRange committed(const unwind::CodeReader& memory, std::uint64_t space) const;
  [[nodiscard]] CodeBlob blob_in(const unwind::CodeReader& memory, std::uint64_t heap, std::uint64_t address) const;

  // Addresses of static members.
  std::uint64_t heaps_ = 0;
  std::uint64_t only_heap_ = 0;  ///< Java 8 has no list.
  std::uint64_t interpreter_ = 0;

  // Offsets and sizes.
  std::uint32_t array_length_ = 0;
  std::uint32_t array_data_ = 0;
  std::uint32_t heap_memory_ = 0;
  std::uint32_t heap_map_ = 0;
  std::uint32_t heap_shift_ = 0;
  std::uint32_t space_low_ = 0;
  std::uint32_t space_high_ = 0;
  std::uint32_t block_size_ = 0;
  std::uint32_t block_used_ = 0;
  std::uint32_t blob_header_size_ = 0;
  std::uint32_t blob_code_pointer_ = 0;  ///< From Java 9 to 22. The others have an offset.
  std::uint32_t blob_code_offset_ = 0;
  std::uint32_t blob_data_offset_ = 0;
  std::uint32_t blob_frame_size_ = 0;
  std::uint32_t blob_prologue_size_ = 0;
  std::uint32_t queue_buffer_ = 0;
  std::uint32_t queue_limit_ = 0;
  bool is_understood_ = false;
};

}  // namespace causal::languages
