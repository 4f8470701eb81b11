#include "libcausal/unwind/rule.h"

#include "libcausal/unwind/expression.h"
#include "libcausal/unwind/frame_entry.h"

namespace causal::unwind {
namespace {

/// DW_CFA_*. The last three carry an operand in their low six bits.
enum FrameOperation : std::uint8_t {
  kNop,
  kSetLoc,
  kAdvanceLoc1,
  kAdvanceLoc2,
  kAdvanceLoc4,
  kOffsetExtended,
  kRestoreExtended,
  kUndefined,
  kSameValue,
  kRegister,
  kRememberState,
  kRestoreState,
  kDefCfa,
  kDefCfaRegister,
  kDefCfaOffset,
  kDefCfaExpression,
  kExpression,
  kOffsetExtendedSf,
  kDefCfaSf,
  kDefCfaOffsetSf,
  kValOffset,
  kValOffsetSf,
  kValExpression,
  kNegateRaState = 0x2d,
  kArgsSize = 0x2e,
  kAdvanceLoc = 0x40,
  kOffset = 0x80,
  kRestore = 0xc0,
};

/// Runs an entry's instructions up to one address.
class RuleBuilder {
 public:
  RuleBuilder(const FrameEntry& entry, std::uint64_t pc) : entry_(entry), pc_(pc), location_(entry.begin) {}

  Rule build() {
    if (!run(entry_.common_instructions)) return {};
    initial_ = rule_;
    if (!run(entry_.instructions)) return {};
    if (rule_.saved[Rule::kReturnAddress] == Saved::kLost) return {.kind = Rule::Kind::kOutermost};
    if (rule_.cfa_register >= processor::kRegisterCount) return {};
    rule_.kind = Rule::Kind::kFound;
    return rule_;
  }

 private:
  /// Compilers nest remembered states one deep.
  static constexpr int kMaxRemembered = 4;

  bool run(Cursor cursor) {
    while (!cursor.at_end() && location_ <= pc_) {
      const std::uint8_t first = cursor.byte();
      const std::uint8_t packed = first & kRestore;
      const std::uint8_t operand = first & ~kRestore;
      if (packed == kAdvanceLoc) {
        advance(operand);
      } else if (packed == kOffset) {
        save(operand, Saved::kAtCfa, scaled(cursor.uleb()));
      } else if (packed == kRestore) {
        restore(operand);
      } else if (!apply_to_position(first, cursor) && !apply_to_cfa(first, cursor) &&
                 !apply_to_register(first, cursor)) {
        return false;
      }
    }
    return cursor.ok();
  }

  bool apply_to_position(std::uint8_t instruction, Cursor& cursor) {
    switch (instruction) {
      case kNop:
      case kNegateRaState:  // Signatures are always stripped.
        return true;
      case kArgsSize:
        cursor.uleb();
        return true;
      case kSetLoc:
        location_ = cursor.pointer(entry_.pointer_encoding);
        return true;
      case kAdvanceLoc1:
        advance(cursor.byte());
        return true;
      case kAdvanceLoc2:
        advance(cursor.fixed<std::uint16_t>());
        return true;
      case kAdvanceLoc4:
        advance(cursor.fixed<std::uint32_t>());
        return true;
      case kRememberState:
        if (depth_ == kMaxRemembered) return false;
        remembered_[depth_++] = rule_;
        return true;
      case kRestoreState:
        if (depth_ == 0) return false;
        rule_ = remembered_[--depth_];
        return true;
      default:
        return false;
    }
  }

  bool apply_to_cfa(std::uint8_t instruction, Cursor& cursor) {
    if (instruction == kDefCfaExpression) {
      const Location location = reduce_expression(cursor.take(cursor.uleb()), pc_);
      rule_.cfa_register = location.number;
      rule_.cfa_offset = static_cast<std::int32_t>(location.offset);
      rule_.cfa_is_indirect = location.is_indirect;
      rule_.cfa_addend = location.addend;
      return true;
    }
    const bool sets_register = instruction == kDefCfa || instruction == kDefCfaSf || instruction == kDefCfaRegister;
    if (sets_register) {
      const std::uint64_t number = cursor.uleb();
      rule_.cfa_register = number < processor::kRegisterCount ? number : Location::kNoRegister;
      rule_.cfa_is_indirect = false;
    }
    if (instruction == kDefCfa || instruction == kDefCfaOffset) {
      rule_.cfa_offset = static_cast<std::int32_t>(cursor.uleb());
    } else if (instruction == kDefCfaSf || instruction == kDefCfaOffsetSf) {
      rule_.cfa_offset = static_cast<std::int32_t>(scaled(cursor.sleb()));
    } else {
      return sets_register;
    }
    return true;
  }

