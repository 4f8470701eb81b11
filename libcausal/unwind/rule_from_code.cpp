#include "libcausal/unwind/rule_from_code.h"

#include "libcausal/unwind/aarch64_exit_search.h"
#include "libcausal/unwind/x86_64_machine.h"

namespace causal::unwind {

#ifdef __x86_64__
namespace {

using x86_64::Instruction;

/// Tries the ways out of a function. Those with fewest calls come first, since a call may never return.
class ExitSearch {
 public:
  ExitSearch(const CodeReader& code, std::uint64_t pc) : code_(code) { put_off({.pc = pc}); }

  Rule search() {
    while (waiting_ > 0) {
      if (const Rule rule = follow(take_next()); rule.kind == Rule::Kind::kFound) return rule;
    }
    return {};
  }

 private:
  // These bound the time and the stack that a signal handler needs.
  static constexpr int kMostSteps = 8192;
  static constexpr int kMostWaiting = 16;
  static constexpr std::uint64_t kVisitedBits = 4096;

  struct Path {
    std::uint64_t pc = 0;
    int calls = 0;
    x86_64::Machine machine;
  };

  /// Addresses that are far apart may share a bit, which at worst loses a way out.
  bool visit(std::uint64_t pc) {
    std::uint64_t& word = visited_[pc % kVisitedBits / 64];
    const std::uint64_t bit = 1ULL << (pc % 64);
    const bool is_new = (word & bit) == 0;
    word |= bit;
    return is_new;
  }

  void put_off(const Path& path) {
    if (waiting_ < kMostWaiting && visit(path.pc)) paths_[waiting_++] = path;
  }

  Path take_next() {
    Path* best = &paths_[--waiting_];
    for (int index = waiting_ - 1; index >= 0; --index) {
      if (paths_[index].calls < best->calls) best = &paths_[index];
    }
    const Path taken = *best;
    *best = paths_[waiting_];
    return taken;
  }

  static bool is_branch(unsigned opcode) {
    return (opcode >= 0x70 && opcode < 0x80) || (opcode >= 0xe0 && opcode < 0xe4) ||
           (opcode & ~0xfU) == (Instruction::kTwoBytes | 0x80);
  }

  Rule follow(Path path) {
    enum { kIndirect = 0xff, kCall = 2, kJump = 4 };
    while (steps_++ < kMostSteps) {
      const Instruction instruction = x86_64::decode(code_, path.pc);
      const unsigned opcode = instruction.opcode;
      const unsigned indirect = opcode == kIndirect ? instruction.reg % 8 : 0;
      path.pc += instruction.length;
      // A jump through the global offset table leaves the function as a return does. Any other may be a `switch`.
      if (opcode == 0xc3 || (indirect == kJump && instruction.is_pc_relative)) return path.machine.rule_on_return();
      if (instruction.length == 0 || indirect == kJump || opcode == 0xc2) break;
      if (opcode == 0xe8 || indirect == kCall) {
        path.machine.pass_call();
        ++path.calls;
        put_off(path);
        break;
      }
      if (opcode == 0xe9 || opcode == 0xeb) {
        path.pc += instruction.immediate;
        if (!visit(path.pc)) break;
      } else if (is_branch(opcode)) {
        put_off({path.pc + instruction.immediate, path.calls, path.machine});
      } else {
        path.machine.execute(instruction);
      }
    }
    return {};
  }

  const CodeReader& code_;
  Path paths_[kMostWaiting];
  std::uint64_t visited_[kVisitedBits / 64] = {};
  int waiting_ = 0;
  int steps_ = 0;
};

}  // namespace

Rule rule_from_code(const CodeReader& code, std::uint64_t pc) { return ExitSearch(code, pc).search(); }
#else
Rule rule_from_code(const CodeReader& code, std::uint64_t pc) { return aarch64::rule_at_exit(code, pc); }
#endif

}  // namespace causal::unwind
