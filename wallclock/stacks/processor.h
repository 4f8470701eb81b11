// What watching a thread from outside needs to know about the processor. Defined in x86_64.cpp and aarch64.cpp.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "libcausal/unwind/processor.h"

namespace causal::wallclock::outside {

/// In the order of `mcontext_t`.
using RegisterFile = std::array<std::uint64_t, unwind::processor::kRegisterCount>;

/// perf's `sample_regs_user`, and what to make of the registers that it then records.
std::uint64_t perf_register_mask();
RegisterFile registers_from_perf(std::span<const std::uint64_t> recorded);

struct SystemCall {
  long number = -1;
  std::array<std::uint64_t, 6> arguments{};

  friend bool operator==(const SystemCall&, const SystemCall&) = default;
};

/// A thread that ptrace has stopped on its way out of the kernel.
struct StoppedThread {
  RegisterFile registers{};
  SystemCall call;  ///< The one that it is leaving, if any.
  long result = 0;
};

/// Whether a call that a stop has broken off can be made to start again. If not, no thread may be stopped.
bool can_restart_calls();
std::optional<StoppedThread> read_stopped_thread(int tid);
/// Sets the thread to make `call` with the instruction that made its own. False if that cannot be done.
bool prepare_call(int tid, const StoppedThread& thread, const SystemCall& call);
/// Sets the thread to leave its own call, with that result.
void end_call(int tid, const StoppedThread& thread, long result);

/// Where a linkage stub at `address` leads; otherwise the address itself. Only AArch64 has a use for it.
std::uint64_t behind_stub(int tid, std::uint64_t address);

/// The space for locals that a function's first instructions reserve, or 0 if that cannot be told.
std::uint64_t reserved_by_prologue(std::span<const std::uint8_t> code);

}  // namespace causal::wallclock::outside
