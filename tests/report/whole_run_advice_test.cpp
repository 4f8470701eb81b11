#include <gmock/gmock.h>

#include "report/findings/advice.h"

namespace causal::report {
namespace {

using testing::HasSubstr;

TargetResult result_of(TargetKind kind, const std::string& name, double share, double gain, Verdict verdict) {
  TargetResult result{.target = {kind, name}};
  result.share = share;
  result.headline = {50, {.gain = gain}};
  result.verdict = verdict;
  return result;
}

TEST(WholeRunAdvice, IsAboutAStepAndNeverAboutWhatTakesNoTime) {
  for (const Verdict verdict : {Verdict::kPays, Verdict::kNotEnoughData}) {
    PointResult point{.point = {kWholeRunPoint}};
    point.speedup = 50;
    point.coverage.emplace();
    point.lines = {result_of(TargetKind::kLine, "a.c:1", 0.001, 30, verdict)};
    point.functions = {result_of(TargetKind::kFunction, "optimise", 0.7, 25, verdict)};
    point.classes = {result_of(TargetKind::kClass, "process:cc1 a.c", 0.6, 20, verdict)};
    EXPECT_THAT(advise(point).front(), HasSubstr("process:cc1 a.c"));
  }
}

}  // namespace
}  // namespace causal::report
