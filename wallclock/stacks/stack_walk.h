#pragma once

#include <vector>

#include "libcausal/process/process_memory.h"
#include "libcausal/unwind/call_site.h"
#include "libcausal/unwind/unwind.h"
#include "wallclock/stacks/address_space.h"

namespace causal::wallclock {

/// One walk up one stack of another process.
class StackWalk {
 public:
  /// What to go by where .eh_frame says nothing.
  enum class Guide : std::uint8_t { kDebugFramesAndCode, kFramePointers };

  StackWalk(AddressSpace& space, int tid, process::StackMemory& memory, Guide guide)
      : space_(space), tid_(tid), memory_(memory), guide_(guide) {}

  /// Adds the frames from `registers` outwards, and says whether it reached the outermost.
  bool walk(unwind::Registers registers, std::vector<CodeAddress>& frames);

  /// Of the frames that `walk` added.
  [[nodiscard]] const std::vector<std::uint64_t>& stack_pointers() const { return stack_pointers_; }
  [[nodiscard]] bool met_unknown_code() const { return met_unknown_code_; }
  /// Whether the other guide might lead elsewhere.
  [[nodiscard]] bool needed_guide() const { return needed_guide_; }

 private:
  using Code = AddressSpace::Code;

  /// How well the call before a return address fits the function that is supposed to return there.
  enum class Fit { kNone, kOtherFunction, kUnknownTarget, kThisFunction };
  enum class Basis { kTables, kCode, kFramePointer };

  std::optional<bool> pass_jit_frame(const Code& code, unwind::Registers& registers, std::vector<CodeAddress>& frames);
  std::pair<unwind::Rule, Basis> rule_at(const Code& code, const unwind::Registers& registers);
  unwind::Step walk_language(const Code& code, unwind::Registers& registers, std::vector<CodeAddress>& frames);
  bool follows_call(const Code& code, std::uint64_t return_address);
  [[nodiscard]] unwind::CallSite call_before(std::uint64_t return_address) const;
  std::optional<AddressRange> function_around(std::uint64_t address);
  bool makes_sense(const unwind::Registers& registers);

  // In lost_registers.cpp.
  bool recover_fp(const unwind::Rule& rule, unwind::Registers& registers);
  [[nodiscard]] std::uint64_t fixed_frame_size(const unwind::Rule& rule, std::uint64_t function) const;
  Fit fit_of(std::uint64_t return_address, std::uint64_t function);
  bool pass_lost_link(const unwind::Rule& rule, unwind::Registers& registers, std::vector<CodeAddress>& frames);
  CodeAddress call_within(std::uint64_t caller, std::uint64_t callee);

  AddressSpace& space_;
  int tid_;
  process::StackMemory& memory_;
  Guide guide_;
  std::uint64_t callee_pc_ = 0;  ///< In the last frame that was no language's.
  std::vector<std::uint64_t> stack_pointers_;
  bool met_unknown_code_ = false;
  bool needed_guide_ = false;
};

}  // namespace causal::wallclock
