// The functions behind causal.h, and behind Coz's own header and crate.
#include "libcausal/runtime/wrappers/progress.h"

#include "libcausal/include/causal.h"
#include "libcausal/runtime/wakes/reports.h"
#include "libcausal/runtime/wrappers/wrapped_call.h"

namespace causal::runtime {
namespace {

using protocol::PointBoard;

constexpr int kKinds = CAUSAL_KIND_END_ID + 1;
causal_point handles[PointBoard::kMaxPoints][kKinds];

std::uint32_t index_of(const causal_point* handle) { return (handle - &handles[0][0]) / kKinds; }
protocol::PointCounters& counters_of(const causal_point* handle) {
  return process.shared->points.counters[index_of(handle)];
}

struct Stamp {
  Nanos real;
  Nanos virtual_time;
};

/// A thread that has just paused is on virtual time, which makes its stamps comparable with any other's.
[[gnu::always_inline]] inline Stamp stamp() {
  pass_cheap_site();
  const Nanos time = now();
  return {time, time - process.shared->board.lag_at(time)};
}

void count_visit(protocol::PointCounters& counters) {
  PointBoard& points = process.shared->points;
  const std::uint64_t visits = counters.visits.count.fetch_add(1, kRelaxed) + 1;
  if (visits == points.edge.wanted.load(kRelaxed)) points.watch_edge(now());
}

void begin_request(protocol::PointCounters& counters, Stamp time) {
  counters.begins.count.fetch_add(1, kRelaxed);
  counters.flight.begin(time.virtual_time);
}

void end_request(protocol::PointCounters& counters, Stamp time) {
  counters.flight.end(time.virtual_time);
  count_visit(counters);
}

void send_request(Stamp end, const protocol::RequestSpan& span) {
  Thread* const thread = locals.thread;
  if (thread == nullptr || !thread->is_enrolled() ||
      thread->next_random() % (process.shared->points.requests_skipped.load(kRelaxed) + 1ULL) != 0)
    return;
  note_request_end(*thread, span.began, end.real);
  send_struct({.kind = protocol::RecordKind::kRequest, .tid = thread->tid, .time = end.real}, span);
}

/// Null if the thread is not profiled, or in an experiment, whose percentiles need ids.
PlainRequest* plain_request(const causal_point* handle) {
  if (locals.thread == nullptr || is_experimenting()) return nullptr;
  PlainRequest* unused = nullptr;
  for (PlainRequest& request : locals.thread->requests) {
    if (request.open == 0)
      unused = &request;
    else if (request.point == index_of(handle))
      return &request;
  }
  return unused;
}

std::uint64_t request_key(const causal_point* handle, std::uint64_t id) {
  return protocol::mix(protocol::mix(process.pid, index_of(handle)), id) | 1ULL << 63;
}

/// Requests that never end must not fill the table, so a new one takes the place of the oldest that it meets.
constexpr std::uint32_t kProbes = 8;
protocol::OpenRequest& open_request(std::uint64_t key, std::uint32_t probe) {
  return process.shared->points.open_requests[(key + probe) % PointBoard::kMaxOpenRequests];
}

protocol::OpenRequest& claim_request(std::uint64_t key) {
  protocol::OpenRequest* oldest = &open_request(key, 0);
  for (std::uint32_t probe = 0; probe < kProbes; ++probe) {
    protocol::OpenRequest& request = open_request(key, probe);
    std::uint64_t found = 0;
    if (request.key.compare_exchange_strong(found, key) || found == key) return request;
    if (request.began < oldest->began) oldest = &request;
  }
  oldest->key.store(key);
  return *oldest;
}

void visit_progress(const causal_point* handle, std::uint64_t /*id*/) {
  pass_cheap_site();
  count_visit(counters_of(handle));
}

void visit_begin(const causal_point* handle, std::uint64_t /*id*/) {
  const Stamp time = stamp();
  begin_request(counters_of(handle), time);
  if (PlainRequest* const request = plain_request(handle)) {
    *request = {.point = index_of(handle), .open = request->open + 1, .began = request->open == 0 ? time.real : 0};
  }
}

void visit_end(const causal_point* handle, std::uint64_t /*id*/) {
  const Stamp time = stamp();
  end_request(counters_of(handle), time);
  PlainRequest* const request = plain_request(handle);
  if (request == nullptr || request->open == 0 || --request->open != 0 || request->began == 0) return;
  send_request(time, {request->began, time.real - request->began, index_of(handle), locals.thread->tid});
}

void visit_begin_id(const causal_point* handle, std::uint64_t id) {
  const Stamp time = stamp();
  begin_request(counters_of(handle), time);
  protocol::OpenRequest& request = claim_request(request_key(handle, id));
  request.began = time.real;
  request.began_virtual = time.virtual_time;
  request.tid = locals.thread == nullptr ? 0 : locals.thread->tid;
}

void visit_end_id(const causal_point* handle, std::uint64_t id) {
  const Stamp time = stamp();
  end_request(counters_of(handle), time);
  const std::uint64_t key = request_key(handle, id);
  for (std::uint32_t probe = 0; probe < kProbes; ++probe) {
    protocol::OpenRequest& request = open_request(key, probe);
    if (request.key.load() != key) continue;
    const protocol::RequestSpan span{request.began, time.virtual_time - request.began_virtual, index_of(handle),
                                     request.tid};
    request.key.store(0);
    return send_request(time, span);
  }
}

/// `kMaxPoints` if there is no room for it.
std::uint32_t find_point(int kind, const char* name) {
  if (name == nullptr || kind < CAUSAL_KIND_PROGRESS || kind >= kKinds || !ensure_started())
    return PointBoard::kMaxPoints;
  const std::uint32_t index = process.shared->points.names.intern(
      name, kind == CAUSAL_KIND_PROGRESS ? protocol::kThroughputPoint : protocol::kLatencyPoint);
  if (index == PointBoard::kMaxPoints) process.shared->losses.points.fetch_add(1, kRelaxed);
  return index;
}

}  // namespace

void visit_probe(std::uint32_t counter) {
  pass_cheap_site();
  count_visit(process.shared->points.counters[counter % PointBoard::kMaxPoints]);
}

EXPORTED const causal_point* _causal_point(int kind, const char* name) {
  constexpr decltype(causal_point::visit) kVisits[kKinds] = {nullptr,   visit_progress, visit_begin,
                                                             visit_end, visit_begin_id, visit_end_id};
  const std::uint32_t index = find_point(kind, name);
  if (index == PointBoard::kMaxPoints) return nullptr;
  handles[index][kind].visit = kVisits[kind];
  return &handles[index][kind];
}

EXPORTED protocol::Counter* _coz_get_counter(int kind, const char* name) {
  const std::uint32_t index = find_point(kind, name);
  if (index == PointBoard::kMaxPoints) return nullptr;
  protocol::PointCounters& counters = process.shared->points.counters[index];
  if (kind != CAUSAL_KIND_BEGIN) return &counters.visits;
  counters.bare_begins.store(true, kRelaxed);
  std::uint32_t none = 0;
  process.shared->points.first_bare_point.compare_exchange_strong(none, index + 1);
  return &counters.begins;
}

EXPORTED void _coz_add_delays() { pass_cheap_site(); }

EXPORTED void _coz_pre_block() {
  // The wait runs in the caller's frame or below it, but this may be a helper that returns first.
  enter({.kind = WaitKind::kCondition,
         .spins = true,
         .site = site_of(__builtin_return_address(0), __builtin_dwarf_cfa()),
         .sp = UINTPTR_MAX});
}

EXPORTED void _coz_post_block(int woken_by_thread) {
  Thread* const thread = locals.thread;
  if (thread == nullptr) return;
  if (woken_by_thread == 0 && occupy_for_experiment() != nullptr) {
    while (const Nanos more = time_to_stretch(*thread, now() - thread->stretching.clock.call_began())) sleep_for(more);
    thread->vacate();
  }
  leave(*thread, {.kind = WaitKind::kCondition});
}

}  // namespace causal::runtime
