#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "libcausal/profile/stacks.h"
#include "libcausal/symbols/matches.h"
#include "libcausal/unwind/code_reader.h"
#include "libcausal/unwind/jit_frame.h"
#include "libcausal/unwind/registers.h"

namespace causal::symbols {

/// Is given the frames at some address, innermost first.
using FramePredicate = std::function<bool(std::span<const Frame>)>;

/// Code that no ELF file describes, such as an interpreter's or a JIT's. A language gives it addresses in a module of
/// its own, so that it is named, charged and made a target like any other code.
class Language {
 public:
  virtual ~Language() = default;

  [[nodiscard]] virtual ModuleId module() const = 0;
  /// As in `Frame::module`.
  [[nodiscard]] virtual std::string name() const = 0;
  /// Whether a module is the engine that runs it. Such frames only stand between its own.
  [[nodiscard]] virtual bool runs_on(std::string_view /*module_name*/) const { return false; }
  /// Takes in the code that has appeared. The result changes whenever a search could give another answer.
  virtual std::uint64_t refresh() = 0;

  // As those of `Symbolizer`.
  virtual const std::vector<Frame>& frames_at(CodeAddress address) = 0;
  virtual CodeAddress function_start(CodeAddress address) = 0;
  virtual std::vector<AddressRange> ranges_where(CodeAddress inside_function, const FramePredicate& predicate) = 0;
  virtual LineMatch line_ranges(std::string_view file_suffix, int line) = 0;
  virtual FunctionMatch function_ranges(std::string_view name) = 0;

  /// What keeps its stacks from being whole and named, each with the remedy in that language's words.
  virtual std::vector<std::string> warnings() = 0;

  // A JIT's code moves, and is known in stacks only by its address in one process.

  /// For a walk from outside that has come to code without tables. It may fill in registers that are not known.
  virtual unwind::JitFrame jit_frame(int /*pid*/, unwind::Registers& /*registers*/,
                                     const unwind::CodeReader& /*stack*/) {
    return {};
  }
  /// Puts its own addresses in place of those in a stack, innermost first, that are of its code.
  virtual void adopt(int /*pid*/, std::vector<CodeAddress>& /*stack*/) {}
  /// Adds the places where the program's stacks now show a range of its own addresses.
  virtual void place(AddressRange own, std::vector<AddressRange>& places) { places.push_back(own); }
};

}  // namespace causal::symbols
