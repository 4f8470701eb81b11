#include <gmock/gmock.h>

#include "libcausal/base/error.h"
#include "libcausal/base/text.h"
#include "libcausal/profile/compression.h"
#include "libcausal/profile/merge.h"
#include "libcausal/profile/profile_encoder.h"
#include "libcausal/profile/profile_reader.h"
#include "libcausal/profile/validity.h"
#include "tests/profile/example_profile.h"

namespace causal {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(ProfileFile, KeepsChecksApartFromPairs) {
  Profile profile = example_profile();
  Pair& check = profile.checks.emplace_back(profile.pairs.front());
  check.role = Role::kControl;
  check.grain = 2;
  check.escape = Escape::kQuota;
  const Profile read = decode_profile(encode_profile(profile), "p");
  EXPECT_EQ(read.pairs.size(), 1);
  ASSERT_EQ(read.checks.size(), 1);
  EXPECT_EQ(read.checks[0].grain, 2);
  EXPECT_EQ(read.checks[0].escape, Escape::kQuota);
}

TEST(ProfileFile, Version1OpensWhole) {
  const Profile read = read_profile(FIXTURES "/version-1.causal");
  EXPECT_EQ(encode_profile(read), encode_profile(example_profile()));
  EXPECT_EQ(read.warnings, example_profile().warnings);
  EXPECT_EQ(read.command, example_profile().command);
  EXPECT_EQ(weights_of(read, View::kWall), (Weights{{"shop;main;tally", 3000}, {"caf\xe9;main;wait", 1e6}}));
  EXPECT_EQ(read.pairs.at(0).experiment.readings.at(1).latencies.at(1), 4ms);
}

TEST(ProfileFile, CutOffAtAnyByteOpensAndSaysSo) {
  ProfileEncoder encoder;
  std::string bytes = ProfileEncoder::signature() + encoder.next_block(example_profile(), Ending::kMoreToCome);
  bytes += encoder.next_block(example_profile(), Ending::kComplete);
  std::size_t samples = 0;
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    const Profile read = decode_profile(std::string_view(bytes).substr(0, size), "p");
    ASSERT_THAT(read.warnings.back().message, HasSubstr("cut off")) << size;
    ASSERT_GE(read.samples.size(), samples);
    samples = read.samples.size();
  }
  EXPECT_EQ(samples, 6);
}

TEST(ProfileFile, DamageLosesOnlyWhatFollows) {
  ProfileEncoder encoder;
  std::string bytes = ProfileEncoder::signature() + encoder.next_block(example_profile(), Ending::kMoreToCome);
  bytes += encoder.next_block(example_profile(), Ending::kComplete);
  bytes[bytes.size() - 6] ^= 1;
  const Profile read = decode_profile(bytes, "p");
  EXPECT_EQ(read.samples.size(), 3);
  EXPECT_THAT(read.warnings.back().message, HasSubstr("damaged"));
}

TEST(ProfileFile, UnknownRecordsAndFieldsAreSkipped) {
  const std::string record_100 = "\xa2\x06\x02hi";
  const std::string point_with_field_9 = "\x32\x05\x0a\x01p\x48\x01";
  const Profile read =
      decode_profile(ProfileEncoder::signature() + gzip(record_100 + point_with_field_9 + "\x78\x01"), "p");
  EXPECT_EQ(read.points.at(0).name, "p");
  EXPECT_TRUE(read.warnings.empty());
}

TEST(ProfileFile, LaterVersionIsRefused) {
  std::string bytes = encode_profile(example_profile());
  bytes[8] = 2;
  EXPECT_THAT([&] { decode_profile(bytes, "p"); }, ThrowsMessage<Error>(HasSubstr("version 2")));
}

TEST(Validity, FindsBadIdsAndNumbers) {
  EXPECT_EQ(find_defect(example_profile()), std::nullopt);
  for (const auto spoil : std::initializer_list<void (*)(Profile&)>{
           [](Profile& p) { p.samples[0].stack = 9; }, [](Profile& p) { p.samples[1].cause->thread = 9; },
           [](Profile& p) { p.samples[0].weight = std::numeric_limits<double>::quiet_NaN(); },
           [](Profile& p) { p.pairs[0].baseline.readings[0].point = 9; },
           [](Profile& p) { p.requests[0].end = Nanoseconds::max(); }}) {
    Profile profile = example_profile();
    spoil(profile);
    EXPECT_THROW(decode_profile(encode_profile(profile), "p"), Error);
  }
}

TEST(Merge, RenumbersAndRunsOneAfterTheOther) {
  Profile other{.origin = Origin::kRun, .labels = {{"version", "1.5"}}, .elapsed = 1s};
  other.threads = {{9, 9, "shop"}};
  other.points = {{"order", PointKind::kLatency}};
  other.samples = {{0, add_stack(other, {"main", "pay"}), Activity::kUser, 1ms, 2e6}};
  other.progress = {{0, 1s, 5}};
  Profile merged = example_profile();
  merge(merged, other);
  EXPECT_EQ(find_defect(merged), std::nullopt);
  EXPECT_EQ(weights_of(merged), (Weights{{"shop;main;tally", 3000}, {"shop;main;pay", 2000}}));
  EXPECT_EQ(merged.progress.back().point, 1);
  EXPECT_EQ(merged.progress.back().time, 3s);
  EXPECT_EQ(merged.elapsed, 3s);
  EXPECT_TRUE(merged.labels.empty());
}

TEST(Merge, RefusesExperimentsOnAnotherBuildButNotRecordings) {
  Profile first = example_profile();
  Profile rebuilt = example_profile();
  rebuilt.modules[0].build_id = "decaf";
  EXPECT_THAT([&] { merge(first, rebuilt); }, ThrowsMessage<Error>(HasSubstr("c0ffee in one and decaf")));
  first.origin = rebuilt.origin = Origin::kRecord;
  merge(first, rebuilt);
  EXPECT_EQ(first.samples.size(), 6);
  rebuilt.origin = Origin::kImport;
  EXPECT_THAT([&] { merge(first, rebuilt); }, ThrowsMessage<Error>(HasSubstr("cannot be added")));
}

TEST(Text, OnlyControlsAndBadBytesAreEscaped) {
  EXPECT_EQ(escape_unsafe("größe<&>"), "größe<&>");
  EXPECT_EQ(escape_unsafe("a\x1b[0m\n\xe9_\xc2\x9b"), R"(a\x1b[0m\x0a\xe9_\xc2\x9b)");
  EXPECT_EQ(escape_unsafe("a\nb\xe2\x82", "\n"), "a\nb\\xe2\\x82");
}

}  // namespace
}  // namespace causal
