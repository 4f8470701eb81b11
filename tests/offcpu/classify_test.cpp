#include "offcpu/classify.h"

#include <gtest/gtest.h>
#include <linux/futex.h>
#include <linux/io_uring.h>
#include <poll.h>
#include <sys/syscall.h>

#include "offcpu/wait_tracker.h"

namespace causal::offcpu {
namespace {

constexpr int kPeer = 4321;
enum TestDescriptor { kSomeFile, kSomeSocket, kSomePipe, kSomeSignals };
enum TestSet { kClientSet, kLatchSet };

/// Reads the test's own memory.
class FakeProbe final : public WaitProbe {
 public:
  DescriptorKind descriptor_kind(int descriptor) override {
    return std::array{DescriptorKind::kFile, DescriptorKind::kSocket, DescriptorKind::kPipe, DescriptorKind::kSignals}
        .at(descriptor);
  }
  std::vector<WatchedDescriptor> watched_by(int epoll) override {
    const int first = epoll == kClientSet ? kSomeSocket : kSomePipe;
    return {{first, descriptor_kind(first)}, {kSomeSignals, DescriptorKind::kSignals}};
  }
  int socket_in_own_event_sets() override { return own_socket; }
  bool ring_polls(int ring) override { return ring == kClientSet; }
  bool read(std::uint64_t address, std::span<std::byte> bytes) override {
    std::copy_n(reinterpret_cast<const std::byte*>(address), bytes.size(), bytes.begin());
    return true;
  }
  bool is_thread(int tid) override { return tid == kPeer; }
  int only_child() override { return kPeer; }
  std::string kernel_function() override { return "hrtimer_nanosleep"; }

  int own_socket = -1;
};

Wait classify(const BlockedCall& call, const char* innermost = "syscall") {
  StackTable stacks;
  FakeProbe probe;
  ListeningPost post;
  return classify_wait(call, stacks, placeholder_stack(stacks, innermost), probe, post);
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

class EventSets : public testing::Test {
 protected:
  Wait wait_in(TestSet set, const char* caller) {
    return classify_wait({SYS_epoll_pwait, {set}}, stacks_, placeholder_stack(stacks_, caller), probe_, post_);
  }

  StackTable stacks_;
  FakeProbe probe_;
  ListeningPost post_;
};

TEST_F(EventSets, OneWithoutTheClientIsWaitedOnInMidRequest) {
  EXPECT_TRUE(wait_in(kLatchSet, "main_loop").listening);
  EXPECT_TRUE(wait_in(kClientSet, "read_request").listening);
  const Wait wait = wait_in(kLatchSet, "lock_row");
  EXPECT_TRUE(wait.in_request);
  EXPECT_FALSE(wait.listening);
  EXPECT_EQ(wait.kind, Activity::kCondition);
}

TEST_F(EventSets, ALoopWhoseClientsComeAndGoIsIdle) {
  wait_in(kClientSet, "main_loop");
  EXPECT_TRUE(wait_in(kLatchSet, "main_loop").listening);
}

TEST_F(EventSets, AClientThatHasGoneIsNotKeptWaiting) {
  post_ = {.socket = kSomeFile};
  EXPECT_TRUE(wait_in(kLatchSet, "main_loop").listening);
}

TEST_F(EventSets, ALoneThreadNeedNotHaveBeenSeenWithItsClient) {
  probe_.own_socket = kSomeSocket;
  EXPECT_TRUE(wait_in(kLatchSet, "lock_row").in_request);
}

TEST(Classify, ARingIsAnEventLoopOnlyIfItPolls) {
  EXPECT_TRUE(classify({SYS_io_uring_enter, {kClientSet, 0, 1, IORING_ENTER_GETEVENTS}}).listening);
  EXPECT_FALSE(classify({SYS_io_uring_enter, {kLatchSet, 0, 1, IORING_ENTER_GETEVENTS}}).listening);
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

TEST(Classify, AJoinThatWaitsOnAStateWordNamesTheThread) {
  std::uint64_t descriptor[200] = {};
  const BlockedCall call{SYS_futex, {address_of(&descriptor[196]), FUTEX_WAIT_BITSET, 2}};
  EXPECT_EQ(classify(call).kind, Activity::kCondition);
  descriptor[90] = kPeer;
  descriptor[91] = descriptor[92] = address_of(&descriptor[92]);
  EXPECT_EQ(std::pair(classify(call).kind, classify(call).holder), std::pair(Activity::kChild, kPeer));
}

TEST(Classify, ARestartedCallIsKnownByWhereItSleeps) {
  EXPECT_EQ(classify({SYS_restart_syscall}).kind, Activity::kSleep);
}

TEST(Classify, BlockingOutsideACallIsAPageFault) { EXPECT_EQ(classify({}).kind, Activity::kPageFault); }

}  // namespace
}  // namespace causal::offcpu
