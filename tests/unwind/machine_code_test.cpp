#include <dlfcn.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <cstring>
#include <vector>

#include "libcausal/unwind/call_site.h"
#include "libcausal/unwind/frame_entry.h"
#include "libcausal/unwind/rule_from_code.h"
#include "libcausal/unwind/x86_64_instruction.h"

#ifdef __x86_64__
namespace causal::unwind {
namespace {

/// Bytes of code that begin at `address`.
struct Memory {
  const void* bytes;
  std::uint64_t size;
  std::uint64_t address;

  [[gnu::no_sanitize_address]] bool operator()(std::uint64_t at, std::uint64_t& word) const {
    if (at - address >= size) return false;
    for (std::uint64_t index = word = 0; index < std::min<std::uint64_t>(sizeof word, address + size - at); ++index) {
      word |= std::uint64_t{static_cast<const std::uint8_t*>(bytes)[at - address + index]} << (8 * index);
    }
    return true;
  }
};

constexpr std::uint64_t kStart = 0x1000;

CallSite call_at_end_of(const std::vector<std::uint8_t>& bytes) {
  Memory memory{bytes.data(), bytes.size(), kStart};
  return call_before(CodeReader::through(memory), kStart + bytes.size());
}

Rule rule_of(const std::vector<std::uint8_t>& bytes) {
  Memory memory{bytes.data(), bytes.size(), kStart};
  return rule_from_code(CodeReader::through(memory), kStart);
}

TEST(CallSite, IsKnownByTheBytesBeforeAReturnAddress) {
  EXPECT_EQ(call_at_end_of({0xe8, 0xfb, 0xff, 0xff, 0xff}).target, kStart);
  EXPECT_TRUE(call_at_end_of({0xff, 0xd0}).is_call);              // call *%rax
  EXPECT_TRUE(call_at_end_of({0xff, 0x54, 0x24, 0x08}).is_call);  // call *8(%rsp)
  EXPECT_FALSE(call_at_end_of({0xff, 0xe0}).is_call);             // jmp *%rax
}

TEST(RuleFromCode, LeavesALoopAndUndoesItsPushes) {
  // dec %edi; jz +2; jmp -6; add $24, %rsp; pop %rbp; ret
  const Rule rule = rule_of({0xff, 0xcf, 0x74, 0x02, 0xeb, 0xfa, 0x48, 0x83, 0xc4, 0x18, 0x5d, 0xc3});
  EXPECT_EQ(rule.cfa_register, processor::kSp);
  EXPECT_EQ(rule.cfa_offset, 40);
  EXPECT_EQ(rule.saved[Rule::kFp], Saved::kAtCfa);
  EXPECT_EQ(rule.operand[Rule::kFp], -16);
}

TEST(RuleFromCode, FindsAStackPointerThatWasPutAway) {
  // mov 64(%rsp), %rsi; lea (%rsi), %rsp; ret
  const Rule rule = rule_of({0x48, 0x8b, 0x74, 0x24, 0x40, 0x48, 0x8d, 0x26, 0xc3});
  EXPECT_TRUE(rule.cfa_is_indirect);
  EXPECT_EQ(rule.cfa_offset, 64);
  EXPECT_EQ(rule.cfa_addend, 8);
}

TEST(RuleFromCode, GivesNoneWithoutAWayOut) {
  EXPECT_EQ(rule_of({0xeb, 0xfe}).kind, Rule::Kind::kNone);  // jmp .
  // A call that never returns, and then the next function: push %rbx; pop %rbx; ret
  EXPECT_EQ(rule_of({0xff, 0xd0, 0x53, 0x5b, 0xc3}).kind, Rule::Kind::kNone);
}

TEST(RuleFromCode, AgreesWithTheTablesOfTheCLibrary) {
  dl_find_object libc{};
  ASSERT_EQ(_dl_find_object(dlsym(RTLD_DEFAULT, "gnu_get_libc_version"), &libc), 0);
  const auto begin = reinterpret_cast<std::uint64_t>(libc.dlfo_map_start);
  const auto end = reinterpret_cast<std::uint64_t>(libc.dlfo_eh_frame);
  const Tables tables{static_cast<std::byte*>(libc.dlfo_map_start), static_cast<std::byte*>(libc.dlfo_map_end),
                      static_cast<std::byte*>(libc.dlfo_eh_frame), begin};
  Memory memory{libc.dlfo_map_start, end - begin, begin};
  const CodeReader code = CodeReader::through(memory);

  int tried = 0;
  int right = 0;
  int wrong = 0;
  for (std::uint64_t address = begin; address < end; address += 251) {
    FrameEntry entry;
    if (!find_frame_entry(tables, address, entry)) continue;
    std::uint64_t pc = entry.begin;
    for (int length = 1; pc < address && length > 0; pc += length) length = x86_64::decode(code, pc).length;
    const Rule expected = find_rule(tables, pc);
    if (pc >= entry.end || expected.kind != Rule::Kind::kFound || expected.cfa_register != processor::kSp) continue;
    const Rule found = rule_from_code(code, pc);
    ++tried;
    if (found.kind == Rule::Kind::kFound) ++(found.cfa_offset == expected.cfa_offset ? right : wrong);
  }
  EXPECT_GT(right, tried * 0.9);
  EXPECT_LT(wrong, tried * 0.03);
}

}  // namespace
}  // namespace causal::unwind
#endif
