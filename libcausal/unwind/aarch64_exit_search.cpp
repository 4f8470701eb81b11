#include "libcausal/unwind/aarch64_exit_search.h"

#ifdef __aarch64__
namespace causal::unwind::aarch64 {
namespace {

using processor::kFp;
using processor::kSp;

struct Instruction {
  std::uint32_t bits = 0;

  [[nodiscard]] bool is(std::uint32_t mask, std::uint32_t value) const { return (bits & mask) == value; }
  [[nodiscard]] unsigned field(int first, int width) const { return (bits >> first) & ((1U << width) - 1); }
  [[nodiscard]] std::int32_t signed_field(int first, int width) const {
    return static_cast<std::int32_t>(bits << (32 - first - width)) >> (32 - width);
  }
  [[nodiscard]] unsigned target() const { return field(0, 5); }
  [[nodiscard]] unsigned source() const { return field(5, 5); }
};

/// A register's value at the start of the search, plus an offset; or the word that was stored there.
struct Place {
  Saved base = Saved::kLost;
  std::int32_t offset = 0;

  [[nodiscard]] Place operator+(std::int32_t more) const { return {base, offset + more}; }
  friend bool operator==(const Place&, const Place&) = default;
};

/// What the instructions so far have done to the frame. Arithmetic on the registers that a function must preserve is
/// passed over, since it will load them again before it returns.
class Frame {
 public:
  void execute(Instruction instruction) {
    if (instruction.is(0xfc000000, 0x94000000) || instruction.is(0xfefff000, 0xd63f0000)) {  // bl, blr
      kept_[Rule::kReturnAddress].value = {};
    } else if (instruction.is(0xbf800000, 0x91000000)) {  // add, sub
      add(instruction);
    } else if (instruction.is(0xbfe0001f, 0x8b20001f) || instruction.is(0xff80001f, 0x9200001f)) {
      sp_ = {};  // It is moved by a register's value, or aligned.
    } else if (instruction.source() == kSp) {
      access_stack(instruction);
    }
  }

  [[nodiscard]] Rule rule_on_return() const {
    if (sp_.base == Saved::kLost || kept_[Rule::kReturnAddress].value.base == Saved::kLost) return {};
    Rule rule{.kind = Rule::Kind::kFound,
              .cfa_register = static_cast<std::uint8_t>(sp_.base == Saved::kAtSp ? kSp : kFp),
              .cfa_offset = sp_.offset};
    for (int column = 0; column < Rule::kColumns; ++column) {
      rule.saved[column] = kept_[column].value.base;
      rule.operand[column] = kept_[column].value.offset;
    }
    return rule;
  }

 private:
  static constexpr unsigned kNumbers[Rule::kColumns] = {processor::kReturnAddress, kFp, processor::kBase};

  struct Kept {
    Place value{Saved::kUnchanged};
    Place slot;    ///< Where it was first stored,
    Place stored;  ///< and what it held then.
  };

  void add(Instruction instruction) {
    const std::int32_t amount = instruction.field(10, 12) << (12 * instruction.field(22, 1));
    const Place source = instruction.source() == kSp ? sp_ : instruction.source() == kFp ? fp_ : Place{};
    const Place sum = source + (instruction.field(30, 1) != 0 ? -amount : amount);
    if (instruction.target() == kSp) sp_ = sum;
    if (instruction.target() == kFp) fp_ = sum;
  }

  void access_stack(Instruction instruction) {
    enum { kAfter = 1, kBefore = 3 };  // When the offset is added to the stack pointer, if it is.
    const bool is_pair = instruction.is(0x3a000000, 0x28000000);
    const bool is_vector = instruction.field(26, 1) != 0;
    const unsigned size = instruction.field(30, 2);
    unsigned update = 0;
    std::int32_t offset = 0;
    if (is_pair) {
      update = instruction.field(23, 2);
      offset = instruction.signed_field(15, 7) * (4 << (is_vector ? size : size / 2));
    } else if (instruction.is(0x3b200000, 0x38000000)) {
      update = instruction.field(10, 2);
      offset = instruction.signed_field(12, 9);
    } else if (instruction.is(0xff800000, 0xf9000000)) {
      offset = instruction.field(10, 12) * 8;
    } else {
      return;
    }
    const Place slot = sp_ + (update == kAfter ? 0 : offset);
    if (update == kAfter || update == kBefore) sp_ = sp_ + offset;
    if (is_vector || size != (is_pair ? 2 : 3)) return;
    const bool is_load = instruction.field(22, 1) != 0;
    move(instruction.target(), slot, is_load);
    if (is_pair) move(instruction.field(10, 5), slot + 8, is_load);
  }

