#include "formats/coz.h"

#include <set>
#include <sstream>

#include "formats/coz_pairing.h"
#include "tests/formats/read_text.h"

namespace causal::formats {
namespace {

TEST(Coz, BothFormatsGiveTheSamePair) {
  for (const char* text :
       {"experiment\tselected=my src/a.c:3\tspeedup=0.00\tduration=1000\tselected-samples=0\n"
        "progress-point\tname=u\ttype=source\tdelta=10\n"
        "experiment selected=my src/a.c:3 speedup=0.35 duration=800\nthroughput-point name=u delta=11\n",
        R"({"type":"experiment","selected":"my src/a.c:3","speedup":0.00,"duration":1000,"selected_samples":0})"
        "\n"
        R"({"type":"throughput-point","name":"u","delta":10})"
        "\n"
        R"({"type":"experiment","selected":"my src/a.c:3","speedup":0.35,"duration":800,"selected_samples":0})"
        "\n"
        R"({"type":"throughput-point","name":"u","delta":11})"
        "\n"}) {
    const Profile profile = read_bytes(text);
    ASSERT_EQ(profile.pairs.size(), 1);
    EXPECT_EQ(profile.targets[0].file, "my src/a.c");
    EXPECT_EQ(profile.pairs[0].speedup, 35);
    EXPECT_EQ(profile.pairs[0].baseline.readings.at(0).visits, 10);
    EXPECT_EQ(profile.pairs[0].experiment.readings.at(0).virtual_time, 800ns);
    EXPECT_EQ(warnings_of(profile), "");
  }
}

TEST(Coz, WrappedAndBrokenExperimentsTakeTheirPointsWithThem) {
  const Profile profile = read_bytes(
      "experiment\tselected=a.c:1\tspeedup=0.00\tduration=100\nthroughput-point\tname=u\tdelta=1\n"
      "experiment\tselected=a.c:1\tspeedup=0.50\tduration=18446744073701023083\nthroughput-point\tname=u\tdelta=2\n"
      "experiment\tselected=a.c:1\tspeedup=half\tduration=100\nthroughput-point\tname=u\tdelta=4\n");
  EXPECT_EQ(profile.progress.size(), 1);
  EXPECT_THAT(warnings_of(profile), HasSubstr("set aside 1 of 2 experiments whose duration"));
  EXPECT_THAT(warnings_of(profile), HasSubstr("line 5: its speedup is 'half'"));
}

TEST(Coz, OnlyARunsLastSampleCountsStand) {
  EXPECT_EQ(
      weights_of(read_bytes("startup\ttime=1\nsamples\tlocation=a.c:1\tcount=3\nsamples\tlocation=a.c:1\tcount=5\n"
                            "startup\ttime=2\nsamples\tlocation=a.c:1\tcount=2\n")),
      (Weights{{"a.c:1", 7}}));
}

TEST(Coz, NoBaselineServesALineTwice) {
  std::vector<CozExperiment> experiments;
  experiments.reserve(300);
  for (int index = 0; index < 300; ++index) {
    experiments.push_back(
        {static_cast<TargetId>(index % 3), index % 5 == 0 ? 0 : 50, {.start = index * 1s, .readings = {{}}}});
  }
  std::set<std::pair<TargetId, Nanoseconds>> used;
  for (const Pair& pair : pair_with_baselines(experiments))
    EXPECT_TRUE(used.insert({pair.target, pair.baseline.start}).second);
  EXPECT_GT(used.size(), 170);
}

TEST(Coz, ExportKeepsRatesAndLatency) {
  Profile profile = example_profile();
  profile.pairs[0].baseline.readings.push_back({1, 2, 20ms, 10ms});
  std::ostringstream text;
  write_coz(profile, text);
  const Pair pair = read_bytes(text.str()).pairs.at(0);
  EXPECT_EQ(pair.speedup, 50);
  EXPECT_EQ(pair.experiment.readings.at(0).virtual_time, 16ms);
  EXPECT_EQ(pair.experiment.readings.at(1).in_flight, 6ms);
  EXPECT_EQ(pair.baseline.readings.at(1).in_flight, 10ms);
}

TEST(Coz, ALatencyIsExportedAsJsonWhereTheViewerKeepsItsFraction) {
  Profile profile = example_profile();
  profile.points[1].name = profile.points[0].name;
  std::ostringstream text;
  write_coz(profile, text);
  EXPECT_THAT(text.str(), HasSubstr(R"-({"type":"latency-point","name":"sale (latency)","arrivals":2,"departures":2,)-"
                                    R"("difference":0.375})"));
  profile.points[1].kind = PointKind::kThroughput;
  text.str("");
  write_coz(profile, text);
  EXPECT_THAT(text.str(), HasSubstr("experiment\tselected=src/shop.cpp:5\tspeedup=0.50\tduration=16000000\t"));
}

}  // namespace
}  // namespace causal::formats
