#include "wallclock/stacks/processor.h"

#ifdef __x86_64__
#include <asm/perf_regs.h>
#include <sys/ptrace.h>
#include <sys/user.h>

#include <cstring>
#include <tuple>

namespace causal::wallclock::outside {
namespace {

std::int32_t int32_at(const std::uint8_t* bytes) {
  std::int32_t value = 0;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// `call` is the one that the kernel takes the thread to be leaving.
bool set_registers(int tid, std::uint64_t pc, const SystemCall& call, long rax) {
  user_regs_struct user{};
  if (ptrace(PTRACE_GETREGS, tid, nullptr, &user) != 0) return false;
  std::tie(user.rdi, user.rsi, user.rdx, user.r10, user.r8, user.r9) = std::tuple_cat(call.arguments);
  user.rip = pc;
  user.orig_rax = call.number;
  user.rax = rax;
  return ptrace(PTRACE_SETREGS, tid, nullptr, &user) == 0;
}

}  // namespace

std::uint64_t perf_register_mask() { return ((1ULL << (PERF_REG_X86_IP + 1)) - 1) | (0xffULL << PERF_REG_X86_R8); }

RegisterFile registers_from_perf(std::span<const std::uint64_t> recorded) {
  constexpr int kOrder[] = {REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_RIP,
                            REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
  RegisterFile file{};
  for (std::size_t index = 0; index < std::size(kOrder); ++index) file[kOrder[index]] = recorded[index];
  return file;
}

bool can_restart_calls() { return true; }

std::optional<StoppedThread> read_stopped_thread(int tid) {
  user_regs_struct user{};
  if (ptrace(PTRACE_GETREGS, tid, nullptr, &user) != 0) return std::nullopt;
  return StoppedThread{
      .registers = {user.r8, user.r9, user.r10, user.r11, user.r12, user.r13, user.r14, user.r15, user.rdi, user.rsi,
                    user.rbp, user.rbx, user.rdx, user.rax, user.rcx, user.rsp, user.rip},
      .call = {static_cast<long>(user.orig_rax), {user.rdi, user.rsi, user.rdx, user.r10, user.r8, user.r9}},
      .result = static_cast<long>(user.rax)};
}

bool prepare_call(int tid, const StoppedThread& thread, const SystemCall& call) {
  constexpr std::uint64_t kInstructionSize = 2;
  // Only `syscall` leaves the pc in rcx. The calls of `int $0x80` have other numbers.
  const std::uint64_t pc = thread.registers[REG_RIP];
  return thread.registers[REG_RCX] == pc &&
         set_registers(tid, pc - kInstructionSize, {-1, call.arguments}, call.number);
}

void end_call(int tid, const StoppedThread& thread, long result) {
  set_registers(tid, thread.registers[REG_RIP], thread.call, result);
}

std::uint64_t behind_stub(int /*tid*/, std::uint64_t address) { return address; }

std::uint64_t reserved_by_prologue(std::span<const std::uint8_t> code) {
  constexpr std::size_t kLongestSubtraction = 7;
  for (; code.size() >= kLongestSubtraction; code = code.subspan(1)) {
    // sub $N, %rsp
    if (code[0] != 0x48 || code[2] != 0xec) continue;
    if (code[1] == 0x83) return code[3] < 0x80 ? code[3] : 0;
    if (code[1] == 0x81) return std::max(int32_at(&code[3]), 0);
  }
  return 0;
}

}  // namespace causal::wallclock::outside
#endif
