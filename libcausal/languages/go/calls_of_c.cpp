#include "libcausal/languages/go/calls_of_c.h"

#include <span>
#include <string>

#include "libcausal/symbols/x86_64_decoder.h"
#include "libcausal/unwind/processor.h"

namespace causal::languages::go {
namespace {

/// Where the code at `address` jumps before it calls or returns; otherwise the address itself.
std::uint64_t behind_jump(int tid, std::uint64_t address) {
  constexpr std::size_t kLongestWrapper = 64;
  symbols::x86_64::Code code{address, std::string(kLongestWrapper, '\0')};
  if (unwind::processor::kHasLinkRegister) return address;  // Only x86-64 is decoded.
  process::read_memory(tid, address, std::as_writable_bytes(std::span(code.bytes)));
  for (const symbols::x86_64::Instruction& instruction : symbols::x86_64::Decoder().decode_all(code)) {
    if (instruction.id != X86_INS_JMP && (instruction.ends_flow() || instruction.branch_target)) break;
    if (instruction.id != X86_INS_JMP) continue;
    if (instruction.data_target) process::read_object(tid, *instruction.data_target, address);
    return instruction.branch_target.value_or(address);
  }
  return address;
}

}  // namespace

std::optional<CallsOfC::Origin> CallsOfC::origin_of(int tid, std::uint64_t sp, process::StackMemory& memory,
                                                    const std::function<bool(const Origin&)>& is_in_call) {
  // The depth is followed by the goroutine, whose first two words are the bounds of its stack. Older versions of Go
  // leave room below them.
  constexpr std::uint64_t kOffsets[] = {0, 40};
  for (const std::uint64_t offset : kOffsets) {
    if (offset != note_offset_.value_or(offset)) continue;
    std::uint64_t depth = 0;
    std::uint64_t goroutine = 0;
    AddressRange stack{};
    if (memory(sp + offset, depth) && memory(sp + offset + sizeof depth, goroutine) &&
        process::read_object(tid, goroutine, stack) && depth > 0 && stack.contains(stack.end - depth)) {
      const Origin origin{stack.end - depth, depth};
      if (!note_offset_ && !is_in_call(origin)) continue;
      note_offset_ = offset;
      return origin;
    }
  }
  return std::nullopt;
}

bool CallsOfC::may_lead_to(int tid, std::uint64_t function, std::uint64_t outermost) {
  const auto [target, is_new] = targets_.try_emplace(function);
  if (is_new) {
    // cgo's wrapper of a function with no result ends by jumping to it, perhaps through a linkage stub.
    target->second = behind_jump(tid, behind_jump(tid, function));
    known_targets_.insert(target->second);
  }
  return outermost == function || outermost == target->second || !known_targets_.contains(outermost);
}

std::vector<std::uint64_t>& CallsOfC::last_callers(std::uint64_t outermost, std::uint64_t depth) {
  constexpr std::size_t kCallsToRemember = 4096;
  if (callers_.size() > kCallsToRemember) callers_.clear();
  return callers_[{outermost, depth}];
}

}  // namespace causal::languages::go
