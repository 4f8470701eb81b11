#include "experiments/targets/leads.h"

#include <gmock/gmock.h>

#include "experiments/targets/steps.h"
#include "tests/experiments/simulated_program.h"

namespace causal::experiments {
namespace {

using testing::ElementsAre;

class Leads : public testing::Test {
 protected:
  /// A process that spends `time` at one line.
  Sample work(const std::vector<std::string>& command, int line, double time, Activity activity = Activity::kUser) {
    const auto id = static_cast<ThreadId>(profile_.threads.size());
    const int pid = static_cast<int>(id) + 1;
    profile_.processes.push_back({pid, 0, command});
    profile_.threads.push_back({pid, pid, command.front(), id});
    const FrameId frame = profile_.stacks.intern(Frame{"work", "a.c", line, "a", false, true});
    return {id, profile_.stacks.intern(Stack{frame}), activity, {}, time};
  }

  std::vector<std::string> steps_in(const std::vector<Sample>& samples) {
    std::vector<std::string> globs;
    for (const Step& step : find_steps(profile_, samples, 3)) globs.push_back(step.glob);
    return globs;
  }

  std::vector<std::string> leads_of(const std::vector<Sample>& path, const std::vector<Sample>& all) {
    std::vector<std::string> names;
    for (const Lead& lead : choose_leads(profile_, path, all)) names.push_back(profile_.targets[lead.target].name);
    return names;
  }

  Profile profile_;
};

TEST_F(Leads, StepsAreTheLargeProcessesAndTheirPrograms) {
  EXPECT_THAT(steps_in({work({"make"}, 1, 100, Activity::kChild), work({"cc1", "a.c"}, 1, 50),
                        work({"cc1", "b.c"}, 1, 20), work({"cc1", "c.c"}, 1, 1), work({"ld", "-o", "app"}, 1, 10)}),
              ElementsAre("cc1 *", "cc1 a.c", "cc1 b.c", "ld app"));
}

TEST_F(Leads, AProgramBehindAScriptIsNoStep) {
  EXPECT_THAT(steps_in({work({"sh", "go.sh"}, 1, 1), work({"app"}, 1, 100)}), ElementsAre());
}

TEST_F(Leads, AreTheStepThatHoldsMostOfThePathAndThenWhatItLeaves) {
  profile_.targets = {{TargetKind::kClass, "process:cc1 big.c"}, {TargetKind::kClass, "process:cc1 *"},
                      {TargetKind::kClass, "process:cc1 a.c"},   {TargetKind::kClass, "process:gen"},
                      {TargetKind::kLine, "a.c:2", "a.c", 2},    {TargetKind::kFunction, "work", "", 0, "work", "a"}};
  const std::vector<Sample> path{work({"gen"}, 1, 50), work({"cc1", "a.c"}, 1, 20), work({"ld"}, 2, 30)};
  std::vector<Sample> all = path;
  all.push_back(work({"cc1", "big.c"}, 1, 90));
  EXPECT_THAT(leads_of(path, all), ElementsAre("process:gen", "a.c:2", "process:cc1 a.c"));
}

TEST_F(Leads, CountNoMoreOfThePathThanTheirOwnTime) {
  profile_.targets = {{TargetKind::kLine, "a.c:1", "a.c", 1}, {TargetKind::kLine, "a.c:2", "a.c", 2}};
  const std::vector<Sample> all{work({"app"}, 1, 10, Activity::kSleep), work({"app"}, 2, 25)};
  std::vector<Sample> path = all;
  path.front().weight = 60;
  EXPECT_THAT(leads_of(path, all), ElementsAre("a.c:2", "a.c:1"));
}

TEST(Planner, ConfirmsItsLeadsBeforeItScreens) {
  Planner planner({});
  planner.follow({{2, 0.6}, {1, 0.3}, {0, 0.01}});
  simulation::Program program({{0.9, 0}, {0.3, 1}, {0.6, 1}}, {1, 0}, 1);
  std::vector<TargetId> confirmed;
  for (const Pair& pair : program.run(planner, 30).pairs) {
    if (pair.role == Role::kScreen) break;
    confirmed.push_back(pair.target);
  }
  EXPECT_THAT(confirmed, ElementsAre(2, 2, 2, 2, 1, 1, 1, 1));
}

}  // namespace
}  // namespace causal::experiments
