#include "wallclock/stacks/processor.h"

#ifdef __aarch64__
#include <algorithm>

#include "libcausal/process/process_memory.h"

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

std::uint64_t behind_stub(int tid, std::uint64_t address) {
  constexpr std::uint32_t kLandingPad = 0xd503245f;  // bti c
  std::uint32_t code[3]{};
  process::read_object(tid, address, code);
  const std::size_t first = code[0] == kLandingPad ? 1 : 0;
  const std::uint32_t page = code[first];
  const std::uint32_t load = code[first + 1];
  // adrp x16, PAGE; ldr x17, [x16, OFFSET]
  if ((page & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211) return address;
  const std::int64_t pages = (static_cast<std::int32_t>(page << 8) >> 13) * 4 + (page >> 29 & 3);
  const std::uint64_t slot = ((address + 4 * first) & ~0xfffULL) + pages * 0x1000 + (load >> 10 & 0xfff) * 8;
  std::uint64_t target = 0;
  return process::read_object(tid, slot, target) ? target : address;
}

std::uint64_t reserved_by_prologue(std::span<const std::uint8_t> /*code*/) { return 0; }

}  // namespace causal::wallclock::outside
#endif
