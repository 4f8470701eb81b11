#include "wallclock/stacks/processor.h"

#ifdef __aarch64__
#include <algorithm>
#include <cstring>

namespace causal::wallclock::outside {

std::uint64_t perf_register_mask() { return (1ULL << unwind::processor::kRegisterCount) - 1; }

RegisterFile registers_from_perf(std::span<const std::uint64_t> recorded) {
  RegisterFile file{};
  std::ranges::copy(recorded.first(file.size()), file.begin());
  return file;
}

// By the time of the stop, a call's result has overwritten its first argument.
bool can_restart_calls() { return false; }
std::optional<StoppedThread> read_stopped_thread(int /*tid*/) { return std::nullopt; }
bool prepare_call(int /*tid*/, const StoppedThread& /*thread*/, const SystemCall& /*call*/) { return false; }
void end_call(int /*tid*/, const StoppedThread& /*thread*/, long /*result*/) {}

CallSite decode_call_site(const std::array<std::uint8_t, kCallSiteBytes>& before, std::uint64_t return_address) {
  std::uint32_t instruction = 0;
  std::memcpy(&instruction, &before[kCallSiteBytes - sizeof instruction], sizeof instruction);
  const bool is_bl = (instruction >> 26) == 0x25;
  if (is_bl) return {true, return_address - sizeof instruction + (static_cast<std::int32_t>(instruction << 6) >> 4)};
  const bool is_blr = (instruction & 0xfffffc1f) == 0xd63f0000;
  return {is_blr};
}

std::uint64_t reserved_by_prologue(std::span<const std::uint8_t> /*code*/) { return 0; }

}  // namespace causal::wallclock::outside
#endif
