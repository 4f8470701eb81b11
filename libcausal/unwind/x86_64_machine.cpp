#include "libcausal/unwind/x86_64_machine.h"

namespace causal::unwind::x86_64 {
namespace {

constexpr std::int32_t kWord = 8;
constexpr std::uint8_t kNever = 0xff;
constexpr std::uint8_t kDwarfNumbers[] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};

}  // namespace

Machine::Value Machine::Value::plus(std::int32_t amount) const {
  const std::int64_t sum = std::int64_t{is_loaded ? addend : offset} + amount;
  const Value result = is_loaded ? Value{offset, static_cast<std::int16_t>(sum), origin, true}
                                 : Value{static_cast<std::int32_t>(sum), 0, origin, false};
  return sum == (is_loaded ? result.addend : result.offset) ? result : Value{.origin = kNever};
}

Machine::Machine() : sp_at_call_{.origin = kNever} {
  for (std::uint8_t number = 0; number < kRegisters; ++number) registers_[number] = {.origin = number};
  for (Slot& slot : slots_) slot = {{.origin = kNever}, {.origin = kNever}};
}

Machine::Value Machine::unknown() { return {.origin = static_cast<std::uint8_t>(kRegisters + unknowns_++ % 128)}; }

Machine::Value Machine::address_of(const Instruction& instruction) {
  return instruction.base == Instruction::kNoBase ? unknown()
                                                  : registers_[instruction.base].plus(instruction.displacement);
}

Machine::Value Machine::load(Value address) {
  for (const Slot& slot : slots_) {
    if (slot.address == address) return slot.content;
  }
  return address.is_loaded || !address.is_known() ? unknown() : Value{address.offset, 0, address.origin, true};
}

void Machine::store(Value address, Value content) {
  if (content.is_loaded || content.origin < kRbx || content.origin > kRbp) return;
  // A copy of the stack pointer, unlike the others, is of use at any distance from the first.
  if (content.offset == 0 || content.origin == kRsp) slots_[content.origin - kRbx] = {address, content};
}

void Machine::push(Value content) {
  registers_[kRsp] = registers_[kRsp].plus(-kWord);
  store(registers_[kRsp], content);
}

Machine::Value Machine::pop() {
  const Value content = load(registers_[kRsp]);
  registers_[kRsp] = registers_[kRsp].plus(kWord);
  return content;
}

void Machine::execute(const Instruction& instruction) {
  const unsigned opcode = instruction.opcode;
  if (opcode >= 0x50 && opcode < 0x58) return push(registers_[instruction.reg]);
  if (opcode == 0x68 || opcode == 0x6a || opcode == 0x9c || (opcode == 0xff && instruction.reg % 8 == 6)) {
    return push(unknown());
  }
  if (opcode >= 0x58 && opcode < 0x60) {
    registers_[instruction.reg] = pop();
  } else if (opcode == 0x8f || opcode == 0x9d) {
    pop();
  } else if (opcode == 0xc9) {  // leave
    registers_[kRsp] = registers_[kRbp];
    registers_[kRbp] = pop();
  } else if (instruction.is_wide) {
    execute_wide(instruction);
  }
}

void Machine::execute_wide(const Instruction& instruction) {
  enum Operation { kAdd = 0, kSubtract = 5, kCompare = 7 };
  const unsigned opcode = instruction.opcode;
  Value& reg = registers_[instruction.reg];
  Value* const other =
      instruction.is_memory || instruction.base >= kRegisters ? nullptr : &registers_[instruction.base];
  if (opcode == 0x8d) {  // lea
    reg = address_of(instruction);
  } else if (opcode == 0x8b) {
    reg = other != nullptr ? *other : load(address_of(instruction));
  } else if (opcode == 0x89) {
    other != nullptr ? static_cast<void>(*other = reg) : store(address_of(instruction), reg);
  } else if ((opcode == 0x81 || opcode == 0x83) && other != nullptr && instruction.reg % 8 != kCompare) {
    const unsigned operation = instruction.reg % 8;
    const auto amount = static_cast<std::uint32_t>(instruction.immediate);
    *other = operation == kAdd || operation == kSubtract
                 ? other->plus(static_cast<std::int32_t>(operation == kAdd ? amount : -amount))
                 : unknown();
  } else if (opcode < kCompare * 8) {  // Arithmetic between two registers, or with memory.
    if (opcode % 8 == 3) reg = unknown();
    if (opcode % 8 == 1 && other != nullptr) *other = unknown();
  }
}

void Machine::pass_call() {
  constexpr std::uint8_t kClobbered[] = {0, 1, 2, 6, 7, 8, 9, 10, 11};
  for (const std::uint8_t number : kClobbered) registers_[number] = unknown();
  sp_at_call_ = registers_[kRsp];
}

void Machine::describe(Value value, Register own, Value cfa, Rule::Column column, Rule& rule) {
  rule.saved[column] = value == Value{.origin = own} ? Saved::kUnchanged : Saved::kLost;
  if (!value.is_loaded || value.addend != 0) return;
  rule.operand[column] = value.offset;
  if (value.origin == cfa.origin && !cfa.is_loaded) {
    rule.saved[column] = Saved::kAtCfa;
    rule.operand[column] -= cfa.offset;
  } else if (value.origin == kRsp || value.origin == kRbp) {
    rule.saved[column] = value.origin == kRsp ? Saved::kAtSp : Saved::kAtFp;
  }
}

Rule Machine::rule_on_return() const {
  const Value cfa = registers_[kRsp].plus(kWord);
  // A function that calls has a frame. If none was taken down, the call never returns, and we are in the next function.
  if (!cfa.is_known() || registers_[kRsp] == sp_at_call_) return {};
  if (cfa.origin == kRsp && !cfa.is_loaded && cfa.offset < kWord) return {};
  Rule rule{.kind = Rule::Kind::kFound,
            .cfa_register = kDwarfNumbers[cfa.origin],
            .cfa_is_indirect = cfa.is_loaded,
            .saved = {Saved::kAtCfa},
            .cfa_addend = cfa.addend,
            .cfa_offset = cfa.offset,
            .operand = {-kWord}};
  describe(registers_[kRbp], kRbp, cfa, Rule::kFp, rule);
  describe(registers_[kRbx], kRbx, cfa, Rule::kBase, rule);
  return rule;
}

}  // namespace causal::unwind::x86_64
