#include "formats/pprof.h"

#include <protozero/pbf_writer.hpp>
#include <sstream>

#include "formats/pprof_fields.h"
#include "formats/pyroscope.h"
#include "libcausal/profile/compression.h"
#include "tests/formats/read_text.h"

namespace causal::formats {
namespace {

using Counts = std::vector<std::uint32_t>;
using Values = std::vector<std::vector<std::int64_t>>;
namespace field = pprof::profile;

/// A file as another tool might write it. Types are spelled `cpu/nanoseconds`.
class ForeignPprof {
 public:
  explicit ForeignPprof(const std::vector<std::string>& types, const std::string& period_type = "/",
                        std::int64_t period = 0) {
    text("");
    for (const std::string& type : types) add_type(field::kSampleType, type);
    add_type(field::kPeriodType, period_type);
    number(field::kPeriod, period);
  }

  void number(std::uint32_t tag, std::int64_t value) { root_.add_int64(tag, value); }

  std::int64_t text(const std::string& entry) {
    root_.add_string(field::kString, entry);
    return strings_++;
  }

  /// Innermost first.
  void sample(const std::vector<std::string>& names, const std::vector<std::int64_t>& values) {
    std::vector<std::int64_t> ids;
    for (const std::string& name : names) {
      const std::int64_t id = ids.emplace_back(text(name));
      root_.add_message(field::kFunction, two_numbers(id, id));
      protozero::pbf_writer location(root_, field::kLocation);
      location.add_int64(pprof::location::kId, id);
      location.add_message(pprof::location::kLine, two_numbers(id, 1));
    }
    protozero::pbf_writer message(root_, field::kSample);
    message.add_packed_int64(pprof::sample::kLocation, ids.begin(), ids.end());
    for (const std::int64_t value : values) message.add_int64(pprof::sample::kValue, value);
  }

  Counts counts(const Values& records, const std::string& event = "") {
    for (const auto& values : records) sample({"f" + std::to_string(strings_)}, values);
    Counts result;
    for (const Sample& one : read_bytes(bytes, {event}).samples) result.push_back(one.count);
    return result;
  }

  std::string bytes;

 private:
  static std::string two_numbers(std::int64_t first, std::int64_t second) {
    std::string message;
    protozero::pbf_writer(message).add_int64(1, first);
    protozero::pbf_writer(message).add_int64(2, second);
    return message;
  }

  void add_type(std::uint32_t tag, const std::string& type) {
    const std::int64_t name = text(type.substr(0, type.find('/')));
    root_.add_message(tag, two_numbers(name, text(type.substr(type.find('/') + 1))));
  }

