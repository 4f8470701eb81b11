// Hands the records in the rings to the parts that they concern.
#include "libcausal/base/clock.h"
#include "libcausal/process/proc_file.h"
#include "libcausal/program/left_out.h"
#include "libcausal/program/profiled_program.h"

namespace causal::program {
namespace {

using protocol::RecordKind;

std::string name_in(const protocol::ThreadEnd& end) { return {end.name, strnlen(end.name, sizeof end.name)}; }

bool is_sample(RecordKind kind) { return kind <= RecordKind::kAllocation; }

/// The names of the threads that end within `records` and have no sample there.
std::map<int, std::string> brief_threads(std::span<const process::Record> records) {
  std::map<int, std::string> names;
  for (const process::Record& record : records) {
    if (record.header.kind == RecordKind::kThreadEnd)
      names[record.header.tid] = name_in(record.as<protocol::ThreadEnd>());
  }
  for (const process::Record& record : records) {
    if (is_sample(record.header.kind)) names.erase(record.header.tid);
  }
  return names;
}

}  // namespace

void ProfiledProgram::take_records() {
  // A record can be stamped after this clock reading and still be in time for the drain.
  const Nanoseconds latest = monotonic_now() + std::chrono::hours(1);
  const std::uint64_t reading = ++shared_.modules.readings_begun;
  const std::span<const process::Record> records = reader_.drain(origin_.count(), latest.count());
  modules_.update();
  probes_.update();
  const std::map<int, std::string> brief = brief_threads(records);
  for (const process::Record& record : records) {
    const Nanoseconds time = Nanoseconds(record.header.time) - origin_;
    if (record.header.kind == RecordKind::kCommandLine) {
      threads_.note_command(record, time);
      continue;
    }
    if (record.header.kind == RecordKind::kMapping) take_mapping(record);
    if (record.header.kind == RecordKind::kRefusedPatch) take_refused_patch(record);
    if (record.header.kind == RecordKind::kThreadStart) {
      const auto name = brief.find(record.header.tid);
      threads_.add(record.header, time, name == brief.end() ? nullptr : &name->second);
      has_seen_threads_ = true;
    }
    if (left_out_) left_out_->take(record);
    take_thread_record(record, time);
  }
  for (const process::ReapedProcess& process : processes_->take_reaped()) {
    if (left_out_) left_out_->take(process, process.pid == pid());
  }
  shared_.modules.readings_ended = reading;
}

void ProfiledProgram::take_thread_record(const process::Record& record, Nanoseconds time) {
  const protocol::RecordHeader& header = record.header;
  LiveThread* const thread = threads_.find(header.tid);
  if (thread == nullptr || header.kind == RecordKind::kFamily) return;
  if (header.kind == RecordKind::kUserSample || header.kind == RecordKind::kKernelSample)
    threads_.note_busy(*thread, *processes_);
  if (is_sample(header.kind)) intake_.queue(record, thread->id, time);
  if (header.kind == RecordKind::kWake) {
    process::Record stack = record;
    if (const auto wake = wakes_.read(stack, *thread, threads_, {origin_, pid()})) intake_.queue(stack, *wake);
  }
  if (header.kind == RecordKind::kRequest) take_request(record, *thread, time);
  if (header.kind == RecordKind::kThreadEnd) threads_.rename(*thread, name_in(record.as<protocol::ThreadEnd>()));
  if (record_observer_) record_observer_(record, *thread);
  if (header.kind != RecordKind::kThreadEnd) return;
  wakes_.note_end(*thread);
  threads_.note_end(*thread, (header.flags & protocol::kProcessExits) != 0);
}

void ProfiledProgram::take_request(const process::Record& record, const LiveThread& thread, Nanoseconds time) {
  ++recent_requests_;
  const auto span = record.as<protocol::RequestSpan>();
  if (!points_.point_at(span.point)) points_.update(monotonic_now());
  const std::optional<PointId> point = points_.point_at(span.point);
  if (!point || span.began < (origin_ + ignored_until_).count() || span.began > record.header.time) return;
  const LiveThread* const beginner = threads_.find(span.begin_tid);
  profile_.requests.push_back({.point = *point,
                               .begin_thread = beginner == nullptr ? thread.id : beginner->id,
                               .end_thread = thread.id,
                               .begin = Nanoseconds(span.began) - origin_,
                               .end = time});
}

void ProfiledProgram::take_mapping(const process::Record& record) {
  const auto module = static_cast<ModuleId>(record.header.value);
  if (!probes_.has_breakpoints_in(module) || !processes_->contains(record.header.pid)) return;
  probes_.watch(record.header.pid, module, record.payload.front());
}

void ProfiledProgram::take_refused_patch(const process::Record& record) {
  if (processes_->contains(record.header.pid))
    probes_.replace_patch(record.header.pid, record.header.value, record.payload.front());
}

}  // namespace causal::program
