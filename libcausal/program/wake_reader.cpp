#include "libcausal/program/wake_reader.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "libcausal/protocol/wake_board.h"

namespace causal::program {
namespace {

static_assert(static_cast<int>(protocol::Release::kExit) == static_cast<int>(Release::kExit));

/// The program can write anything here, so its times are only taken to lie within the run so far.
struct WakeClock {
  Nanoseconds origin;
  Nanoseconds latest;

  Nanoseconds operator()(protocol::Nanos reading) const {
    return std::clamp(Nanoseconds(reading), origin, latest) - origin;
  }
};

std::optional<Shortcut> shortcut_of(const protocol::Trail& trail, WakeClock time_of) {
  using Doing = protocol::Trail::Doing;
  if (trail.tid <= 0 || trail.kind > protocol::WaitKind::kOther) return std::nullopt;
  return Shortcut{.tid = trail.tid,
                  .from = time_of(trail.from),
                  .to = time_of(trail.to),
                  .witness_tid = trail.witness,
                  .witnessed_at = time_of(trail.witnessed_at),
                  .activity = trail.doing == Doing::kRunning  ? Activity::kUser
                              : trail.doing == Doing::kQueued ? Activity::kRunQueue
                                                              : activity_of(trail.kind),
                  .is_waker_unknown = trail.doing == Doing::kWaitingForUnknown};
}

protocol::WakeNews take_news(process::Record& record) {
  protocol::WakeNews news{};
  record.header.words -= sizeof news / sizeof(std::uint64_t);
  std::memcpy(&news, &record.payload[record.header.words], sizeof news);
  record.payload = record.payload.first(record.header.words);
  return news;
}

}  // namespace

Activity activity_of(protocol::WaitKind kind) {
  // In the order of `protocol::WaitKind`.
  constexpr Activity kWaits[] = {Activity::kOtherWait, Activity::kLock,    Activity::kCondition,
                                 Activity::kDisk,      Activity::kNetwork, Activity::kPipe,
                                 Activity::kSleep,     Activity::kChild,   Activity::kInterpreterLock,
                                 Activity::kOtherWait};
  return kWaits[static_cast<std::size_t>(kind)];
}

void WakeReader::note_end(const LiveThread& thread) {
  if (ended_.size() == protocol::Shared::kMaxThreads) ended_earlier_ = std::exchange(ended_, {});
  ended_[thread.tid] = thread.id;
}

std::optional<ThreadId> WakeReader::entry_of(int tid, ThreadRoster& threads) const {
  if (const LiveThread* const live = threads.find(tid)) return live->id;
  for (const auto* const ended : {&ended_, &ended_earlier_}) {
    if (const auto found = ended->find(tid); found != ended->end()) return found->second;
  }
  return std::nullopt;
}

std::optional<Wake> WakeReader::read(process::Record& record, const LiveThread& thread, ThreadRoster& threads,
                                     const Run& run) {
  const protocol::WakeNews news = take_news(record);
  if (news.release > protocol::Release::kExit) return std::nullopt;
  const WakeClock time_of{run.origin, Nanoseconds(record.header.time)};
  const auto kind = static_cast<protocol::WaitKind>(record.header.detail);
  Wake wake{.thread = thread.id,
            .activity = kind == protocol::WaitKind::kNone ? Activity::kRunQueue : activity_of(kind),
            .began = time_of(news.began),
            .released = time_of(std::max(news.began, news.released)),
            .ended = time_of(record.header.time),
            .release = static_cast<Release>(news.release),
            .waker = thread.id,
            .tid = thread.tid,
            .waker_tid = news.waker,
            .shortcut = shortcut_of(news.trail, time_of)};
  if (!has_waker(wake.release)) return wake;
  const bool is_birth = wake.release == Release::kCreator;
  // Copying a process and loading a program are work, so a new process counts as running from its creator's call on.
  if (is_birth && thread.tid == thread.pid) wake.ended = wake.released;
  if (is_birth && news.waker == 0) return thread.pid == run.first_pid ? std::optional(wake) : std::nullopt;
  if (const std::optional<ThreadId> waker = entry_of(news.waker, threads)) {
    wake.waker = *waker;
    return wake;
  }
  if (is_birth) return std::nullopt;
  // A child without the runtime. The sampler may have seen it from outside, so its id stays.
  wake.release = Release::kUnknown;
  wake.released = wake.ended;
  wake.shortcut.reset();
  return wake;
}

}  // namespace causal::program
