#include "selection/load_input.h"

#include "libcausal/profile/profile_encoder.h"
#include "tests/formats/read_text.h"

namespace causal::selection {
namespace {

/// Twenty profiles, each a minute after the last and with other weights.
ProfileInput twenty_minutes() {
  ProfileInput input;
  for (int minute = 0; minute < 20; ++minute) {
    Profile profile = example_profile();
    profile.started += minute * 1min;
    profile.labels["half"] = minute < 10 ? "first" : "second";
    for (Sample& sample : profile.samples) sample.weight *= (minute + 1) / 20.0;
    input.sources.push_back({.bytes = encode_profile(profile)});
  }
  return input;
}

Doubt total_doubt(const Profile& profile) {
  Doubt total;
  for (const Sample& sample : profile.samples) {
    total.of_weight += doubt_of(sample).of_weight;
    total.of_ends += doubt_of(sample).of_ends;
  }
  return total;
}

TEST(LoadInput, SumsAreFewAndAsDoubtfulAsTheirSamples) {
  ProfileInput input = twenty_minutes();
  const Profile summed = load_input(input);
  input.keep_times = true;
  const Profile apart = load_input(input);
  EXPECT_EQ(apart.samples.size(), 60);
  EXPECT_LE(summed.samples.size(), 6);
  EXPECT_EQ(summed.pairs.size(), 20);
  EXPECT_DOUBLE_EQ(fold_stacks(summed, View::kWall).total, fold_stacks(apart, View::kWall).total);
  EXPECT_NEAR(total_doubt(summed).of_weight / total_doubt(apart).of_weight, 1, 1e-12);
  EXPECT_NEAR(total_doubt(summed).of_ends / total_doubt(apart).of_ends, 1, 1e-12);
}

TEST(LoadInput, APeriodIsAShareOfAllFilesWhateverTheirLabels) {
  ProfileInput input = twenty_minutes();
  input.labels = {"half=first"};
  input.since = "25%";
  EXPECT_EQ(load_input(input).elapsed, 5 * 2s);
  input.since = "75%";
  EXPECT_THAT([&] { load_input(input); }, testing::ThrowsMessage<Error>(testing::HasSubstr("in that period")));
}

}  // namespace
}  // namespace causal::selection