  void move(unsigned number, Place slot, bool is_load) {
    if (is_load && number == kFp) fp_ = {};
    for (int column = 0; column < Rule::kColumns; ++column) {
      Kept& kept = kept_[column];
      if (kNumbers[column] != number) continue;
      // Only a prologue saves the return address, so one that comes after a call is another function's.
      if (!is_load && column == Rule::kReturnAddress && kept.value.base == Saved::kLost) sp_ = fp_ = {};
      if (is_load) kept.value = slot == kept.slot ? kept.stored : slot;
      if (!is_load && kept.slot.base == Saved::kLost) kept = {kept.value, slot, kept.value};
    }
  }

  Place sp_{Saved::kAtSp};
  Place fp_{Saved::kAtFp};
  Kept kept_[Rule::kColumns];
};

/// Tries the ways out of a function.
class Search {
 public:
  explicit Search(const CodeReader& code) : code_(code) {}

  Rule from(std::uint64_t pc) {
    Rule rule = follow({pc});
    while (rule.kind == Rule::Kind::kNone && waiting_ > 0) rule = follow(paths_[--waiting_]);
    return rule;
  }

 private:
  // These bound the time and the stack that a signal handler needs.
  static constexpr int kMostWaiting = 16;
  static constexpr std::uint64_t kMostSteps = 4096;

  struct Path {
    std::uint64_t pc = 0;
    Frame frame;
  };

  /// False for one that was seen before, or shares its bit with one.
  bool fetch(std::uint64_t pc, Instruction& instruction) {
    const std::uint64_t index = pc / 4 % kMostSteps;
    if (((seen_[index / 64] >> (index % 64)) & 1) != 0) return false;
    seen_[index / 64] |= 1ULL << (index % 64);
    return code_.read(pc, reinterpret_cast<std::uint8_t*>(&instruction.bits), 4) == 4;
  }

  /// In instructions; 0 for all but conditional branches.
  static std::int32_t branch_distance(Instruction instruction) {
    if (instruction.is(0x7e000000, 0x36000000)) return instruction.signed_field(5, 14);  // tbz, tbnz
    const bool is_branch = instruction.is(0xff000000, 0x54000000) || instruction.is(0x7e000000, 0x34000000);
    return is_branch ? instruction.signed_field(5, 19) : 0;
  }

  Rule follow(Path path) {
    constexpr std::uint32_t kReturn = 0xd65f03c0;
    constexpr std::uint32_t kEndOfStub = 0xd61f0220;  // br x17
    for (Instruction next; fetch(path.pc, next);) {
      const bool returns = next.bits == kReturn || next.is(0xfffffbff, 0xd65f0bff);  // Or retaa, retab.
      if (returns || next.bits == kEndOfStub) return path.frame.rule_on_return();
      // Any other jump to a register may be a `switch`. Nothing follows `brk` or `udf`.
      if (next.is(0xfe200000, 0xd6000000) || next.is(0xffe0001f, 0xd4200000) || next.is(0xffff0000, 0)) break;
      if (const std::int64_t distance = branch_distance(next); distance != 0 && waiting_ < kMostWaiting)
        paths_[waiting_++] = {path.pc + 4 * distance, path.frame};
      path.frame.execute(next);
      path.pc += next.is(0xfc000000, 0x14000000) ? 4L * next.signed_field(0, 26) : 4;
    }
    return {};
  }

  const CodeReader& code_;
  Path paths_[kMostWaiting];
  std::uint64_t seen_[kMostSteps / 64] = {};
  int waiting_ = 0;
};

}  // namespace

Rule rule_at_exit(const CodeReader& code, std::uint64_t pc) { return Search(code).from(pc); }

}  // namespace causal::unwind::aarch64
#endif
