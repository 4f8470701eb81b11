#pragma once

#include "libcausal/languages/python/objects/frames.h"
#include "libcausal/process/process_memory.h"

namespace causal::languages::python {

/// Of another process. It keeps copies of frames, so each look takes a new one.
class RemoteMemory {
 public:
  explicit RemoteMemory(int tid) : tid_(tid) {}

  bool read(std::uint64_t address, void* bytes, std::size_t size) const {
    return process::read_memory(tid_, address, {static_cast<std::byte*>(bytes), size}) == size;
  }
  bool frame_word(std::uint64_t address, std::uint64_t& word) {
    return windows_.word_at(address, word, [this](auto... arguments) { return read(arguments...); });
  }

 private:
  int tid_;
  FrameWindows windows_;
};

}  // namespace causal::languages::python
