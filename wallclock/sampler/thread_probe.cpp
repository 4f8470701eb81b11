#include "wallclock/sampler/thread_probe.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "libcausal/base/clock.h"
#include "libcausal/process/task_list.h"
#include "libcausal/process/task_text.h"

namespace causal::wallclock {
namespace {

/// Of what is known about the contents of a descriptor.
constexpr Nanoseconds kShelfLife = std::chrono::seconds(1);

}  // namespace

ThreadProbe::ThreadProbe(int pid, int tid, std::function<bool(int)> is_thread)
    : pid_(pid),
      tid_(tid),
      folder_(process::task_folder(pid, tid)),
      call_file_(folder_ + "syscall"),
      is_thread_(std::move(is_thread)) {}

ThreadProbe::State ThreadProbe::look() {
  char buffer[1024];
  const std::string_view text = call_file_.read(buffer);
  if (text.starts_with("running")) return State::kRunning;
  if (const std::optional<offcpu::BlockedCall> call = parse_blocked_call(text)) {
    call_ = *call;
    return State::kBlocked;
  }
  const std::optional<process::TaskStat> stat = process::parse_stat(process::ProcFile(folder_ + "stat").read(buffer));
  if (!stat || stat->has_ended()) return State::kEnded;
  if (stat->is_ring_worker() && stat->state != 'R') return stat->state == 'D' ? State::kBusyWorker : State::kIdleWorker;
  return stat->state == 'R' || !text.empty() ? State::kRunning : State::kHidden;
}

offcpu::DescriptorKind ThreadProbe::descriptor_kind(int descriptor) {
  constexpr std::pair<std::string_view, offcpu::DescriptorKind> kPrefixes[] = {
      {"pipe:", offcpu::DescriptorKind::kPipe},
      {"socket:", offcpu::DescriptorKind::kSocket},
      {"anon_inode:[eventfd]", offcpu::DescriptorKind::kPipe},
      {"anon_inode:[timerfd]", offcpu::DescriptorKind::kTimer},
      {"anon_inode:[signalfd]", offcpu::DescriptorKind::kSignals},
      {"anon_inode:", offcpu::DescriptorKind::kEvents}};
  const std::string link = folder_ + "fd/" + std::to_string(descriptor);
  std::error_code error;
  const std::string target = std::filesystem::read_symlink(link, error);
  for (const auto& [prefix, kind] : kPrefixes) {
    if (target.starts_with(prefix)) return kind;
  }
  // The thread may be waiting for a file server, which we must not wait for too.
  struct statx status {};
  if (statx(AT_FDCWD, link.c_str(), AT_STATX_DONT_SYNC, STATX_TYPE, &status) != 0)
    return offcpu::DescriptorKind::kOther;
  if (S_ISFIFO(status.stx_mode)) return offcpu::DescriptorKind::kPipe;
  return S_ISCHR(status.stx_mode) ? offcpu::DescriptorKind::kOther : offcpu::DescriptorKind::kFile;
}

std::vector<offcpu::WatchedDescriptor> ThreadProbe::read_event_set(int epoll) {
  const std::string info = process::read_whole(folder_ + "fdinfo/" + std::to_string(epoll));
  std::vector<offcpu::WatchedDescriptor> set;
  for (std::string_view rest = info; !rest.empty() && set.size() < offcpu::kDescriptorsToRead;) {
    std::string_view line = take_field(rest, '\n');
    if (process::take_token(line) != "tfd:") continue;
    const int number = process::leading_number<int>(process::take_token(line));
    set.push_back({number, descriptor_kind(number)});
  }
  return set;
}

std::vector<offcpu::WatchedDescriptor> ThreadProbe::watched_by(int epoll) {
  constexpr std::size_t kSetsToRemember = 32;
  if (event_sets_.size() > kSetsToRemember) event_sets_.clear();
  auto& [set, until] = event_sets_[{epoll, call_.sp}];
  // The kernel keeps the program out of a set while it lists it, so one that is large is read only once.
  if (const Nanoseconds now = monotonic_now(); now >= until && set.size() < offcpu::kDescriptorsToRead) {
    set = read_event_set(epoll);
    until = now + kShelfLife;
  }
  return set;
}

int ThreadProbe::socket_in_own_event_sets() {
  // A program makes its sets before it opens files by the thousand.
  constexpr int kDescriptorsToSearch = 64;
  const Nanoseconds now = monotonic_now();
  if (now < next_search_ || process::count_tasks(pid_) != 1) return -1;
  next_search_ = now + kShelfLife;
  for (int number = 0; number < kDescriptorsToSearch; ++number) {
    if (descriptor_kind(number) != offcpu::DescriptorKind::kEvents) continue;
    for (const offcpu::WatchedDescriptor& member : read_event_set(number)) {
      if (member.kind == offcpu::DescriptorKind::kSocket) return member.number;
    }
  }
  return -1;
}

bool ThreadProbe::ring_polls(int ring) {
  auto& [polls, until] = polling_rings_[ring];
  if (const Nanoseconds now = monotonic_now(); now >= until) {
    polls =
        process::read_whole(folder_ + "fdinfo/" + std::to_string(ring)).find("PollList:\n  op=") != std::string::npos;
    // A ring that has yet to be given its first request may get it at once.
    until = now + (polls ? kShelfLife : kShelfLife / 16);
  }
  return polls;
}

bool ThreadProbe::read(std::uint64_t address, std::span<std::byte> bytes) {
  return process::read_memory(tid_, address, bytes) == bytes.size();
}

/// A thread that has just been started may not be watched yet.
bool ThreadProbe::is_thread(int tid) {
  return is_thread_(tid) || access((folder_ + "../" + std::to_string(tid)).c_str(), F_OK) == 0;
}

int ThreadProbe::only_child() {
  const std::vector<int> children = children_of(folder_);
  return children.size() == 1 ? children.front() : 0;
}

std::vector<int> children_of(const std::string& task_folder) {
  const std::string text = process::read_whole(task_folder + "children");
  std::vector<int> children;
  for (std::string_view rest = text; !rest.empty();) {
    if (const int child = process::leading_number<int>(process::take_token(rest)); child > 0) children.push_back(child);
  }
  return children;
}

std::optional<offcpu::BlockedCall> parse_blocked_call(std::string_view text) {
  bool whole = true;
  const auto take_hex = [&]() -> std::uint64_t {
    const std::string_view word = process::take_token(text);
    whole = whole && word.starts_with("0x");
    return whole ? process::leading_number(word.substr(2), 16) : 0;
  };
  offcpu::BlockedCall call{.number = process::leading_number<long>(process::take_token(text))};
  if (call.number >= 0) {
    for (std::uint64_t& argument : call.arguments) argument = take_hex();
  }
  call.sp = take_hex();
  call.pc = take_hex();
  // A thread that is ending has no stack any more.
  return whole && call.sp != 0 ? std::optional(call) : std::nullopt;
}

}  // namespace causal::wallclock
