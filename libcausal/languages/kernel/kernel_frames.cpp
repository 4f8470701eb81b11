#include "libcausal/languages/kernel/kernel_frames.h"

#include <algorithm>
#include <fstream>

#include "libcausal/process/perf_event.h"

namespace causal::languages::kernel {

bool are_frames_available() {
  if (!process::PerfEvent({.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY}, 0).is_open()) return false;
  std::ifstream list(kSymbolFile);
  return shows_addresses(list);
}

std::string_view KernelFrames::name_of(std::span<const std::uint64_t> addresses, std::size_t depth) {
  if (!symbols_) {
    std::ifstream list(kSymbolFile);
    symbols_.emplace(list);
  }
  const std::string_view name = symbols_->name_at(addresses[depth] - (depth > 0 ? 1 : 0));
  return name.empty() ? "[unknown]" : name;
}

StackId KernelFrames::extend(StackId stack, std::span<const std::uint64_t> addresses) {
  if (addresses.empty()) return stack;
  Stack frames = stacks_.stack(stack);
  for (std::size_t depth = addresses.size(); depth-- > 0;)
    frames.push_back(
        stacks_.intern(Frame{.function = std::string(name_of(addresses, depth)), .module = kKernelModule}));
  return stacks_.intern(frames);
}

bool KernelFrames::is_handling_signal(std::span<const std::uint64_t> addresses) {
  constexpr std::string_view kParts[] = {"do_signal",        "get_signal",   "sigreturn",
                                         "posix_cpu_timers", "perf_pending", "sysvec_irq_work"};
  for (std::size_t depth = 0; depth < addresses.size(); ++depth) {
    const std::string_view name = name_of(addresses, depth);
    if (std::ranges::any_of(kParts, [&](auto part) { return name.find(part) != std::string_view::npos; })) return true;
  }
  return false;
}

}  // namespace causal::languages::kernel
