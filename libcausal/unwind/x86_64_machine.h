#pragma once

#include <cstdint>

#include "libcausal/unwind/rule.h"
#include "libcausal/unwind/x86_64_instruction.h"

namespace causal::unwind::x86_64 {

/// What instructions do to the registers that hold addresses in the stack, in terms of the values they started with.
/// Only moves and constant sums are followed: code does nothing else to an address from which it restores the stack.
class Machine {
 public:
  Machine();

  /// For an instruction that does not jump.
  void execute(const Instruction& instruction);
  void pass_call();
  /// The rule for where it started, if it were to return now.
  [[nodiscard]] Rule rule_on_return() const;

 private:
  enum Register : std::uint8_t { kRbx = 3, kRsp = 4, kRbp = 5, kRegisters = 16 };

  /// The first value of `origin` plus `offset`; or, if loaded, the word stored there plus `addend`. Origins past the
  /// registers stand for values that we cannot know.
  struct Value {
    std::int32_t offset;
    std::int16_t addend;
    std::uint8_t origin;
    bool is_loaded;

    [[nodiscard]] Value plus(std::int32_t amount) const;
    [[nodiscard]] bool is_known() const { return origin < kRegisters; }
    friend bool operator==(const Value&, const Value&) = default;
  };

  struct Slot {
    Value address;
    Value content;
  };

  Value unknown();
  Value address_of(const Instruction& instruction);
  Value load(Value address);
  void store(Value address, Value content);
  void push(Value content);
  Value pop();
  void execute_wide(const Instruction& instruction);
  static void describe(Value value, Register own, Value cfa, Rule::Column column, Rule& rule);

  Value registers_[kRegisters];
  Slot slots_[3];  ///< Where the first values of rbx, rsp and rbp were last stored.
  Value sp_at_call_;
  std::uint8_t unknowns_ = 0;
};

}  // namespace causal::unwind::x86_64
