#include "libcausal/unwind/unwind.h"

#include <alloca.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <gmock/gmock.h>

#include <csignal>
#include <cstring>
#include <thread>
#include <vector>

#include "libcausal/unwind/expression.h"

namespace causal::unwind {
namespace {

Rule rule_in_this_process(std::uint64_t pc) {
  dl_find_object object{};
  if (_dl_find_object(reinterpret_cast<void*>(pc), &object) != 0) return {};
  return find_rule(
      {static_cast<std::byte*>(object.dlfo_map_start), static_cast<std::byte*>(object.dlfo_map_end),
       static_cast<std::byte*>(object.dlfo_eh_frame), reinterpret_cast<std::uint64_t>(object.dlfo_map_start)},
      pc);
}

[[gnu::no_sanitize_address]] bool read_own(std::uint64_t address, std::uint64_t& word) {
  word = *reinterpret_cast<const std::uint64_t*>(address);
  return true;
}

[[gnu::noinline]] void expect_same_callers_as_backtrace() {
  std::vector<void*> ours;
  Registers registers = current_registers();
  Step last = Step::kStepped;
  while ((last = step(rule_in_this_process(registers.lookup_pc()), registers, read_own)) == Step::kStepped) {
    ours.push_back(reinterpret_cast<void*>(registers.pc));
  }
  EXPECT_EQ(last, Step::kEnd);

  std::vector<void*> theirs(256);
  theirs.resize(backtrace(theirs.data(), static_cast<int>(theirs.size())));
  theirs.erase(theirs.begin(), std::find(theirs.begin(), theirs.end(), __builtin_return_address(0)));
  EXPECT_THAT(theirs, testing::Not(testing::IsEmpty()));
  EXPECT_EQ(ours, theirs);
}

void keep(void* pointer) { asm volatile("" : : "r"(pointer) : "memory"); }

[[gnu::noinline]] void with_variable_frame(std::size_t size) {
  keep(alloca(size));
  expect_same_callers_as_backtrace();
}

[[gnu::noinline]] void with_realigned_frame(std::size_t size) {
  alignas(256) char aligned[256];
  keep(aligned);
  keep(alloca(size));
  with_variable_frame(size);
}

TEST(Unwind, FollowsCodeWithoutFramePointers) { expect_same_callers_as_backtrace(); }

TEST(Unwind, FollowsVariableAndRealignedFrames) {
  const volatile std::size_t size = 100;
  with_realigned_frame(size);
}

TEST(Unwind, EndsAtTheStartOfAThread) { std::thread(expect_same_callers_as_backtrace).join(); }

TEST(Unwind, PassesThroughTheCLibrary) {
  int values[] = {2, 1};
  qsort(values, 2, sizeof(int), [](const void*, const void*) {
    expect_same_callers_as_backtrace();
    return 0;
  });
}

TEST(Unwind, PassesThroughASignalFrame) {
  const auto previous = std::signal(SIGUSR1, [](int) { expect_same_callers_as_backtrace(); });
  std::raise(SIGUSR1);
  std::signal(SIGUSR1, previous);
}

TEST(Unwind, FailsWhereTheFramePointerIsNeededButUnknown) {
  Registers registers{.pc = 1, .sp = 64};
  EXPECT_EQ(step(frame_pointer_rule(), registers, read_own), Step::kFailed);
  EXPECT_EQ(registers.sp, 64);
}

TEST(Unwind, RefusesAFrameThatLeadsDownTheStack) {
  std::uint64_t frame[2] = {0, 1};
  const auto address = reinterpret_cast<std::uint64_t>(frame);
  Registers registers{.pc = 1, .sp = address + 64, .fp = address, .fp_known = true};
  EXPECT_EQ(step(frame_pointer_rule(), registers, read_own), Step::kFailed);
}

TEST(Unwind, FindsNoRuleInTablesThatAreCutShort) {
  const std::byte header[] = {std::byte{1}, std::byte{0x1b}, std::byte{0x03}, std::byte{0x3b}, std::byte{0}};
  EXPECT_EQ(find_rule({header, std::end(header), header, 4096}, 5000).kind, Rule::Kind::kNone);
}

#ifdef __x86_64__
TEST(Unwind, ReducesTheExpressionOfAPlt) {
  // rsp + 8 + (((rip & 15) >= 11) << 3)
  const std::uint8_t code[] = {0x77, 8, 0x80, 0, 0x3f, 0x1a, 0x3b, 0x2a, 0x33, 0x24, 0x22};
  const auto* bytes = reinterpret_cast<const std::byte*>(code);
  const Cursor expression({bytes, bytes + sizeof code}, 0);
  EXPECT_EQ(reduce_expression(expression, 0x1026).number, processor::kSp);
  EXPECT_EQ(reduce_expression(expression, 0x1026).offset, 8);
  EXPECT_EQ(reduce_expression(expression, 0x102b).offset, 16);
}
#endif

}  // namespace
}  // namespace causal::unwind
