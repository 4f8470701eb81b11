#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

#include "libcausal/base/error.h"
#include "libcausal/profile/digest.h"
#include "libcausal/profile/profile_reader.h"
#include "libcausal/profile/rotating_writer.h"
#include "tests/profile/example_profile.h"

namespace causal {
namespace {

namespace fs = std::filesystem;

class Writer : public testing::Test {
 protected:
  void SetUp() override { fs::create_directory(folder); }
  void TearDown() override { fs::remove_all(folder); }

  [[nodiscard]] std::vector<fs::path> files() const {
    std::vector<fs::path> paths(fs::directory_iterator(folder), {});
    std::ranges::sort(paths);
    return paths;
  }

  static std::string first_word(const fs::path& file) {
    std::string word;
    std::ifstream(file) >> word;
    return word;
  }

  const fs::path folder = fs::temp_directory_path() / ("writer-test-" + std::to_string(getpid()));
  const fs::path path = folder / "profile.causal";
  Profile profile = example_profile();
};

TEST_F(Writer, FlushesAddUpAndCanBeReadMeanwhile) {
  ProfileWriter writer(path);
  writer.flush(profile);
  EXPECT_TRUE(profile.samples.empty() && profile.pairs.empty() && profile.usage.empty());
  EXPECT_EQ(read_profile(path).samples.size(), 3);
  profile.threads[0].name = "renamed";
  profile.samples.push_back({0, add_stack(profile, {"main", "late"}), Activity::kUser, 3s, 1e6});
  profile.elapsed = 3s;
  writer.finish(profile);
  const Profile read = read_profile(path);
  EXPECT_EQ(weights_of(read), (Weights{{"renamed;main;tally", 3000}, {"renamed;main;late", 1000}}));
  EXPECT_EQ(read.elapsed, 3s);
  EXPECT_EQ(read.warnings, profile.warnings);
}

TEST_F(Writer, KeepsEveryEarlierFile) {
  for (const char* text : {"first", "second"}) {
    std::ofstream(path) << text;
    EXPECT_THAT(ProfileWriter(path).notices().at(0), testing::HasSubstr("profile.causal.old"));
  }
  EXPECT_EQ(first_word(folder / "profile.causal.old"), "first");
  EXPECT_EQ(first_word(folder / "profile.causal.old.2"), "second");
}

TEST_F(Writer, DiscardLeavesTheDiskAsItWas) {
  ProfileWriter(path).discard();
  EXPECT_TRUE(files().empty());
  std::ofstream(path) << "earlier";
  ProfileWriter(path).discard();
  EXPECT_EQ(files(), std::vector{path});
  EXPECT_EQ(first_word(path), "earlier");
}

TEST_F(Writer, TwoRunsAtOnceGetAFileEach) {
  const ProfileWriter first(path);
  const ProfileWriter second(path);
  EXPECT_EQ(first.path(), path);
  EXPECT_EQ(second.path(), folder / "profile.2.causal");
  EXPECT_EQ(second.notices().size(), 1);
}

TEST_F(Writer, RefusesWhatCannotBeWrittenAndAcceptsTheNullDevice) {
  EXPECT_THROW(ProfileWriter(folder / "missing" / "p"), Error);
  EXPECT_THROW(ProfileWriter{folder}, Error);
  ProfileWriter null("/dev/null");
  null.finish(profile);
  EXPECT_EQ(null.failure(), std::nullopt);
}

TEST_F(Writer, SizeLimitIsAWarningAndWhatFitsIsReadable) {
  const auto write_past_limit = [&] {
    const rlimit limit{1000, 1000};
    setrlimit(RLIMIT_FSIZE, &limit);
    ProfileWriter writer(path);
    for (int flush = 0; flush < 20; ++flush) writer.flush(profile = example_profile());
    _exit(writer.failure() && profile.samples.empty() ? 0 : 1);
  };
  EXPECT_EXIT(write_past_limit(), testing::ExitedWithCode(0), "");
  EXPECT_GE(read_profile(path).samples.size(), 3);
}

TEST_F(Writer, RotationKeepsTheNewestFilesEachWholeAndSmall) {
  std::ofstream(folder / "mine.causal") << "mine";
  RotatingWriter writer(folder, 2s, 3);
  clear_events(profile);
  for (int second = 1; second <= 10; ++second) {
    profile.elapsed = second * 1s;
    profile.samples.push_back(
        {0, add_stack(profile, {"step" + std::to_string(second)}), Activity::kUser, profile.elapsed, 1e6});
    writer.flush(profile);
    ASSERT_LE(files().size(), 3 + 1);
  }
  writer.finish(profile);
  ASSERT_EQ(files().size(), 3 + 1);
  EXPECT_EQ(first_word(files().back()), "mine");
  const Profile oldest = read_profile(files().front());
  EXPECT_EQ(weights_of(oldest), (Weights{{"shop;step5", 1000}, {"shop;step6", 1000}}));
  EXPECT_EQ(oldest.stacks.frames().size(), 2);
  EXPECT_EQ(oldest.started, profile.started + 4s);
  EXPECT_EQ(oldest.samples[0].time, 1s);
  EXPECT_EQ(oldest.labels, profile.labels);
  EXPECT_EQ(oldest.warnings, profile.warnings);
}

TEST_F(Writer, RotationBoundsTheFolderAcrossRestarts) {
  for (int restart = 0; restart < 3; ++restart) {
    profile.started += 1h;
    RotatingWriter(folder, 60s, 2).finish(profile);
  }
  RotatingWriter(folder, 60s, 1).discard();
  ASSERT_EQ(files().size(), 2);
  EXPECT_EQ(read_profile(files().back()).started, profile.started);
}

TEST_F(Writer, RotationGoesOnAtOnceInAFolderThatWasRemoved) {
  fs::permissions(folder, fs::perms::owner_all);
  RotatingWriter writer(folder, 60s, 3);
  writer.flush(profile);
  fs::remove_all(folder);
  profile.elapsed = 3s;
  profile.samples.push_back({0, add_stack(profile, {"later"}), Activity::kUser, 3s, 1e6});
  writer.flush(profile);
  const Profile read = read_profile(files().at(0));
  EXPECT_EQ(weights_of(read), (Weights{{"shop;later", 1000}}));
  EXPECT_EQ(read.started, profile.started + 2s);
  EXPECT_EQ(read.elapsed, 1s);
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
  EXPECT_EQ(writer.failure(), std::nullopt);
}

TEST_F(Writer, RotationTellsInTheNextFileOfTimeThatCouldNotBeStored) {
  RotatingWriter writer(folder, 60s, 3);
  fs::remove(folder);
  std::ofstream(folder) << "in the way";
  writer.flush(profile);
  fs::remove(folder);
  profile.elapsed = 3s;
  writer.finish(profile);
  EXPECT_THAT(read_profile(files().at(0)).warnings.at(0).message, testing::ContainsRegex("^2.* s of the recording"));
}

TEST_F(Writer, AFileThatWasRemovedIsWholeAtTheEnd) {
  ProfileWriter writer(path);
  writer.flush(profile);
  fs::remove_all(folder);
  writer.finish(profile);
  EXPECT_EQ(weights_of(read_profile(path)), weights_of(example_profile()));
  EXPECT_EQ(read_profile(path).warnings, profile.warnings);
}

TEST(Digest, KeepsTheSumsOfWhatAWriterTakesAway) {
  const Profile profile = example_profile();
  Digest digest;
  for (int flush = 0; flush < 3; ++flush) digest.add(profile);
  const Profile sums = digest.with_tables_of(profile);
  ASSERT_EQ(sums.samples.size(), profile.samples.size());
  Weights expected = weights_of(profile, View::kWall);
  for (auto& [stack, weight] : expected) weight *= 3;
  EXPECT_EQ(weights_of(sums, View::kWall), expected);
  EXPECT_EQ(sums.usage.at(0).user, 3 * profile.usage.at(0).user);
  EXPECT_EQ(sums.progress.at(0).visits, 3 * (profile.progress.at(0).visits + profile.progress.at(1).visits));
  EXPECT_EQ(sums.pairs.size(), 3 * profile.pairs.size());
}

}  // namespace
}  // namespace causal
