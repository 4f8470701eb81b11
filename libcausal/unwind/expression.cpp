#include "libcausal/unwind/expression.h"

namespace causal::unwind {
namespace {

enum Operation : std::uint8_t {
  kOpDeref = 0x06,
  kOpConst1u = 0x08,
  kOpConstu = 0x10,
  kOpConsts = 0x11,
  kOpAnd = 0x1a,
  kOpMinus = 0x1c,
  kOpPlus = 0x22,
  kOpPlusUconst = 0x23,
  kOpShl = 0x24,
  kOpGe = 0x2a,
  kOpLit0 = 0x30,
  kOpLit31 = 0x4f,
  kOpBreg0 = 0x70,
  kOpBreg31 = 0x8f,
};

class ExpressionStack {
 public:
  bool apply(Cursor& cursor, std::uint64_t pc) {
    const std::uint8_t operation = cursor.byte();
    if (operation >= kOpLit0 && operation <= kOpLit31) return push({.offset = std::uint64_t{operation} - kOpLit0});
    if (operation >= kOpBreg0 && operation <= kOpBreg31) {
      const auto number = static_cast<std::uint8_t>(operation - kOpBreg0);
      const auto offset = static_cast<std::uint64_t>(cursor.sleb());
      return push(number == processor::kPc ? Location{.offset = pc + offset}
                                           : Location{.offset = offset, .number = number});
    }
    switch (operation) {
      case kOpConst1u:
        return push({.offset = cursor.byte()});
      case kOpConstu:
        return push({.offset = cursor.uleb()});
      case kOpConsts:
        return push({.offset = static_cast<std::uint64_t>(cursor.sleb())});
      case kOpPlusUconst:
        return push({.offset = cursor.uleb()}) && combine(kOpPlus);
      case kOpDeref:
        return dereference();
      default:
        return combine(operation);
    }
  }

  [[nodiscard]] Location result() const { return size_ == 0 ? Location{} : values_[size_ - 1]; }

 private:
  static constexpr int kCapacity = 4;

  bool push(const Location& value) {
    if (size_ == kCapacity) return false;
    values_[size_++] = value;
    return true;
  }

  bool dereference() {
    if (size_ == 0 || values_[size_ - 1].is_indirect || values_[size_ - 1].number == Location::kNoRegister) {
      return false;
    }
    values_[size_ - 1].is_indirect = true;
    return true;
  }

  bool combine(std::uint8_t operation) {
    if (size_ < 2 || values_[size_ - 1].number != Location::kNoRegister) return false;
    const std::uint64_t right = values_[--size_].offset;
    Location& left = values_[size_ - 1];
    if (operation == kOpPlus || operation == kOpMinus) return add(left, operation == kOpPlus ? right : -right);
    if (left.number != Location::kNoRegister) return false;
    if (operation == kOpAnd) {
      left.offset &= right;
    } else if (operation == kOpGe) {
      left.offset = static_cast<std::int64_t>(left.offset) >= static_cast<std::int64_t>(right) ? 1 : 0;
    } else if (operation == kOpShl && right < 64) {
      left.offset <<= right;
    } else {
      return false;
    }
    return true;
  }

  static bool add(Location& location, std::uint64_t amount) {
    if (location.is_indirect) {
      return !__builtin_add_overflow(location.addend, static_cast<std::int64_t>(amount), &location.addend);
    }
    location.offset += amount;
    return true;
  }

  Location values_[kCapacity];
  int size_ = 0;
};

}  // namespace

Location reduce_expression(Cursor expression, std::uint64_t pc) {
  ExpressionStack stack;
  while (!expression.at_end()) {
    if (!stack.apply(expression, pc)) return {};
  }
  return expression.ok() ? stack.result() : Location{};
}

}  // namespace causal::unwind
