#include <gmock/gmock.h>

#include <boost/json/parse.hpp>
#include <sstream>

#include "libcausal/base/error.h"
#include "libcausal/base/figures.h"
#include "libcausal/base/text.h"
#include "report/json/results.h"
#include "report/text/source_listing.h"
#include "report/text/text_report.h"
#include "report/text/verification_text.h"
#include "tests/experiments/simulated_program.h"

namespace causal::report {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

/// A line that saturates, the hotter line that does not matter, and a function that is part of the first.
Profile profile_with_findings() {
  experiments::Planner planner({.fixed_targets = true});
  experiments::simulation::Program program({{0.6, 1, 40}, {0.9, 0}, {0.3, 1, 100, TargetKind::kFunction}}, {1, 0}, 1);
  Profile profile = program.run(planner, 120);
  profile.targets = {{.name = "a.c:2", .file = "a.c", .line = 2, .function = "pack"},
                     {.name = "a.c:3", .file = "a.c", .line = 3, .function = "pack"},
                     {.kind = TargetKind::kFunction, .name = "libz:deflate", .refines = "a.c:2"}};
  return profile;
}

std::string report_text(const Profile& profile, bool colour = false) {
  std::ostringstream out;
  write_report(out, profile, {.colour = colour, .width = 400});
  return out.str();
}

std::string listing_text(const Profile& profile, const std::string& function, std::vector<std::string> source) {
  std::ostringstream out;
  write_source_listing(out, profile, function, [&](const std::string&) { return source; }, {});
  return out.str();
}

TEST(TextReport, SaysWhatToDoWhereToStopAndWhatToLeave) {
  EXPECT_THAT(report_text(profile_with_findings()),
              AllOf(HasSubstr("Speed up a.c:2, in pack"), ContainsRegex("Stop at about (39|40|41)% faster"),
                    HasSubstr("Within it, libz:deflate"), HasSubstr("Leave a.c:3 alone"), HasSubstr("●")));
}

TEST(TextReport, PutsPartsAndWarningsUnderTheirTarget) {
  Profile profile = profile_with_findings();
  profile.warnings = {{.message = "a backlog never settled", .target = "a.c:2"},
                      {.message = "no row", .target = "b.c:1"}};
  EXPECT_THAT(report_text(profile),
              AllOf(ContainsRegex("saturates[^\n]*\n +warning: a backlog never settled\n +└ libz:deflate"),
                    HasSubstr("warning: b.c:1: no row")));
}

TEST(TextReport, UsesColourOnlyWhenAskedAndNeverTheProfilesOwn) {
  Profile profile = profile_with_findings();
  profile.targets[0].name = profile.points[0].name = "\x1b[2J";
  profile.command = {"\x1b]0;title\a"};
  profile.warnings = {{.message = "\x1b[31m"}};
  EXPECT_THAT(report_text(profile), Not(HasSubstr("\x1b")));
  EXPECT_THAT(report_text(profile, true), AllOf(HasSubstr("\x1b[1m"), Not(HasSubstr("\x1b[2J"))));
}

TEST(TextReport, GivesAReasonForEveryEmptyAnswer) {
  EXPECT_THAT(report_text({.origin = Origin::kRun}), HasSubstr("reached no progress point"));
  EXPECT_THAT(report_text({.origin = Origin::kRun, .points = {{"unit"}}}), HasSubstr("No experiment finished"));
  EXPECT_THAT(report_text({}), HasSubstr("no samples and no experiments"));
  Profile profile = profile_with_findings();
  profile.points.push_back({"rare"});
  EXPECT_THAT(report_text(profile), HasSubstr("no gain could be measured at rare"));
}

TEST(JsonReport, HasNullBoundsWhereThereIsTooLittleData) {
  Profile profile = profile_with_findings();
  profile.pairs.resize(1);
  profile.targets[0].name = "caf\xe9.c:2";
  const boost::json::value report =
      boost::json::parse(to_json(describe_findings, profile, experiments::analyse(profile), summarize_time(profile)));
  EXPECT_EQ(report.at_pointer("/points/0/targets/0/target"), "caf\\xe9.c:2");
  EXPECT_EQ(report.at_pointer("/points/0/targets/0/curve/0/speedup"), 50);
  EXPECT_TRUE(report.at_pointer("/points/0/targets/0/curve/0/low").is_null());
  EXPECT_TRUE(report.at_pointer("/points/0/functions").as_array().empty());
  EXPECT_TRUE(report.at_pointer("/time/cpu_s").is_number());
}

TEST(SourceListing, ShowsEachLinesTimesAndGain) {
  Profile profile = profile_with_findings();
  const FrameId frame = profile.stacks.intern(Frame{.function = "pack", .file = "a.c", .line = 2, .in_scope = true});
  const StackId recursive = profile.stacks.intern(Stack{frame, frame});
  profile.samples = {{.stack = recursive, .weight = 2e9},
                     {.stack = recursive, .activity = Activity::kDisk, .weight = 5e6}};
  EXPECT_THAT(listing_text(profile, "pack", {"void pack() {", "\tdeflate();", "\tsum();", "}"}),
              ContainsRegex("2 s +5 ms +2[34][^\n]* saturates +2      deflate"));
  EXPECT_THAT(listing_text(profile, "pa", {}), HasSubstr("was not found"));
  EXPECT_THAT([&] { listing_text(profile, "unpack", {}); }, testing::ThrowsMessage<Error>(HasSubstr("\n  pack")));
}

TEST(Verification, SetsThePredictionBesideTheResult) {
  const experiments::Comparison real =
      experiments::compare_costs({{1, 0.81}, {1, 0.79}, {1, 0.8}}).value_or(experiments::Comparison{});
  const experiments::Comparison speedup =
      experiments::compare_amounts({{0.6, 0.4}, {0.6, 0.41}, {0.6, 0.39}}).value_or(experiments::Comparison{});
  const experiments::Analysis analysis = experiments::analyse(profile_with_findings());
  const auto text_for = [&](const experiments::TargetResult& target) {
    std::ostringstream out;
    write_verification(
        out, {.main = {{kWholeRunPoint}, real}, .check = {{"a.c", speedup, predict_gain(target, speedup.estimate)}}},
        {.width = 400});
    return out.str();
  };
  EXPECT_THAT(
      text_for(analysis.points[0].lines.at(0)),
      AllOf(HasSubstr("run time fell by 20.0%"), HasSubstr("a speedup of 33.3%"), HasSubstr("prediction holds")));
  EXPECT_THAT(text_for(analysis.points[0].lines.at(1)), HasSubstr("the two disagree"));
}

TEST(Verification, WideIntervalsConfirmNothing) {
  const PredictionCheck check{.prediction = {{{.gain = 20, .interval = Interval{18, 22}}}}};
  EXPECT_EQ(prediction_holds(check, {.gain = 21, .interval = Interval{18, 24}}), true);
  EXPECT_EQ(prediction_holds(check, {.gain = 28, .interval = Interval{6, 51}}), std::nullopt);
  EXPECT_EQ(prediction_holds(check, {.gain = 70, .interval = Interval{55, 85}}), false);
}

TEST(Coverage, NamesTheLargestPartThatNoTargetHolds) {
  Profile profile = profile_with_findings();
  profile.pairs.front().role = Role::kScreen;
  const auto stack_of = [&](const Frame& frame) { return profile.stacks.intern(Stack{profile.stacks.intern(frame)}); };
  const StackId tried = stack_of({.function = "pack", .file = "a.c", .line = 2, .in_scope = true});
  const StackId untried = stack_of({.function = "forgotten"});
  profile.threads.resize(1);
  profile.samples = {{.stack = tried, .weight = 3e9},
                     {.stack = untried, .weight = 2e9},
                     {.stack = untried, .activity = Activity::kLock, .weight = 9e9}};
  EXPECT_DOUBLE_EQ(experiments::analyse(profile).points[0].coverage.value_or(experiments::Coverage{}).share, 0.6);
  EXPECT_THAT(report_text(profile), AllOf(HasSubstr("cover only 60%"), HasSubstr("forgotten")));
}

TEST(ResultTypes, HaveEveryFieldOfTheJsonAndFollowWhatTheyUse) {
  const Profile profile = profile_with_findings();
  const auto json =
      boost::json::parse(to_json(describe_findings, profile, experiments::analyse(profile), summarize_time(profile)));
  std::map<std::string, std::map<std::string, std::string>> types{{"", {}}};
  for (const ResultType& type : result_types()) {
    types[type.name] = types.at(type.base);
    types[type.name].insert(type.fields.begin(), type.fields.end());
  }
  for (const auto& [type, place] :
       {std::pair("Target", "/points/0/targets/0"), {"Knee", "/points/0/targets/0/fit/knee"}, {"Time", "/time"}}) {
    for (const auto& field : json.at_pointer(place).as_object())
      EXPECT_TRUE(types.at(type).contains(field.key())) << field.key();
  }
  EXPECT_EQ(types["Knee"]["throughput"], "float | None");
  EXPECT_EQ(types["Target"]["p99"], "tuple[CurvePoint, ...]");
}

TEST(ColumnTable, AlignsByColumnsNotByCharacters) {
  ColumnTable table("ll", {"", ""});
  for (const char* name : {"\u51fd\u6570", "cafe\u0301", "main"}) table.add_row({{name}, {"1"}});
  std::ostringstream out;
  table.write(out, {});
  EXPECT_EQ(out.str(), "\n  \u51fd\u6570  1\n  cafe\u0301  1\n  main  1\n");
  EXPECT_EQ(abridged("\u51fd\u6570\u51fd", 4), "\u51fd…");
  EXPECT_EQ(abridged("cafe\u0301", 4), "cafe\u0301");
}

TEST(Figures, AreRoundedForReading) {
  EXPECT_EQ(figures::percent(-0.04), "0.0%");
  EXPECT_EQ(figures::amount(1234567.8), "1,234,568");
  EXPECT_EQ(figures::duration(0.00246), "2.46 ms");
  EXPECT_EQ(figures::counted(1, "pair"), "1 pair");
}

}  // namespace
}  // namespace causal::report