  bool apply_to_register(std::uint8_t instruction, Cursor& cursor) {
    const std::uint64_t number = cursor.uleb();
    switch (instruction) {
      case kOffsetExtended:
        save(number, Saved::kAtCfa, scaled(cursor.uleb()));
        return true;
      case kOffsetExtendedSf:
        save(number, Saved::kAtCfa, scaled(cursor.sleb()));
        return true;
      case kRestoreExtended:
        restore(number);
        return true;
      case kUndefined:
        save(number, Saved::kLost, 0);
        return true;
      case kSameValue:
        save(number, Saved::kUnchanged, 0);
        return true;
      case kRegister:
        save(number, Saved::kInRegister, cursor.uleb());
        return true;
      case kExpression:
        save_at(number, reduce_expression(cursor.take(cursor.uleb()), pc_));
        return true;
      case kValOffset:
      case kValOffsetSf:
        cursor.uleb();
        save_at(number, {});
        return true;
      case kValExpression:
        cursor.take(cursor.uleb());
        save_at(number, {});
        return true;
      default:
        return false;
    }
  }

  void advance(std::uint64_t steps) { location_ += steps * entry_.code_alignment; }
  [[nodiscard]] std::uint64_t scaled(std::uint64_t factor) const { return factor * entry_.data_alignment; }

  [[nodiscard]] Rule::Column column_of(std::uint64_t number) const {
    if (number == entry_.return_address_register) return Rule::kReturnAddress;
    if (number == processor::kFp) return Rule::kFp;
    return number == processor::kBase ? Rule::kBase : Rule::kColumns;
  }

  void save(std::uint64_t number, Saved saved, std::uint64_t operand) {
    const Rule::Column column = column_of(number);
    if (column == Rule::kColumns) return;
    rule_.saved[column] = saved;
    rule_.operand[column] = static_cast<std::int32_t>(operand);
  }

  void save_at(std::uint64_t number, const Location& location) {
    if (!location.is_indirect && (location.number == processor::kFp || location.number == processor::kSp)) {
      save(number, location.number == processor::kFp ? Saved::kAtFp : Saved::kAtSp, location.offset);
    } else {
      // Not `kLost`, which for a return address means that the stack is whole.
      save(number, Saved::kInRegister, Location::kNoRegister);
    }
  }

  void restore(std::uint64_t number) {
    const Rule::Column column = column_of(number);
    if (column != Rule::kColumns) save(number, initial_.saved[column], initial_.operand[column]);
  }

  const FrameEntry& entry_;
  std::uint64_t pc_;
  std::uint64_t location_;
  Rule rule_{.cfa_register = Location::kNoRegister};
  Rule initial_;
  Rule remembered_[kMaxRemembered];
  int depth_ = 0;
};

constexpr Rule kSignalRule{.kind = Rule::Kind::kSignalFrame};

bool is_signal_trampoline(const Tables& tables, std::uint64_t address) {
  Cursor code(tables, address);
  for (const std::uint8_t expected : processor::kSignalTrampoline) {
    if (code.byte() != expected) return false;
  }
  return code.ok();
}

}  // namespace

Rule rule_in(const FrameEntry& entry, std::uint64_t pc) {
  return entry.is_signal_frame ? kSignalRule : RuleBuilder(entry, pc).build();
}

Rule find_rule(const Tables& tables, std::uint64_t pc) {
  FrameEntry entry;
  if (find_frame_entry(tables, pc, entry)) return rule_in(entry, pc);
  // The trampolines of musl and of AArch64's vDSO have no entry.
  return is_signal_trampoline(tables, pc + 1) ? kSignalRule : Rule{};
}

}  // namespace causal::unwind
