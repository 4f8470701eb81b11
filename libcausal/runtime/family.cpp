#include "libcausal/runtime/family.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string_view>

namespace causal::runtime {
namespace {

using protocol::FamilyNews;
using protocol::Obstacle;
using Event = FamilyNews::Event;

/// That of the children that have been waited for, as last read. Threads that wait at once count none of it twice.
std::atomic<Nanos> reaped_cpu;
/// With these, the shared memory could be reached.
long user_at_start;
std::uint64_t ipc_namespace_at_start;

bool is_heard() {
  return process.shared != nullptr && !process.settings.is_standby && process.settings.mode != protocol::Mode::kCount &&
         !is_profiler_silent(now());
}

Nanos cpu_of(int who) {
  rusage usage{};
  kernel(SYS_getrusage, who, &usage);
  return protocol::cpu_time_of(usage);
}

Nanos take_reaped_cpu() {
  const Nanos total = cpu_of(RUSAGE_CHILDREN);
  return total - reaped_cpu.exchange(total);
}

void tell(long pid, const FamilyNews& news, Nanos time = now()) {
  send_struct({.kind = protocol::RecordKind::kFamily, .time = time, .value = pid}, news);
}

/// The profiler has another working folder, so a relative path is made whole. A long one keeps its end.
void name_program(FamilyNews& news, const char* program) {
  std::string_view path = program == nullptr ? "" : program;
  constexpr std::size_t kRoom = sizeof news.program - 1;
  if (path.size() > kRoom) path.remove_prefix(path.size() - kRoom);
  const bool is_relative = std::ranges::count(path, '/') > 0 && path.front() != '/';
  const long folder = is_relative ? std::max(kernel(SYS_getcwd, news.program, kRoom - path.size()), 0L) : 0;
  if (folder > 0) news.program[folder - 1] = '/';
  __builtin_memcpy(news.program + folder, path.data(), path.size());
}

bool has_memory_limit() {
  rlimit limit{};
  return kernel(SYS_prlimit64, 0, RLIMIT_AS, nullptr, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

/// 0 where /proc is hidden.
std::uint64_t namespace_at(const char* path) {
  struct stat status {};
  kernel(SYS_newfstatat, AT_FDCWD, path, &status, 0);
  return status.st_ino;
}

bool has_left(const char* path, std::uint64_t known) {
  const std::uint64_t present = namespace_at(path);
  return present != 0 && known != 0 && present != known;
}

Obstacle obstacle_for_self() {
  if (process.outer_parent != 0) return Obstacle::kPidNamespace;
  const long file = kernel(SYS_faccessat, AT_FDCWD, process.preload_path, R_OK);
  if (file != 0) return file == -EACCES ? Obstacle::kOtherUser : Obstacle::kOtherRoot;
  if (has_left("/proc/thread-self/ns/ipc", ipc_namespace_at_start)) return Obstacle::kIpcNamespace;
  return kernel(SYS_geteuid) != user_at_start ? Obstacle::kOtherUser : Obstacle::kNone;
}

void tell_of_launch(long pid, FamilyNews news, const char* program, Nanos time) {
  if (news.obstacle == Obstacle::kNone && has_memory_limit()) news.obstacle = Obstacle::kMemoryLimit;
  name_program(news, program);
  tell(pid, news, time);
}

int parent_id() { return static_cast<int>(kernel(SYS_getppid)); }

}  // namespace

Obstacle obstacle_for_children() {
  if (!is_heard()) return Obstacle::kNone;
  const bool is_elsewhere = has_left("/proc/thread-self/ns/pid_for_children", process.settings.pid_namespace);
  return is_elsewhere ? Obstacle::kPidNamespace : obstacle_for_self();
}

void report_arrival() {
  user_at_start = kernel(SYS_geteuid);
  ipc_namespace_at_start = namespace_at("/proc/thread-self/ns/ipc");
  if (is_heard()) tell(process.pid, {.event = Event::kArrival, .parent = parent_id()});
}

void report_exec(const char* program) {
  if (!is_heard()) return;
  const int parent = parent_id();
  if (process.outer_parent != 0 || parent == 0) {
    const int known_parent = process.outer_parent != 0 ? process.outer_parent : process.pid;
    return tell_of_launch(0, {Event::kLaunch, Obstacle::kPidNamespace, known_parent}, program, now());
  }
  const Nanos cpu = cpu_of(RUSAGE_SELF) + cpu_of(RUSAGE_CHILDREN);
  tell_of_launch(kernel(SYS_getpid), {Event::kLaunch, obstacle_for_self(), parent, cpu}, program, now());
}

void report_failed_exec() {
  if (is_heard() && process.outer_parent == 0 && parent_id() != 0)
    tell(kernel(SYS_getpid), {.event = Event::kFailedLaunch});
}

void report_spawn(int child, const char* program, Nanos asked_at) {
  if (is_heard() && process.outer_parent == 0 && is_own_process())
    tell_of_launch(child, {Event::kLaunch, obstacle_for_children(), process.pid}, program, asked_at);
}

void report_untimed(int tid) {
  if (is_heard())
    send_struct({.kind = protocol::RecordKind::kFamily, .tid = tid, .time = now()},
                FamilyNews{.event = Event::kUntimed});
}

void before_reaping() {
  if (is_heard()) take_reaped_cpu();
}

void report_reaped(int child, Obstacle obstacle) {
  if (!is_heard() || process.outer_parent != 0 || !is_own_process()) return;
  // A child that has only stopped adds nothing.
  if (const Nanos cpu = take_reaped_cpu(); cpu > 0)
    tell(child, {.event = Event::kReaped, .obstacle = obstacle, .cpu = cpu});
}

}  // namespace causal::runtime
