// What wrappers read and write inside libc's objects. That layout is private, and has changed even within one release
// of glibc, so it is found by trying libc's own functions at the start.
#pragma once

#include <cstddef>
#include <optional>

namespace causal::runtime {

struct LibcLayout {
  /// Which `unsigned` of a condition holds its flags in the low three bits, and counts its waiters above them.
  std::optional<std::size_t> condition_word;
  /// A mutex's fields are where our headers have them, and mean the same. Otherwise nothing may be written there.
  bool knows_mutex;
};

extern LibcLayout libc_layout;

void probe_libc_layout();

}  // namespace causal::runtime
