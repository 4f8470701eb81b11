#include "libcausal/languages/java/inside/code_cache.h"

#include <algorithm>

namespace causal::languages {

CodeCache::CodeCache(const VmStructs& structs)
    : heaps_(structs.address("CodeCache", "_heaps")),
      only_heap_(structs.address("CodeCache", "_heap")),
      interpreter_(structs.address("AbstractInterpreter", "_code")),
      array_length_(structs.offset({"GrowableArrayBase", "GenericGrowableArray"}, "_len")),
      array_data_(structs.offset("GrowableArray<int>", "_data")),
      heap_memory_(structs.offset("CodeHeap", "_memory")),
      heap_map_(structs.offset("CodeHeap", "_segmap")),
      heap_shift_(structs.offset("CodeHeap", "_log2_segment_size")),
      space_low_(structs.offset("VirtualSpace", "_low")),
      space_high_(structs.offset("VirtualSpace", "_high")),
      block_size_(structs.size("HeapBlock")),
      block_used_(structs.offset("HeapBlock::Header", "_used")),
      blob_header_size_(structs.size("CodeBlob")),
      blob_code_pointer_(structs.offset("CodeBlob", "_code_begin")),
      blob_code_offset_(structs.offset("CodeBlob", "_code_offset")),
      blob_data_offset_(structs.offset("CodeBlob", "_data_offset")),
      blob_frame_size_(structs.offset("CodeBlob", "_frame_size")),
      blob_prologue_size_(structs.offset("CodeBlob", "_frame_complete_offset")),
      queue_buffer_(structs.offset("StubQueue", "_stub_buffer")),
      queue_limit_(structs.offset("StubQueue", "_buffer_limit")) {
  // None of these is ever first in its type.
  const std::uint64_t needed[] = {heaps_ | only_heap_,
                                  interpreter_,
                                  array_data_,
                                  heap_map_,
                                  heap_shift_,
                                  space_low_,
                                  space_high_,
                                  block_size_,
                                  block_used_,
                                  blob_header_size_,
                                  blob_code_pointer_ | blob_code_offset_,
                                  blob_data_offset_,
                                  blob_frame_size_,
                                  blob_prologue_size_,
                                  queue_buffer_,
                                  queue_limit_};
  is_understood_ = std::ranges::count(needed, 0U) == 0 && structs.has("CodeHeap", "_memory");
}

AddressRange CodeCache::committed(const unwind::CodeReader& memory, std::uint64_t space) const {
  return {memory.at(space + space_low_), memory.at(space + space_high_)};
}

CodeBlob CodeCache::blob_at(const unwind::CodeReader& memory, std::uint64_t address) const {
  // The heaps are complete before the interpreter is made.
  if (memory.at(interpreter_) == 0) return {};
  if (heaps_ == 0) return blob_in(memory, memory.at(only_heap_), address);
  constexpr std::uint32_t kMostHeaps = 8;
  const std::uint64_t list = memory.at(heaps_);
  const std::uint64_t count = std::min(memory.at<std::uint32_t>(list + array_length_), kMostHeaps);
  for (std::uint64_t index = 0; index < count; ++index) {
    const CodeBlob blob = blob_in(memory, memory.at(memory.at(list + array_data_) + 8 * index), address);
    if (blob.header != 0) return blob;
  }
  return {};
}

/// A map has a byte for each segment of the heap: how many to go back towards the first of its block.
CodeBlob CodeCache::blob_in(const unwind::CodeReader& memory, std::uint64_t heap, std::uint64_t address) const {
  constexpr std::uint8_t kFreeSegment = 0xff;
  const AddressRange space = committed(memory, heap + heap_memory_);
  if (!space.contains(address)) return {};
  const AddressRange map = committed(memory, heap + heap_map_);
  const unsigned shift = memory.at<std::uint32_t>(heap + heap_shift_) % 32;
  std::uint64_t entry = map.begin + ((address - space.begin) >> shift);
  for (std::uint8_t back = 1; back != 0; entry -= back) {
    back = map.contains(entry) ? memory.at<std::uint8_t>(entry) : kFreeSegment;
    if (back == kFreeSegment) return {};
  }
  const std::uint64_t block = space.begin + ((entry - map.begin) << shift);
  const std::uint64_t header = block + block_size_;
  if (header + blob_header_size_ > space.end || memory.at<std::uint8_t>(block + block_used_) == 0) return {};
  const std::uint64_t begin = blob_code_pointer_ != 0 ? memory.at(header + blob_code_pointer_)
                                                      : header + memory.at<std::uint32_t>(header + blob_code_offset_);
  const CodeBlob blob{.header = header,
                      .in_use = block + block_used_,
                      .code = {begin, header + memory.at<std::uint32_t>(header + blob_data_offset_)},
                      .frame_size = static_cast<std::int32_t>(8 * memory.at<std::uint32_t>(header + blob_frame_size_)),
                      // An `int` until Java 22, whose low half says the same.
                      .prologue_size = memory.at<std::int16_t>(header + blob_prologue_size_)};
  return blob.code.contains(address) ? blob : CodeBlob{};
}

AddressRange CodeCache::interpreter(const unwind::CodeReader& memory) const {
  const std::uint64_t queue = memory.at(interpreter_);
  if (queue == 0) return {};
  const std::uint64_t begin = memory.at(queue + queue_buffer_);
  return {begin, begin + memory.at<std::uint32_t>(queue + queue_limit_)};
}

}  // namespace causal::languages
