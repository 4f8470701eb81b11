#include <gmock/gmock.h>

#include <memory>
#include <string>
#include <vector>

#include "libcausal/protocol/experiment.h"
#include "libcausal/protocol/points.h"
#include "libcausal/runtime/loading/child_environment.h"

namespace causal::runtime {
namespace {

using testing::ElementsAre;

std::vector<std::string> rebuilt(std::vector<const char*> variables, std::string_view wanted) {
  variables.push_back(nullptr);
  const ChildEnvironment child(const_cast<char* const*>(variables.data()), "/ours/libcausal.so", wanted);
  if (child.is_right_already()) return {"unchanged"};
  std::vector<char*> memory(child.size() / sizeof(char*) + 1);
  std::vector<std::string> result;
  for (char* const* variable = child.build(memory.data()); *variable != nullptr; ++variable)
    result.emplace_back(*variable);
  return result;
}

TEST(ChildEnvironment, PutsTheRuntimeFirstAndKeepsTheRest) {
  EXPECT_THAT(rebuilt({}, "/ours/libcausal.so"), ElementsAre("LD_PRELOAD=/ours/libcausal.so"));
  EXPECT_THAT(rebuilt({"LD_PRELOAD=a.so b.so", "A=1"}, "/ours/libcausal.so"),
              ElementsAre("A=1", "LD_PRELOAD=/ours/libcausal.so:a.so:b.so"));
  EXPECT_THAT(rebuilt({"LD_PRELOAD=a.so:/ours/libcausal.so"}, "/ours/libcausal.so"), ElementsAre("unchanged"));
}

TEST(ChildEnvironment, TakesOutLibrariesThatCannotBeReached) {
  EXPECT_THAT(rebuilt({"LD_PRELOAD=/ours/libcausal.so:/ours/libcausal-alloc.so:a.so"}, ""),
              ElementsAre("LD_PRELOAD=a.so"));
  EXPECT_THAT(rebuilt({"A=1", "LD_PRELOAD=/ours/libcausal.so"}, ""), ElementsAre("A=1"));
}

TEST(VirtualClock, FollowsTheDilationUntilItExpiresAndNeverGoesBack) {
  const auto board = std::make_unique<protocol::ExperimentBoard>();
  board->expiry = 5000;
  EXPECT_EQ(board->virtual_clock(1400), 1400);
  board->experiments[0] = {.pace = {.added_to_rest = 3}, .began = 1000};
  EXPECT_EQ(board->virtual_clock(1800), 1400);
  EXPECT_EQ(board->virtual_clock(3000), 1500);
  EXPECT_EQ(board->virtual_clock(6000), 3000);
}

TEST(FlightTime, IntegratesOverlappingRequestsAcrossItsWrap) {
  for (const protocol::Nanos start : {protocol::Nanos{0}, (protocol::Nanos{1} << 48) - 150}) {
    protocol::FlightTime flight{};
    const std::uint64_t before = flight.read(start);
    flight.begin(start + 100);
    flight.begin(start + 130);
    flight.end(start + 200);
    EXPECT_EQ(protocol::FlightTime::between(before, flight.read(start + 300)), 100 + 170);
  }
}

}  // namespace
}  // namespace causal::runtime
