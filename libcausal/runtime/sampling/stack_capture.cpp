#include "libcausal/runtime/sampling/stack_capture.h"

#include <algorithm>
#include <cerrno>
#include <utility>

#include "libcausal/runtime/interpreter.h"
#include "libcausal/runtime/loading/entry_patches.h"
#include "libcausal/runtime/loading/modules.h"
#include "libcausal/runtime/runtime.h"
#include "libcausal/runtime/sampling/jit_frames.h"
#include "libcausal/runtime/shared_cache.h"
#include "libcausal/unwind/call_site.h"
#include "libcausal/unwind/rule_from_code.h"
#include "libcausal/unwind/unwind.h"

namespace causal::runtime {
namespace {

/// Reads a stack without faulting. Fibers and signal handlers run on stacks of unknown bounds, so each page of those
/// is tried through the kernel first.
class StackReader {
 public:
  StackReader(std::uint64_t sp, AddressRange own_stack) {
    if (sp >= own_stack.begin && sp < own_stack.end) known_ = {sp, own_stack.end};
  }

  bool operator()(std::uint64_t address, std::uint64_t& word) {
    if (address % sizeof word != 0) return false;
    if (address < known_.begin || address >= known_.end) {
      const std::uint64_t page = address & ~(process.page_size - 1);
      if (page == 0 || (page != tried_page_ && !is_readable(page))) return false;
      tried_page_ = page;
    }
    word = *reinterpret_cast<const volatile std::uint64_t*>(address);
    return true;
  }

 private:
  AddressRange known_{};
  std::uint64_t tried_page_ = 0;
};

bool is_our_code(std::uint64_t pc) {
  const auto holds = [=](AddressRange range) { return pc >= range.begin && pc < range.end; };
  return holds(process.own_code) || holds(process.allocation_code);
}

/// What the machine code at an address tells, beyond the tables.
struct Reading {
  enum class Arrival : std::uint8_t { kPlain, kFiberExit, kNoCall };

