#include "libcausal/runtime/stretching/outside_clients.h"

#include <utility>

#include "libcausal/runtime/stretching/descriptors.h"
#include "libcausal/runtime/thread.h"

namespace causal::runtime {
namespace {

using Connection = speedup::DueRequests::Connection;

constexpr int kMostDescriptors = 1 << 16;

/// When data last moved on each connection that we accepted; 0 for other descriptors. One thread may reply to what
/// another has read.
std::atomic<Nanos> last_exchanges[kMostDescriptors];

Nanos last_exchange(int descriptor) {
  return descriptor >= 0 && descriptor < kMostDescriptors ? last_exchanges[descriptor].load(kRelaxed) : 0;
}

/// Notes the requests that have come, or the first that comes within `patience`.
void look(Thread& thread, Nanos patience) {
  auto& [requests, awaited, woken_at, has_waited] = thread.stretching.clients;
  const protocol::Experiment& experiment = thread.stretching.clock.experiment();
  std::size_t count = 0;
  for (const Connection& connection : requests.connections()) {
    const bool is_awaited = connection.due == 0 && last_exchange(connection.id) != 0;
    awaited[count++] = {.fd = is_awaited ? connection.id : -1, .events = POLLIN};
  }
  timespec timeout = to_timespec(patience);
  const bool has_news = kernel(SYS_ppoll, awaited, count, &timeout) > 0;
  const Nanos time = now();
  if (patience > 0) requests.note_look(time, experiment);
  while (has_news && count-- > 0) {
    Connection& connection = requests.connections()[count];
    if (awaited[count].revents == POLLIN)
      requests.note_request(connection, last_exchange(connection.id), time, experiment);
    if ((awaited[count].revents & ~POLLIN) != 0) connection.due = kNever;
  }
  requests.note_look(time, experiment);
}

void hold_request(Thread& thread, int descriptor) {
  OutsideClients& clients = thread.stretching.clients;
  auto& clock = thread.stretching.clock;
  Connection& read = clients.requests.find(descriptor);
  if (read.due == kNever) read.due = 0;
  clients.requests.note_request(read, last_exchange(descriptor), clock.now(), clock.experiment());
  look(thread, 0);
  const std::uint32_t epoch = clock.experiment().epoch;
  const auto due = [&] { return clock.experiment().epoch == epoch ? clients.requests.first_due(read).due : 0; };
  for (Nanos time = 0; (time = clock.hold_until(due())) > 0;) {
    note_wait_for_client(thread);
    look(thread, time);
  }
  clients.requests.release(read);
}

}  // namespace

void set_accepted(int descriptor, bool is_accepted) {
  if (descriptor >= 0 && descriptor < kMostDescriptors && (is_accepted || last_exchange(descriptor) != 0))
    last_exchanges[descriptor].store(is_accepted ? now() : 0, kRelaxed);
}

bool is_outside_client(int descriptor) {
  return last_exchange(descriptor) != 0 && far_end_of(descriptor).wait.is_outside;
}

void note_wait_for_client(Thread& thread) {
  if (!std::exchange(thread.stretching.clients.has_waited, true))
    protocol::add(thread.slot->totals.outside_waits, thread.stretching.clock.call_weight());
}

void follow_clients(Thread& thread, bool has_moved_data) {
  OutsideClients& clients = thread.stretching.clients;
  auto& clock = thread.stretching.clock;
  const Call& call = thread.stretching.call;
  const bool is_exchange = has_moved_data && is_outside_client(call.descriptor);
  if ((!is_exchange && clients.requests.connections().empty()) || !clock.is_in_call()) return;
  clock.book_call();
  const bool is_request = is_exchange && call.receives;
  if (is_exchange && !is_request) last_exchanges[call.descriptor].store(clock.call_began(), kRelaxed);
  if (clock.experiment().pace.dilates()) {
    clients.requests.note_look(clients.woken_at, clock.experiment());
    is_request ? hold_request(thread, call.descriptor) : look(thread, 0);
  }
  if (!is_request) return;
  last_exchanges[call.descriptor].store(clock.now(), kRelaxed);
  clients.has_waited = false;
  // Its connection may be older than the profiler.
  if (auto& known = process.shared->peers.has_outside_clients; known.load(kRelaxed) == 0) known.store(1, kRelaxed);
}

}  // namespace causal::runtime
