#include "offcpu/descriptor_wait.h"

#include <linux/io_uring.h>
#include <poll.h>
#include <sys/select.h>

#include <algorithm>

namespace causal::offcpu {
namespace {

constexpr Wait kEventLoop{.kind = Activity::kNetwork, .listening = true};

/// A set's wait is of the kind that comes first here.
const WatchedDescriptor* most_telling(const std::vector<WatchedDescriptor>& set) {
  for (const DescriptorKind kind : {DescriptorKind::kSocket, DescriptorKind::kSignals}) {
    if (const auto found = std::ranges::find(set, kind, &WatchedDescriptor::kind); found != set.end()) return &*found;
  }
  return set.empty() ? nullptr : &set.front();
}

bool may_bring_work(const std::vector<WatchedDescriptor>& set) {
  return set.size() >= kDescriptorsToRead || std::ranges::any_of(set, [](const WatchedDescriptor& one) {
           return one.kind == DescriptorKind::kSocket || one.kind == DescriptorKind::kEvents ||
                  one.kind == DescriptorKind::kOther;
         });
}

/// A poll of one descriptor is how a read is given a time limit, and is no `event_loop`.
Wait wait_on_any(const std::vector<WatchedDescriptor>& set, bool is_event_loop, StackId stack, WaitProbe& probe,
                 ListeningPost& post) {
  const WatchedDescriptor* const chief = most_telling(set);
  Wait wait = chief == nullptr ? Wait{.kind = Activity::kSleep} : wait_on(chief->kind);
  if (!is_event_loop) return wait;
  if (chief != nullptr && chief->kind == DescriptorKind::kSocket) post = {chief->number, stack};
  wait.in_request = !may_bring_work(set) && post.socket >= 0 && post.stack != stack &&
                    probe.descriptor_kind(post.socket) == DescriptorKind::kSocket;
  wait.listening = !wait.in_request;
  return wait;
}

}  // namespace

Wait wait_on(DescriptorKind kind) {
  switch (kind) {
    case DescriptorKind::kFile:
      return {.kind = Activity::kDisk};
    case DescriptorKind::kSocket:
      return {.kind = Activity::kNetwork};
    case DescriptorKind::kPipe:
      return {.kind = Activity::kPipe};
    case DescriptorKind::kTimer:
      return {.kind = Activity::kSleep};
    case DescriptorKind::kSignals:
      return {.kind = Activity::kCondition, .listening = true};
    default:
      return {.listening = kind == DescriptorKind::kEvents};
  }
}

Wait wait_in_poll(const BlockedCall& call, StackId stack, WaitProbe& probe, ListeningPost& post) {
  std::vector<pollfd> entries(std::min<std::uint64_t>(call.arguments[1], kDescriptorsToRead));
  if (!probe.read(call.arguments[0], std::as_writable_bytes(std::span(entries)))) entries.clear();
  std::vector<WatchedDescriptor> set;
  for (const pollfd& entry : entries) {
    if (entry.fd >= 0) set.push_back({entry.fd, probe.descriptor_kind(entry.fd)});
  }
  const bool has_more = call.arguments[1] > kDescriptorsToRead;
  if (has_more) set.push_back({-1, DescriptorKind::kOther});
  return wait_on_any(set, set.size() > 1, stack, probe, post);
}

Wait wait_in_select(const BlockedCall& call, StackId stack, WaitProbe& probe, ListeningPost& post) {
  std::vector<WatchedDescriptor> set;
  std::vector<std::uint8_t> bits((std::clamp(static_cast<int>(call.arguments[0]), 0, FD_SETSIZE) + 7) / 8);
  for (const std::uint64_t address : {call.arguments[1], call.arguments[2]}) {
    if (address == 0 || !probe.read(address, std::as_writable_bytes(std::span(bits)))) continue;
    for (int bit = 0; bit < std::ssize(bits) * 8 && set.size() < kDescriptorsToRead; ++bit) {
      if (((bits[bit / 8] >> (bit % 8)) & 1) != 0) set.push_back({bit, probe.descriptor_kind(bit)});
    }
  }
  return wait_on_any(set, set.size() > 1, stack, probe, post);
}

Wait wait_in_epoll(const BlockedCall& call, StackId stack, WaitProbe& probe, ListeningPost& post) {
  const std::vector<WatchedDescriptor> set = probe.watched_by(static_cast<int>(call.arguments[0]));
  // A thread that was stuck before we came has never been seen at its post.
  if (post.socket < 0 && !may_bring_work(set)) post.socket = probe.socket_in_own_event_sets();
  Wait wait = wait_on_any(set, true, stack, probe, post);
  if (may_bring_work(set) || set.empty()) wait.kind = Activity::kNetwork;
  return wait;
}

Wait wait_in_ring(const BlockedCall& call, WaitProbe& probe) {
  constexpr std::uint64_t kRegisteredRing = 1 << 4;  // IORING_ENTER_REGISTERED_RING: the number is no descriptor.
  const std::uint64_t flags = call.arguments[3];
  if ((flags & IORING_ENTER_GETEVENTS) == 0) return {};
  const bool is_event_loop = (flags & kRegisteredRing) != 0 || probe.ring_polls(static_cast<int>(call.arguments[0]));
  return is_event_loop ? kEventLoop : Wait{};
}

}  // namespace causal::offcpu
