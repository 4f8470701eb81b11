// How the profiler gets hold of a file that a process has loaded. A path is not enough: the file may be in memory or in
// another mount namespace, and may be deleted or replaced as soon as `dlopen` returns.
//
// The first process to load a file adds a `ModuleSighting` to `ModuleBoard::paths`, as text in front of the path, and
// wakes the futex `paths.added`. It then waits until the entry's `ready` is `kModuleHeld`.
#pragma once

#include <sys/stat.h>

#include <cstdint>

#include "libcausal/protocol/name_table.h"

namespace causal::protocol {

constexpr std::uint8_t kModuleHeld = 2;

/// Tells a file from its successors, which may get its inode.
constexpr std::uint64_t stamp_of(const struct stat& file) {
  return mix(mix(mix(1, file.st_ino), file.st_mtim.tv_sec), file.st_mtim.tv_nsec);
}

struct ModuleSighting {
  static constexpr char kMark = '@';
  static constexpr int kDigitsPerField = 16;
  static constexpr int kTextSize = 1 + 3 * kDigitsPerField;

  std::uint64_t pid = 0;
  std::uint64_t address = 0;  ///< Any that the file is mapped at.
  std::uint64_t stamp = 0;    ///< Of the file that had the path just then.

  void write(char* text) const {
    *text++ = kMark;
    const std::uint64_t fields[] = {pid, address, stamp};
    for (const std::uint64_t field : fields) {
      for (int digit = kDigitsPerField - 1; digit >= 0; --digit) *text++ = "0123456789abcdef"[field >> 4 * digit & 15];
    }
  }
};

}  // namespace causal::protocol
