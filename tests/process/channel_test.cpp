#include <gtest/gtest.h>

#include <random>

#include "libcausal/process/experiment_publisher.h"
#include "libcausal/process/ring_reader.h"
#include "libcausal/process/shared_memory.h"

namespace causal::process {
namespace {

using protocol::RecordKind;

class Channel : public testing::Test {
 protected:
  bool hits(std::vector<CodeAddress> stack, protocol::WaitKind wait = protocol::WaitKind::kNone) {
    const protocol::ExperimentBoard& board = shared.board;
    return in_target({stack, wait}, board.targets[board.experiments[board.epoch % 2].ranges],
                     board.scopes[board.scope_version % 2]);
  }

  void publish(const TargetClause& clause) {
    ASSERT_TRUE(publisher.set_target(1, std::span(&clause, 1)));
    publisher.begin({}, {}, {});
  }

  SharedMemory memory;
  protocol::Shared& shared = memory.get();
  RingReader reader{shared.rings};
  ExperimentPublisher publisher{shared};
};

TEST_F(Channel, RecordsComeOutWholeAndInTimeOrderAsRingsWrap) {
  const std::vector<std::uint64_t> stack(301, 42);
  for (int round = 0; round < 300; ++round) {
    ASSERT_TRUE(shared.rings[0].try_write({.kind = RecordKind::kUserSample, .words = 301, .pid = 1, .time = 9}, stack));
    ASSERT_TRUE(shared.rings[5].try_write({.kind = RecordKind::kThreadStart, .pid = 1, .time = 3}, {}));
    const auto records = reader.drain(0, 10);
    ASSERT_EQ(records.size(), 2);
    EXPECT_EQ(records[0].header.kind, RecordKind::kThreadStart);
    EXPECT_TRUE(std::ranges::equal(records[1].payload, stack));
  }
  EXPECT_EQ(reader.damage(), 0);
}

TEST_F(Channel, AFullRingRefusesARecordAndKeepsTheOthers) {
  std::size_t written = 0;
  while (shared.rings[0].try_write({.kind = RecordKind::kWaitEnd, .pid = 1}, {})) ++written;
  EXPECT_EQ(reader.drain(0, 1).size(), written);
  EXPECT_EQ(written, protocol::Ring::kWords / protocol::kHeaderWords);
}

TEST_F(Channel, ScribblesAreCountedAndReadingGoesOn) {
  std::mt19937_64 random(1);
  for (std::uint64_t& word : shared.rings[0].words) word = random();
  shared.rings[0].head = 1000;
  shared.rings[1].head = random();
  EXPECT_TRUE(reader.drain(0, 10).empty());
  EXPECT_EQ(reader.damage(), 2);
  ASSERT_TRUE(shared.rings[1].try_write({.kind = RecordKind::kWaitEnd, .pid = 1}, {}));
  EXPECT_EQ(reader.drain(0, 10).size(), 1);
}

TEST_F(Channel, ALineOwnsLibraryTimeButNotItsCalleesInScope) {
  publisher.set_scope(std::vector<AddressRange>{{100, 200}});
  publish({.code = {{110, 120}}, .must_own = true});
  EXPECT_TRUE(hits({900, 115, 150}));
  EXPECT_FALSE(hits({150, 115}));
  EXPECT_FALSE(hits({120}));
  publish({.code = {{110, 120}}});
  EXPECT_TRUE(hits({150, 115}));
}

TEST_F(Channel, ACallerMustBeFurtherOut) {
  publish({.code = {{110, 120}}, .caller = {{150, 160}}});
  EXPECT_TRUE(hits({115, 900, 150}));
  EXPECT_FALSE(hits({150, 115}));
}

TEST_F(Channel, AClassOfWaitsMatchesAnyStack) {
  publish({.only_wait = protocol::WaitKind::kDisk});
  EXPECT_TRUE(hits({1}, protocol::WaitKind::kDisk));
  EXPECT_FALSE(hits({1}, protocol::WaitKind::kSleep));
  EXPECT_FALSE(hits({1}));
}

}  // namespace
}  // namespace causal::process
