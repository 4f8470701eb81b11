#include "libcausal/languages/kernel/kernel_frames.h"

#include <gmock/gmock.h>

#include <sstream>

#include "libcausal/languages/kernel/recent_stacks.h"

namespace causal::languages::kernel {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

KernelSymbols example_symbols() {
  std::istringstream list(
      "0000000000000000 A fixed_percpu_data\n"
      "ffffffff81000100 T ksys_read\n"
      "ffffffff81000200 T vfs_read\n"
      "ffffffff81000200 t alias_of_vfs_read\n"
      "ffffffff81000300 T get_signal\n"
      "ffffffff81000400 T _etext\n"
      "not a symbol\n"
      "ffffffffc0000000 t ext4_read\t[ext4]\n");
  return KernelSymbols(list);
}

TEST(KernelSymbols, NameOnlyWhatIsInsideAFunction) {
  const KernelSymbols symbols = example_symbols();
  EXPECT_EQ(symbols.name_at(0xffffffff810001ff), "ksys_read");
  EXPECT_EQ(symbols.name_at(0xffffffff81000200), "vfs_read");
  EXPECT_EQ(symbols.name_at(0xffffffffc0000010), "ext4_read");
  for (const std::uint64_t address : {0x10UL, 0xffffffff81000410, 0xffffffffc1000000})
    EXPECT_EQ(symbols.name_at(address), "");
}

TEST(KernelSymbols, AListOfZerosShowsNoAddresses) {
  std::istringstream hidden("0000000000000000 A fixed_percpu_data\n0000000000000000 T _stext\n");
  std::istringstream shown("0000000000000000 A fixed_percpu_data\nffffffff81000000 T _stext\n");
  EXPECT_FALSE(shows_addresses(hidden));
  EXPECT_TRUE(shows_addresses(shown));
}

TEST(KernelFrames, FollowTheProgramsAndKeepNoAddress) {
  StackTable table;
  KernelFrames frames(table, example_symbols());
  // The last is a return address, behind a call that ends its function.
  const std::uint64_t addresses[] = {0xffffffffd0000000, 0xffffffff81000210, 0xffffffff81000200};
  const StackId stack = frames.extend(table.intern(Stack{table.intern(Frame{"read"})}), addresses);
  std::vector<std::string> names;
  for (const FrameId id : table.stack(stack)) names.push_back(table.frame(id).module + table.frame(id).function);
  EXPECT_THAT(names, ElementsAre("read", "[kernel]ksys_read", "[kernel]vfs_read", "[kernel][unknown]"));
  EXPECT_FALSE(frames.is_handling_signal(addresses));
  EXPECT_TRUE(frames.is_handling_signal(std::vector{0xffffffff81000310}));
}

std::vector<std::uint64_t> firsts(const std::vector<const RecentStacks::Addresses*>& stacks) {
  std::vector<std::uint64_t> result;
  result.reserve(stacks.size());
  for (const RecentStacks::Addresses* stack : stacks) result.push_back(stack->front());
  return result;
}

TEST(RecentStacks, CallersMustAgreeAsFarAsBothAreKnown) {
  RecentStacks recent;
  recent.add({1, 2, 3}, 7, 10ms, {100});
  recent.add({1, 4}, 7, 20ms, {200});
  EXPECT_THAT(firsts(recent.under({1, 2, 3, 9}, 7, 19ms, 21ms)), ElementsAre(100));
  EXPECT_THAT(firsts(recent.under({1, 2}, 7, 19ms, 21ms)), ElementsAre(100));
  EXPECT_THAT(firsts(recent.under({1}, 7, 11ms, 18ms)), ElementsAre(200));
  EXPECT_THAT(recent.under({1, 2, 5}, 7, 0ms, 21ms), IsEmpty());
  EXPECT_THAT(recent.under({}, 7, 0ms, 21ms), IsEmpty());
}

TEST(RecentStacks, ALongCallHasAllThatItsThreadWasSeenToDo) {
  RecentStacks recent;
  for (const int step : {1, 2, 3, 4}) recent.add({1}, 7, step * 4ms, {static_cast<std::uint64_t>(step)});
  recent.add({1}, 8, 9ms, {99});
  EXPECT_THAT(firsts(recent.under({1}, 7, 4ms, 13ms)), ElementsAre(2, 3));
}

TEST(RecentStacks, TheOldestMakeRoom) {
  RecentStacks recent;
  recent.add({1}, 7, 0ms, {100});
  for (std::size_t index = 0; index < RecentStacks::kCapacity; ++index) recent.add({2}, 7, 1ms, {200});
  EXPECT_THAT(recent.under({1}, 7, 0ms, 1ms), IsEmpty());
}

TEST(RecentStacks, CallersEndAtAScript) {
  const CodeAddress stack[] = {code_address(1, 8), code_address(kFirstLanguageModule, 8), code_address(1, 16)};
  EXPECT_THAT(RecentStacks::callers_in(stack), ElementsAre(stack[0]));
}

}  // namespace
}  // namespace causal::languages::kernel
