#pragma once

#include <cstdint>
#include <unordered_map>

#include "libcausal/languages/go/function_table.h"
#include "libcausal/unwind/rule.h"

namespace causal::languages::go {

/// How a frame is tied to its caller's.
enum class Link : std::uint8_t {
  kCall,
  kNone,      ///< It begins a goroutine or a thread.
  kInjected,  ///< It was made to look called, as by a signal handler, so its return address is that of an instruction.
  kSignalHandler,  ///< The kernel has called it.
  kSignalReturn,
  kSwitch,     ///< It may have moved to the thread's system stack, and will be back.
  kCallOfC,    ///< The same, with a note on the new stack of where it came from.
  kDeparture,  ///< It may have moved there for good, so that another thread may be running its caller.
};

struct FrameShape {
  FunctionTable::Function function;
  Link link = Link::kCall;
  int size = 0;  ///< Without a return address that the call has pushed.
  unwind::Rule rule;
};

/// What unwinding needs to know of each address in a file.
class FrameShapes {
 public:
  FrameShapes(const FunctionTable& table, const symbols::ElfFile& file) : table_(table), file_(file) {}

  /// Null outside Go's code.
  const FrameShape* at(std::uint64_t address);
  /// The function that is called directly before a return address, or 0.
  std::uint64_t called_before(std::uint64_t return_address);
  /// The entry of the function in which a closure is written, or 0.
  [[nodiscard]] std::uint64_t around_closure(const FunctionTable::Function& closure) const;

 private:
  const FunctionTable& table_;
  const symbols::ElfFile& file_;
  std::unordered_map<std::uint64_t, FrameShape> shapes_;
  std::unordered_map<std::uint64_t, std::uint64_t> callees_;
};

}  // namespace causal::languages::go
