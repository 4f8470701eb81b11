#include "offcpu/classify.h"

#include <gtest/gtest.h>
#include <linux/futex.h>
#include <poll.h>
#include <sys/syscall.h>

#include "offcpu/wait_tracker.h"

namespace causal::offcpu {
namespace {

constexpr int kPeer = 4321;
enum TestDescriptor { kSomeFile, kSomeSocket, kSomePipe };

/// Reads the test's own memory.
class FakeProbe final : public WaitProbe {
 public:
  DescriptorKind descriptor_kind(int descriptor) override {
    return std::array{DescriptorKind::kFile, DescriptorKind::kSocket, DescriptorKind::kPipe}.at(descriptor);
  }
  bool read(std::uint64_t address, std::span<std::byte> bytes) override {
    std::copy_n(reinterpret_cast<const std::byte*>(address), bytes.size(), bytes.begin());
    return true;
  }
  bool is_thread(int tid) override { return tid == kPeer; }
  int only_child() override { return kPeer; }
  std::string kernel_function() override { return "hrtimer_nanosleep"; }
};

Wait classify(const BlockedCall& call, const char* innermost = "syscall") {
  StackTable stacks;
  FakeProbe probe;
  return classify_wait(call, stacks, placeholder_stack(stacks, innermost), probe);
}

std::uint64_t address_of(const void* pointer) { return reinterpret_cast<std::uint64_t>(pointer); }

TEST(Classify, ATransferIsOfItsDescriptorsKind) {
  EXPECT_EQ(classify({SYS_read, {kSomeFile}}).kind, Activity::kDisk);
  EXPECT_EQ(classify({SYS_write, {kSomeSocket}}).kind, Activity::kNetwork);
  EXPECT_EQ(classify({SYS_readv, {kSomePipe}}).kind, Activity::kPipe);
}

TEST(Classify, APollIsASleepATimedReadOrAnEventLoop) {
  const pollfd entries[] = {{kSomePipe}, {kSomeSocket}};
  EXPECT_EQ(classify({SYS_ppoll, {address_of(entries), 0}}).kind, Activity::kSleep);
  EXPECT_EQ(classify({SYS_ppoll, {address_of(entries), 1}}).kind, Activity::kPipe);
  EXPECT_FALSE(classify({SYS_ppoll, {address_of(entries), 1}}).listening);
  EXPECT_TRUE(classify({SYS_ppoll, {address_of(entries), 2}}).listening);
}

TEST(Classify, AMutexNamesItsOwnerOnlyIfThatIsAThread) {
  pthread_mutex_t mutex{};
  mutex.__data.__owner = kPeer;
  const BlockedCall call{SYS_futex, {address_of(&mutex), FUTEX_WAIT_PRIVATE, 2}};
  EXPECT_EQ(classify(call).kind, Activity::kLock);
  EXPECT_EQ(classify(call).holder, kPeer);
  mutex.__data.__owner = 7;
  EXPECT_EQ(classify(call, "__lll_lock_wait").kind, Activity::kLock);
  EXPECT_EQ(classify(call, "__lll_lock_wait").holder, 0);
}

TEST(Classify, AReadWriteLockNamesItsWriter) {
  pthread_rwlock_t lock{};
  lock.__data.__cur_writer = kPeer;
  for (const unsigned* futex : {&lock.__data.__wrphase_futex, &lock.__data.__writers_futex}) {
    EXPECT_EQ(classify({SYS_futex, {address_of(futex), FUTEX_WAIT_BITSET_PRIVATE, 3}}).holder, kPeer);
  }
}

TEST(Classify, CallersTellRawFutexesApart) {
  alignas(8) const int words[32] = {};
  const BlockedCall call{SYS_futex, {address_of(&words[8]), FUTEX_WAIT_BITSET_PRIVATE, 2}};
  EXPECT_EQ(classify(call, "std::sys::sync::mutex::futex::Mutex::lock_contended").kind, Activity::kLock);
  EXPECT_EQ(classify(call, "pthread_cond_clockwait").kind, Activity::kCondition);
  EXPECT_TRUE(classify(call, "gomp_barrier_wait_end").is_barrier);
}

TEST(Classify, JoinsAndWaitsNameTheChild) {
  EXPECT_EQ(classify({SYS_futex, {8, FUTEX_WAIT_BITSET, kPeer}}).kind, Activity::kChild);
  EXPECT_EQ(classify({SYS_wait4, {~0ULL}}).holder, kPeer);
}

TEST(Classify, ARestartedCallIsKnownByWhereItSleeps) {
  EXPECT_EQ(classify({SYS_restart_syscall}).kind, Activity::kSleep);
}

TEST(Classify, BlockingOutsideACallIsAPageFault) { EXPECT_EQ(classify({}).kind, Activity::kPageFault); }

}  // namespace
}  // namespace causal::offcpu