  protozero::pbf_writer root_{bytes};
  std::int64_t strings_ = 0;
};

TEST(Pprof, ExportComesBackWithThreadsLabelsAndInlining) {
  std::ostringstream bytes;
  write_pprof(example_profile(), View::kWall, bytes);
  const Profile read = read_bytes(bytes.str());
  EXPECT_EQ(weights_of(read), (Weights{{"shop;main;tally", 3e6}, {"caf\\xe9;main;wait", 1e9}}));
  EXPECT_EQ(read.labels, example_profile().labels);
  EXPECT_EQ(read.started, example_profile().started);
  EXPECT_TRUE(read.stacks.frame(read.stacks.stack(read.samples[0].stack).back()).inlined);
  EXPECT_EQ(warnings_of(read), "");
  EXPECT_EQ(weights_of(read_bytes(bytes.str(), {"samples"})).at("shop;main;tally"), 3);
}

TEST(Pprof, CountsComeFromTheirOwnColumnOrThePeriod) {
  EXPECT_EQ(ForeignPprof({"sample/count", "wall/microseconds"}).counts({{3, 3007}}), Counts{3});
  EXPECT_EQ(ForeignPprof({"cpu/microseconds"}, "cpu/milliseconds", 10).counts({{200'000}}), Counts{20});
  EXPECT_EQ(ForeignPprof({"contentions/count", "delay/nanoseconds"}, "contentions/count", 5).counts({{20, 987'654}}),
            Counts{4});
  EXPECT_EQ(ForeignPprof({"a_sample/count", "a_event/count", "b_sample/count", "b_event/count"})
                .counts({{2, 9000, 7, 400}}, "a_event"),
            Counts{2});
}

TEST(Pprof, ScaledObjectsAreNoSamplesNorIsOneLargeBlockMany) {
  for (const char* event : {"alloc_objects", "alloc_space"}) {
    ForeignPprof heap({"alloc_objects/count", "alloc_space/bytes", "inuse_objects/count", "inuse_space/bytes"},
                      "space/bytes", 1000);
    EXPECT_EQ(heap.counts({{300, 3000, 100, 1000}, {2, 80'000, 0, 0}}, event), (Counts{3, 2}));
  }
}

TEST(Pprof, AFalsePeriodIsNotBelieved) {
  Values records;
  for (std::int64_t count = 1; count <= 8; ++count) records.push_back({count * 10'000'000});
  for (const std::int64_t period : {0, 1, 1'000'000'000}) {
    EXPECT_EQ(ForeignPprof({"cpu/nanoseconds"}, "cpu/nanoseconds", period).counts(records),
              (Counts{1, 2, 3, 4, 5, 6, 7, 8}));
  }
}

TEST(Pprof, UnknownCountsAreNotMadeUp) {
  ForeignPprof file({"delay/nanoseconds"}, "block/count", 1);
  EXPECT_EQ(file.counts({{1'234'567}, {89}}), (Counts{0, 0}));
  EXPECT_THAT(warnings_of(read_bytes(file.bytes)), HasSubstr("does not say how many samples"));
  EXPECT_EQ(ForeignPprof({"cycles/count"}).counts({{1'234'567}}), Counts{0});
}

TEST(Pprof, OddTimesAndNewFieldsDoNoHarm) {
  for (const std::int64_t odd : {-5L, 1'700'000'000'000'000'000L, INT64_MAX}) {
    ForeignPprof file({"samples/count"});
    file.number(field::kDuration, odd);
    file.number(field::kTime, odd);
    file.sample({"f"}, {3});
    const Profile profile = read_bytes("\xf8\x01\x01" + file.bytes);
    EXPECT_EQ(weights_of(profile), (Weights{{"f", 3}}));
    EXPECT_EQ(profile.elapsed, 0s);
  }
}

TEST(Pprof, FramesAreDroppedAsTheFileAsks) {
  ForeignPprof file({"samples/count"});
  file.number(field::kDropFrames, file.text(R"(tc_\w+|operator new(\[\])?)"));
  file.number(field::kKeepFrames, file.text("tc_own"));
  file.sample({"grow", "operator new[](unsigned long)", "parse", "tc_start"}, {1});
  file.sample({"tc_own", "main"}, {2});
  EXPECT_EQ(weights_of(read_bytes(file.bytes)), (Weights{{"tc_start;parse", 1}, {"main;tc_own", 2}}));
  file.number(field::kDropFrames, file.text(std::string(100'000, '(')));
  EXPECT_THAT(warnings_of(read_bytes(file.bytes)), HasSubstr("cannot be used"));
}

TEST(Pprof, JoinedFilesAndOlderFormsAreRefusedWithAdvice) {
  ForeignPprof file({"samples/count"});
  file.sample({"f"}, {3});
  EXPECT_THAT(refusal_of(gzip(file.bytes) + gzip(file.bytes)), HasSubstr("one by one"));
  for (const char* text : {"goroutine profile: total 2\n2 @ 0x41 0x42\n", "heap profile: 1: 8 [1: 8] @ heap/2\n"})
    EXPECT_THAT(refusal_of(text), HasSubstr("pprof -proto"));
}

TEST(Pyroscope, DetailGoesOnlyAsFarAsTheLimitsAsk) {
  Profile profile{.origin = Origin::kRecord};
  for (ThreadId id = 0; id < 80; ++id) {
    profile.threads.push_back({1, static_cast<int>(id + 1), id % 2 == 0 ? "even" : "odd"});
    const Stack stack{profile.stacks.intern(Frame{"main", "a.c", static_cast<int>(id / 2 % 2)}),
                      profile.stacks.intern(Frame{id < 60 ? "hot" : "cold" + std::to_string(id / 4)})};
    profile.samples.push_back({id, profile.stacks.intern(stack), Activity::kUser, 0s, 1000});
  }
  const auto fitted = [&](const PprofLimits& limits) { return fit_for_pyroscope(profile, View::kCpu, limits); };
  EXPECT_EQ(weights_of(fitted({24})), weights_of(profile));
  EXPECT_EQ(warnings_of(fitted({24})), "");
  EXPECT_EQ(weights_of(fitted({12})), weights_of(profile));
  EXPECT_THAT(warnings_of(fitted({12})), HasSubstr("line numbers."));
  EXPECT_EQ(weights_of(fitted({6})).at("main;cold15"), 4);
  EXPECT_EQ(weights_of(fitted({5})), (Weights{{"main;hot", 60}, {"main;[other]", 20}}));
  EXPECT_LE(encode_pprof(fitted({.bytes = 600}), View::kCpu).bytes.size(), 600);
  EXPECT_THROW(fitted({.bytes = 10}), Error);
}

}  // namespace
}  // namespace causal::formats
