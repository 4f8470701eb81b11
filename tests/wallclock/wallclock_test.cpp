#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <fstream>

#include "libcausal/process/mappings.h"
#include "libcausal/process/proc_file.h"
#include "libcausal/process/stolen_time.h"
#include "libcausal/process/task_text.h"
#include "wallclock/sampler/attach_permission.h"
#include "wallclock/sampler/round_pacer.h"
#include "wallclock/sampler/thread_probe.h"
#include "wallclock/stacks/call_remainder.h"
#include "wallclock/usage/hardware_counter.h"
#include "wallclock/usage/throttle_meter.h"

namespace causal::wallclock {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(TaskText, ANameMayLookLikeFields) {
  const process::TaskStat stat =
      process::parse_stat("7 (a) R 1 (b) S 1 7 7 0 -1 4194304 130 0 2 0 11 12 0 0 20\n").value_or(process::TaskStat{});
  EXPECT_EQ(stat.name, "a) R 1 (b");
  EXPECT_EQ(stat.state, 'S');
  EXPECT_THAT((std::vector{stat.minor_faults, stat.major_faults, stat.user_ticks, stat.kernel_ticks}),
              ElementsAre(130, 2, 11, 12));
  EXPECT_FALSE(process::parse_stat("7 (a) S 1 7"));
}

TEST(TaskText, ACallAFaultAndNeither) {
  const offcpu::BlockedCall call =
      parse_blocked_call("202 0x10 0x80 0x2 0x0 0x0 0x0 0x7ff0 0x4010\n").value_or(offcpu::BlockedCall{});
  EXPECT_EQ(call.number, 202);
  EXPECT_THAT((std::vector{call.arguments[2], call.sp, call.pc}), ElementsAre(2, 0x7ff0, 0x4010));
  EXPECT_EQ(parse_blocked_call("-1 0x7ff0 0x4010\n").value_or(offcpu::BlockedCall{}).pc, 0x4010);
  EXPECT_FALSE(parse_blocked_call("running\n"));
  EXPECT_FALSE(parse_blocked_call("-1 0x0 0x0\n"));
}

TEST(TaskText, AKeyIsAWholeWord) {
  EXPECT_EQ(process::keyed_number("nonvoluntary_ctxt_switches:\t5\nvoluntary_ctxt_switches:\t9\n",
                                  "voluntary_ctxt_switches:"),
            9);
  EXPECT_EQ(process::keyed_number("throttled_time_x 5\n", "throttled_time"), 0);
}

TEST(Mappings, CodeFindsTheHeaderOfItsFile) {
  const std::vector<process::CodeMapping> mappings = process::parse_code_mappings(
      "1000-2000 r--p 00000000 fe:00 42    /opt/my app (deleted)\n"
      "2000-3000 r-xp 00000000 fe:00 42    /opt/my app (deleted)\n"
      "5000-6000 rwxp 00000000 00:00 0 \n"
      "7000-8000 r-xp 00000000 00:00 0     [vdso]\n");
  ASSERT_EQ(mappings.size(), 3);
  EXPECT_EQ(mappings[0].header, 0x1000);
  EXPECT_EQ(mappings[0].path, "/opt/my app");
  EXPECT_TRUE(mappings[0].deleted);
  EXPECT_EQ(mappings[1].header, 0);
  EXPECT_EQ(mappings[2].header, 0x7000);
}

TEST(Quota, MayBeSetOnAnyGroupAbove) {
  EXPECT_THAT(quota_files("0::/pod/app\n"),
              ElementsAre("/sys/fs/cgroup/pod/app/cpu.stat", "/sys/fs/cgroup/pod/cpu.stat", "/sys/fs/cgroup/cpu.stat"));
  EXPECT_THAT(quota_files("3:cpuset:/\n2:cpu,cpuacct:/\n"), ElementsAre("/sys/fs/cgroup/cpu,cpuacct/cpu.stat"));
}

/// A folder that stands in for one of /sys.
class FakeSys : public testing::Test {
 protected:
  ~FakeSys() override { std::filesystem::remove_all(root_); }

  static void write(const std::filesystem::path& file, const std::string& text) {
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file) << text;
  }

  const std::filesystem::path root_ = testing::TempDir() + "sys" + std::to_string(getpid());
};

TEST_F(FakeSys, AQuotaMayBeginAfterTheStart) {
  const std::vector<std::string> files = quota_files(process::read_whole("/proc/self/cgroup"), root_);
  if (files.empty()) GTEST_SKIP() << "in no cgroup";
  write(files.back(), "nr_periods 0\nthrottled_usec 0\n");
  ThrottleMeter meter(getpid(), {}, root_);
  write(files.back(), "nr_periods 10\nthrottled_usec 400000\n");
  Usage usage{.user = 500ms, .runqueue = 500ms};
  meter.apportion({&usage, 1}, 1s);
  EXPECT_NEAR(to_seconds(usage.throttled), 0.4, 1e-6);
}

