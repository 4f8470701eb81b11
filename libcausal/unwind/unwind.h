// A stack unwinder that is async-signal-safe: it allocates nothing, takes no lock and reads only through checks.
//
//   do {
//     visit(registers.lookup_pc());
//   } while (step(find_rule(tables_at(registers.lookup_pc()), registers.lookup_pc()), registers, read) ==
//            Step::kStepped);
#pragma once

#include <cstdint>

#include "libcausal/unwind/processor.h"
#include "libcausal/unwind/registers.h"
#include "libcausal/unwind/rule.h"

namespace causal::unwind {

enum class Step : std::uint8_t { kStepped, kEnd, kFailed };

/// `all` is in the order of `mcontext_t`, and must outlive the first step.
inline Registers registers_of(const std::uint64_t* all) {
  return {.pc = all[processor::context_index(processor::kPc)],
          .sp = all[processor::context_index(processor::kSp)],
          .fp = all[processor::context_index(processor::kFp)],
          .base = all[processor::context_index(processor::kBase)],
          .lr = all[processor::context_index(processor::kReturnAddress)],
          .all = all,
          .fp_known = true,
          .base_known = true,
          .lr_known = processor::kHasLinkRegister};
}

inline Registers registers_of(const ucontext_t& context) { return registers_of(processor::registers_in(context)); }

namespace detail {

inline bool value_of(const Registers& registers, unsigned number, std::uint64_t& value) {
  switch (number) {
    case processor::kSp:
      value = registers.sp;
      return true;
    case processor::kFp:
      value = registers.fp;
      return registers.fp_known;
    case processor::kBase:
      value = registers.base;
      return registers.base_known;
    case processor::kReturnAddress:
      value = registers.lr;
      return registers.lr_known;
    default:
      if (registers.all == nullptr || number >= processor::kRegisterCount) return false;
      value = registers.all[processor::context_index(number)];
      return true;
  }
}

template <class Reader>
[[gnu::always_inline]] inline bool restore(const Rule& rule, Rule::Column column, unsigned number,
                                           const Registers& registers, std::uint64_t cfa, Reader& read,
                                           std::uint64_t& value) {
  const std::int64_t operand = rule.operand[column];
  switch (rule.saved[column]) {
    case Saved::kAtCfa:
      // Epilogues do not say that a register was popped. A slot below the stack pointer shows it.
      return read(cfa + operand, value) || (cfa + operand < registers.sp && value_of(registers, number, value));
    case Saved::kUnchanged:
      return value_of(registers, number, value);
    case Saved::kAtFp:
      return registers.fp_known && read(registers.fp + operand, value);
    case Saved::kAtSp:
      return read(registers.sp + operand, value);
    case Saved::kInRegister:
      return value_of(registers, static_cast<unsigned>(operand), value);
    default:
      return false;
  }
}

template <class Reader>
Step leave_signal_frame(Registers& registers, Reader& read) {
  const std::uint64_t context = registers.sp + processor::kSignalRegistersOffset;
  const auto read_register = [&](unsigned number, std::uint64_t& value) {
    return read(context + sizeof value * processor::context_index(number), value);
  };
  Registers interrupted{.fp_known = true, .base_known = true, .lr_known = processor::kHasLinkRegister};
  if (!read_register(processor::kPc, interrupted.pc) || !read_register(processor::kSp, interrupted.sp) ||
      !read_register(processor::kFp, interrupted.fp) || !read_register(processor::kBase, interrupted.base) ||
      !read_register(processor::kReturnAddress, interrupted.lr)) {
    return Step::kFailed;
  }
  registers = interrupted;
  return Step::kStepped;
}

}  // namespace detail

/// Moves `registers` to the caller's frame, or leaves them alone. `read(address, word)` says whether it could read.
/// The stack pointer rises with each step but those out of a signal frame, so bound the number of steps.
template <class Reader>
Step step(const Rule& rule, Registers& registers, Reader&& read) {
  if (rule.kind != Rule::Kind::kFound) {
    if (rule.kind == Rule::Kind::kSignalFrame) return detail::leave_signal_frame(registers, read);
    return rule.kind == Rule::Kind::kOutermost ? Step::kEnd : Step::kFailed;
  }
  std::uint64_t cfa = 0;
  if (!detail::value_of(registers, rule.cfa_register, cfa)) return Step::kFailed;
  cfa += static_cast<std::int64_t>(rule.cfa_offset);
  if (rule.cfa_is_indirect) {
    if (!read(cfa, cfa)) return Step::kFailed;
    cfa += static_cast<std::int64_t>(rule.cfa_addend);
  }
  if (cfa < registers.sp || (cfa == registers.sp && !registers.pc_is_exact)) return Step::kFailed;

  Registers caller{.sp = cfa, .pc_is_exact = false};
  if (!detail::restore(rule, Rule::kReturnAddress, processor::kReturnAddress, registers, cfa, read, caller.pc)) {
    return Step::kFailed;
  }
  caller.pc = processor::without_signature(caller.pc);
  if (caller.pc == 0) return Step::kEnd;
  caller.fp_known = detail::restore(rule, Rule::kFp, processor::kFp, registers, cfa, read, caller.fp);
  caller.base_known = detail::restore(rule, Rule::kBase, processor::kBase, registers, cfa, read, caller.base);
  registers = caller;
  return Step::kStepped;
}

}  // namespace causal::unwind
