// The frames of an interpreter, which lie in its own memory, and their places among the native ones.
#pragma once

#include <cstdint>
#include <span>

#include "libcausal/base/code_address.h"

namespace causal::protocol {

struct ScriptFrame {
  std::uint64_t code;         ///< The interpreter's object for the function; once it is named, a `CodeAddress`.
  std::uint64_t instruction;  ///< Counted from the function's first.
  std::uint64_t anchor;       ///< An address in the native frame that is running it.
};

/// Puts named script frames in the place of the native ones that run them, and calls `emit` for each of the result.
/// All lists begin innermost, and `stack_pointers` belong to `native`. Script frames beyond the end of that are kept.
template <class Emit>
void weave(std::span<const CodeAddress> native, std::span<const std::uint64_t> stack_pointers,
           std::span<const ScriptFrame> script, Emit emit) {
  auto next = script.begin();
  for (std::size_t index = 0; index < native.size(); ++index) {
    bool is_replaced = false;
    const std::uint64_t end = index + 1 < native.size() ? stack_pointers[index + 1] : 0;
    for (; next != script.end() && next->anchor < end; ++next) {
      is_replaced = is_replaced || next->anchor >= stack_pointers[index];
      emit(next->code);
    }
    if (!is_replaced) emit(native[index]);
  }
  for (; next != script.end(); ++next) emit(next->code);
}

}  // namespace causal::protocol
