#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "libcausal/languages/kernel/kernel_symbols.h"
#include "libcausal/profile/stacks.h"

namespace causal::languages::kernel {

/// Whether perf events may see the kernel, and its functions can be named. Quick.
bool are_frames_available();

/// Puts the kernel's frames on stacks. They get names only: an address would give away where the kernel is loaded.
class KernelFrames {
 public:
  /// Reads the kernel's symbols when they are first needed, which takes a tenth of a second.
  explicit KernelFrames(StackTable& stacks) : stacks_(stacks) {}
  KernelFrames(StackTable& stacks, KernelSymbols symbols) : stacks_(stacks), symbols_(std::move(symbols)) {}

  /// `addresses` are as perf gives them: the instruction, and then return addresses.
  StackId extend(StackId stack, std::span<const std::uint64_t> addresses);
  /// Whether the kernel was raising a signal, or entering or leaving its handler.
  bool is_handling_signal(std::span<const std::uint64_t> addresses);

 private:
  std::string_view name_of(std::span<const std::uint64_t> addresses, std::size_t depth);

  StackTable& stacks_;
  std::optional<KernelSymbols> symbols_;
};

}  // namespace causal::languages::kernel
