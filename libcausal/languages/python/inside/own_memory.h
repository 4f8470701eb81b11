#pragma once

#include <sys/uio.h>

#include "libcausal/languages/python/objects/frames.h"
#include "libcausal/runtime/runtime.h"

namespace causal::languages::python {

/// For a thread that holds the GIL and is at a call of the interpreter's: all that it can reach is sound.
struct SoundMemory {
  static bool read(std::uint64_t address, void* bytes, std::size_t size) {
    if (address < runtime::process.page_size) return false;
    __builtin_memcpy(bytes, reinterpret_cast<const void*>(address), size);
    return true;
  }
  static bool frame_word(std::uint64_t address, std::uint64_t& word) { return read(address, &word, sizeof word); }
};

/// For a thread that may be anywhere. Each page is tried through the kernel first.
class CheckedMemory {
 public:
  explicit CheckedMemory(AddressRange live_stack = {}, bool has_gil = false)
      : live_stack_(live_stack), has_gil_(has_gil) {}

  bool read(std::uint64_t address, void* bytes, std::size_t size) {
    // No page is smaller.
    constexpr std::uint64_t kPage = 4096;
    if (address + size < address) return false;
    for (std::uint64_t page = address / kPage; !is_on_stack(address, size) && page * kPage < address + size; ++page) {
      std::uint64_t& tried = tried_pages_[page % std::size(tried_pages_)];
      if (page == 0 || (tried != page && !runtime::is_readable(page * kPage))) return false;
      tried = page;
    }
    return SoundMemory::read(address, bytes, size);
  }

  /// As the interpreter ends, it unmaps the frames of daemon threads that are still running. A page that has just been
  /// tried may then be gone, so the kernel does the copying, unless a sandbox forbids that. Ending takes the GIL.
  bool frame_word(std::uint64_t address, std::uint64_t& word) {
    if (has_gil_ || is_on_stack(address, sizeof word)) return read(address, &word, sizeof word);
    return windows_.word_at(address, word, [this](std::uint64_t begin, void* bytes, std::size_t size) {
      const iovec into{bytes, size};
      const iovec from{reinterpret_cast<void*>(begin), size};
      const long copied = runtime::kernel(SYS_process_vm_readv, runtime::process.pid, &into, 1, &from, 1, 0);
      return copied >= 0 || copied == -EFAULT ? copied == static_cast<long>(size) : read(begin, bytes, size);
    });
  }

 private:
  [[nodiscard]] bool is_on_stack(std::uint64_t address, std::size_t size) const {
    return live_stack_.contains(address) && size <= live_stack_.end - address;
  }

  AddressRange live_stack_;
  bool has_gil_;
  std::uint64_t tried_pages_[32] = {};
  FrameWindows windows_;
};

}  // namespace causal::languages::python
