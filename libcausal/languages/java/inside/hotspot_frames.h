#pragma once

#include "libcausal/languages/java/inside/code_cache.h"
#include "libcausal/unwind/jit_frame.h"
#include "libcausal/unwind/registers.h"

namespace causal::languages {

/// Steps over HotSpot's frames on x86-64, which need no frame pointers. Async-signal-safe.
struct HotSpotFrames {
  const CodeCache& cache;
  unwind::CodeReader structures;  ///< For the code cache's, which need no checks inside the process.
  unwind::CodeReader code;
  unwind::CodeReader stack;

  /// An interpreted frame's `bytecode` is the instruction that it runs, or the `Method` if that is native. Finds a
  /// frame pointer that `registers` lack.
  unwind::JitFrame at(unwind::Registers& registers) const;

 private:
  [[nodiscard]] bool is_generated(std::uint64_t address) const;
  /// 0 if the rule does not apply.
  [[nodiscard]] std::uint64_t return_address(const unwind::Rule& rule, unwind::Registers registers) const;
  [[nodiscard]] bool leads_on(const unwind::Rule& rule, const unwind::Registers& registers) const;
  [[nodiscard]] bool is_interpreted_frame(std::uint64_t sp, std::uint64_t fp) const;
  [[nodiscard]] std::uint64_t bytecode_of(const unwind::Registers& registers) const;
  unwind::JitFrame interpreted(unwind::Registers& registers) const;
  [[nodiscard]] unwind::Rule rule_when_calling(const CodeBlob& blob, const unwind::Registers& registers) const;
  [[nodiscard]] unwind::Rule rule_when_interrupted(const CodeBlob& blob, const unwind::Registers& registers) const;
};

}  // namespace causal::languages
