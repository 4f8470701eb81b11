// V8 keeps frame pointers. Below each lies the kind of the frame, or else a context and the function that runs there.
#pragma once

#include <cstdint>

#include "libcausal/unwind/code_reader.h"
#include "libcausal/unwind/jit_frame.h"
#include "libcausal/unwind/registers.h"

namespace causal::languages {

/// Async-signal-safe.
class V8Frames {
 public:
  V8Frames() = default;

  /// `constant(name)` gives one of the integers that V8 exports for debuggers, or 0.
  template <class Constants>
  static V8Frames described_by(const Constants& constant) {
    V8Frames frames;
    // A build with compressed pointers lays out its objects otherwise.
    if (constant("v8dbg_TaggedSize") != 8) return frames;
    frames.function_slot_ = constant("v8dbg_off_fp_function");
    frames.function_info_ = constant("v8dbg_class_JSFunction__shared__SharedFunctionInfo");
    return frames;
  }

  [[nodiscard]] bool is_understood() const { return function_slot_ != 0 && function_info_ != 0; }

  /// For code without tables. `bytecode` is the `SharedFunctionInfo` that all closures and tiers of a function have in
  /// common: unlike a closure it is seldom moved.
  [[nodiscard]] unwind::JitFrame at(const unwind::Registers& registers, const unwind::CodeReader& memory,
                                    const unwind::CodeReader& stack) const;

 private:
  std::int32_t function_slot_ = 0;
  std::int32_t function_info_ = 0;
};

}  // namespace causal::languages