  unwind::Rule rule;  ///< Only where the tables have none.
  Arrival arrival;
};

/// Of return addresses, and of exact ones. By `CodeAddress`, which stays true when a library is unloaded.
SharedCache<Reading, 4096> readings[2];

[[gnu::noinline]] Reading read_code(const unwind::Registers& registers, const CodeFacts& facts) {
  StackReader read(0, {});
  const auto code = unwind::CodeReader::through(read);
  Reading reading{};
  if (!registers.pc_is_exact && !call_before(code, registers.pc).is_call) {
    reading.arrival =
        is_fiber_exit(facts_at(registers.pc).rule) ? Reading::Arrival::kFiberExit : Reading::Arrival::kNoCall;
  }
  if (facts.rule.kind == unwind::Rule::Kind::kNone) reading.rule = rule_from_code(code, registers.pc);
  return reading;
}

Reading reading_at(const unwind::Registers& registers, const CodeFacts& facts) {
  const bool is_plain = facts.rule.kind == unwind::Rule::Kind::kSignalFrame ||
                        (registers.pc_is_exact && facts.rule.kind != unwind::Rule::Kind::kNone);
  Reading reading{};
  if (is_plain || module_of(facts.address) == kNoModule) return reading;
  auto& cache = readings[registers.pc_is_exact ? 1 : 0];
  if (!cache.find(facts.address, reading)) cache.store(facts.address, reading = read_code(registers, facts));
  return reading;
}

/// Appends the frame if it is one that a language's runtime has made.
unwind::JitFrame append_jit_frame(unwind::Registers& registers, const CodeFacts& facts, StackReader& read,
                                  CapturedStack& stack) {
  if (module_of(facts.address) != kNoModule && facts.rule.kind != unwind::Rule::Kind::kNone) return {};
  StackReader memory(0, {});
  const unwind::JitFrame frame =
      jit_frame_at(registers, unwind::CodeReader::through(memory), unwind::CodeReader::through(read));
  for (const CodeAddress address : {frame.is_known && frame.shows_pc ? facts.address : 0, frame.bytecode}) {
    if (address == 0 || stack.depth == protocol::kMaxFrames) continue;
    stack.stack_pointers[stack.depth] = registers.sp;
    stack.frames[stack.depth++] = address;
  }
  return frame;
}

/// Returns whether it reached the outermost frame.
bool append_frames(unwind::Registers& registers, AddressRange own_stack, CapturedStack& stack) {
  enum class Basis { kTables, kCode, kFramePointer } basis = Basis::kTables;
  StackReader read(registers.sp, own_stack);
  for (auto left = 2 * protocol::kMaxFrames; left > 0 && stack.depth < protocol::kMaxFrames; --left) {
    const std::uint64_t pc = registers.lookup_pc();
    const CodeFacts facts = facts_at(pc);
    if (const unwind::JitFrame frame = append_jit_frame(registers, facts, read, stack); frame.is_known) {
      basis = Basis::kFramePointer;
      if (unwind::step(frame.rule, registers, read) != unwind::Step::kStepped) return false;
      continue;
    }
    const Reading reading = reading_at(registers, facts);
    const bool is_in_module = module_of(facts.address) != kNoModule;
    if (basis == Basis::kTables && reading.arrival == Reading::Arrival::kFiberExit) return true;
    if (basis == Basis::kCode && (reading.arrival != Reading::Arrival::kPlain || !is_in_module)) return false;
    stack.stack_pointers[stack.depth] = registers.sp;
    if (!is_our_code(pc)) stack.frames[stack.depth++] = facts.address;
    // The loader's entry, which runs the libraries' constructors, has no table to say that it is outermost.
    if (registers.sp == own_stack.end) return true;

    const bool has_tables = facts.rule.kind != unwind::Rule::Kind::kNone;
    basis = !is_in_module ? Basis::kFramePointer : has_tables ? Basis::kTables : Basis::kCode;
    const unwind::Step step = unwind::step(has_tables ? facts.rule : reading.rule, registers, read);
    if (step != unwind::Step::kStepped) return step == unwind::Step::kEnd && has_tables;
  }
  return false;
}

void add_script_frames(AddressRange live_stack, CapturedStack& stack) {
  const Interpreter* const running = interpreter();
  const std::size_t count =
      running == nullptr ? 0 : running->read_frames(live_stack, std::span(stack.script, protocol::kMaxFrames));
  if (count == 0) return;
  const std::span native(stack.native, std::exchange(stack.depth, 0));
  std::copy_n(stack.frames, native.size(), native.begin());
  protocol::weave(native, stack.stack_pointers, std::span(stack.script, count), [&](CodeAddress frame) {
    if (stack.depth < protocol::kMaxFrames) {
      stack.frames[stack.depth++] = frame;
    } else {
      stack.truncated = true;
    }
  });
}

void append_all_frames(unwind::Registers& registers, AddressRange own_stack, CapturedStack& stack) {
  const AddressRange live_stack =
      own_stack.contains(registers.sp) ? AddressRange{registers.sp, own_stack.end} : AddressRange{};
  stack.truncated = !append_frames(registers, own_stack, stack);
  add_script_frames(live_stack, stack);
}

}  // namespace

void capture_stack(unwind::Registers registers, AddressRange own_stack, CapturedStack& stack) {
  leave_stub(registers.pc, registers.sp);
  stack.depth = 0;
  append_all_frames(registers, own_stack, stack);
}

void capture_wrapper_stack(const void* callee, AddressRange own_stack, CapturedStack& stack) {
  stack.depth = 0;
  stack.stack_pointers[0] = 0;
  if (callee != nullptr) stack.frames[stack.depth++] = facts_at(reinterpret_cast<std::uint64_t>(callee)).address;
  unwind::Registers registers = unwind::current_registers();
  append_all_frames(registers, own_stack, stack);
  asm volatile("" ::: "memory");  // This frame is being unwound, so the call above must not replace it.
}

}  // namespace causal::runtime