TEST_F(FakeSys, EachKindOfCoreHasItsOwnCounter) {
  write(root_ / "software/type", "1\n");
  write(root_ / "cpu_core/type", "4\n");
  write(root_ / "cpu_core/cpus", "0-7\n");
  EXPECT_THAT(configs_by_kind_of_core(1, root_), ElementsAre(1));
  write(root_ / "cpu_atom/type", "10\n");
  write(root_ / "cpu_atom/cpus", "8-15\n");
  EXPECT_THAT(configs_by_kind_of_core(1, root_), testing::UnorderedElementsAre(0x4'0000'0001, 0xa'0000'0001));
}

TEST(Counters, AreScaledOnlyForTimeThatNoKindOfCoreCounted) {
  using Readings = std::vector<process::PerfEvent::Reading>;
  EXPECT_EQ(process::scaled_total(Readings{{300, 100, 25}, {100, 100, 75}}), 400);
  EXPECT_EQ(process::scaled_total(Readings{{300, 100, 25}, {100, 100, 25}}), 800);
}

TEST(CallRemainder, IsNothingForCallsThatAreShortByNature) {
  int ends[2] = {};
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends), 0);
  const Descriptor blocking(ends[0]), nonblocking(ends[1]), file(memfd_create("", 0));
  fcntl(nonblocking.get(), F_SETFL, O_NONBLOCK);
  const auto rest = [](long number, const Descriptor& descriptor, std::uint64_t flags = 0) {
    return remainder_of(gettid(), {number, {static_cast<std::uint64_t>(descriptor.get()), 1000, 100, flags}}, 30);
  };
  EXPECT_EQ(rest(SYS_write, blocking),
            (outside::SystemCall{SYS_write, {static_cast<std::uint64_t>(ends[0]), 1030, 70}}));
  EXPECT_FALSE(rest(SYS_write, nonblocking));
  EXPECT_FALSE(rest(SYS_write, file));
  EXPECT_FALSE(rest(SYS_sendto, blocking, MSG_DONTWAIT));
  EXPECT_FALSE(rest(SYS_read, blocking));
  EXPECT_FALSE(rest(SYS_recvfrom, blocking, MSG_WAITALL));
}

TEST(StolenTime, IsAShareOfTheTimeThatCoresHadWork) {
  const process::CoreTime before =
      process::parse_core_time("cpu  1000 10 200 5000 70 1 2 300 40 0\ncpu0 9 9 9 9 9 9 9 9 9 9\n");
  const process::CoreTime after = process::parse_core_time("cpu  1100 20 230 9000 170 5 8 350 90 0\n");
  EXPECT_DOUBLE_EQ(process::stolen_share(before, after), 0.25);
}

TEST(StolenTime, IsNoneWithoutEnoughToTell) {
  EXPECT_EQ(process::stolen_share({10, 10}, {20, 20}), 0);
  EXPECT_EQ(process::stolen_share({1000, 10}, process::parse_core_time("")), 0);
}

double settled_period(int rate, Nanoseconds cost, bool has_spare_core) {
  RoundPacer pacer(rate, false);
  for (int round = 0; round < 1000; ++round) pacer.next_gap(cost, has_spare_core);
  return to_seconds(pacer.period());
}

TEST(RoundPacer, KeepsTheRateUntilRoundsCostTheProgramTooMuch) {
  EXPECT_NEAR(settled_period(1000, 25us, true), 0.001, 1e-6);
  EXPECT_NEAR(settled_period(1000, 25us, false), 0.00625, 1e-6);
  EXPECT_NEAR(settled_period(100, 200us, true), 0.05, 1e-6);
}

TEST(RoundPacer, OneDearRoundDoesNotStallIt) {
  RoundPacer pacer(1000, false);
  EXPECT_LT(pacer.next_gap(2s, true), 2ms);
}

TEST(Refusal, NamesTheSetting) {
  EXPECT_THAT(explain_refusal({.same_user = false}), HasSubstr("CAP_SYS_PTRACE"));
  EXPECT_THAT(explain_refusal({.ptrace_scope = 1}), HasSubstr("kernel.yama.ptrace_scope is 1"));
  EXPECT_THAT(explain_refusal({.is_dumpable = false}), HasSubstr("PR_SET_DUMPABLE"));
}

}  // namespace
}  // namespace causal::wallclock
