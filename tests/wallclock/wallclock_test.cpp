#include <gmock/gmock.h>

#include "libcausal/process/mappings.h"
#include "libcausal/process/proc_file.h"
#include "libcausal/process/stolen_time.h"
#include "libcausal/process/task_text.h"
#include "wallclock/sampler/attach_permission.h"
#include "wallclock/sampler/round_pacer.h"
#include "wallclock/sampler/thread_probe.h"
#include "wallclock/stacks/processor.h"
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

#ifdef __x86_64__
TEST(CallSite, IsKnownByTheBytesBeforeAReturnAddress) {
  EXPECT_EQ(outside::decode_call_site({0, 0, 0, 0xe8, 0xf0, 0xff, 0xff, 0xff}, 0x1010).target, 0x1000);
  EXPECT_TRUE(outside::decode_call_site({0, 0, 0, 0, 0, 0, 0xff, 0xd0}, 0).is_call);        // call *%rax
  EXPECT_TRUE(outside::decode_call_site({0, 0, 0, 0, 0xff, 0x54, 0x24, 0x08}, 0).is_call);  // call *8(%rsp)
  EXPECT_FALSE(outside::decode_call_site({0, 0, 0, 0, 0, 0, 0xff, 0xe0}, 0).is_call);       // jmp *%rax
}
#endif

}  // namespace
}  // namespace causal::wallclock
