// The numbers under which records and their fields are stored. A number is never changed or used again; a new field
// takes one line here and one in docs/file-format.md.
#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "libcausal/profile/profile.h"

namespace causal::inline profile::schema {

/// The first byte keeps text tools away, and the last one shows whether line ends were translated.
inline constexpr std::string_view kMagic = "\211CAUSAL\n";
/// Rises only when older readers would misread a file, which new records and fields do not cause.
inline constexpr char kVersion = 1;

enum Record : std::uint32_t {
  kDescription = 1,
  kFrame = 2,
  kStack = 3,
  kModule = 4,
  kThread = 5,
  kPoint = 6,
  kTarget = 7,
  kWarning = 8,
  kSample = 9,
  kUsage = 10,
  kProgress = 11,
  kRequest = 12,
  kPair = 13,
  kElapsed = 14,
  kEnd = 15,
  kPhase = 16,
  kCheck = 17,
  kProcess = 18,
  kWake = 19,
  kCriticalSample = 20,
};

/// A new thread, or a new name for a known one.
struct ThreadEntry {
  ThreadId id = 0;
  Thread thread;
};

/// A new process, or a new title for a known one.
struct ProcessEntry {
  ProcessId id = 0;
  Process process;
};

template <class T, class Struct>
concept Is = std::same_as<std::remove_const_t<T>, Struct>;

void fields(Is<Profile> auto& description, auto&& field) {
  field(1, description.origin);
  field(2, description.command);
  field(3, description.started);
  field(4, description.labels);
  field(5, description.import_unit);
  field(6, description.cores);
}

void fields(Is<Frame> auto& frame, auto&& field) {
  field(1, frame.function);
  field(2, frame.file);
  field(3, frame.line);
  field(4, frame.module);
  field(5, frame.inlined);
  field(6, frame.in_scope);
}

void fields(Is<ModuleInfo> auto& module, auto&& field) {
  field(1, module.path);
  field(2, module.build_id);
}

void fields(Is<ThreadEntry> auto& entry, auto&& field) {
  field(1, entry.id);
  field(2, entry.thread.pid);
  field(3, entry.thread.tid);
  field(4, entry.thread.name);
  field(5, entry.thread.process);
}

void fields(Is<ProcessEntry> auto& entry, auto&& field) {
  field(1, entry.id);
  field(2, entry.process.pid);
  field(3, entry.process.parent_pid);
  field(4, entry.process.command);
}

void fields(Is<Point> auto& point, auto&& field) {
  field(1, point.name);
  field(2, point.kind);
  field(3, point.is_probe);
}

void fields(Is<Target> auto& target, auto&& field) {
  field(1, target.kind);
  field(2, target.name);
  field(3, target.file);
  field(4, target.line);
  field(5, target.function);
  field(6, target.module);
  field(7, target.refines);
}

void fields(Is<Warning> auto& warning, auto&& field) {
  field(1, warning.message);
  field(2, warning.target);
  field(3, warning.point);
}

void fields(Is<Cause> auto& cause, auto&& field) {
  field(1, cause.thread);
  field(2, cause.stack);
  field(3, cause.activity);
}

void fields(Is<Sample> auto& sample, auto&& field) {
  field(1, sample.thread);
  field(2, sample.stack);
  field(3, sample.activity);
  field(4, sample.time);
  field(5, sample.weight);
  field(6, sample.count);
  field(7, sample.cause);
  field(8, sample.idle);
  field(9, sample.deadlocked);
  field(10, sample.untraced);
}

void fields(Is<Shortcut> auto& shortcut, auto&& field) {
  field(1, shortcut.tid);
  field(2, shortcut.from);
  field(3, shortcut.to);
  field(4, shortcut.witness_tid);
  field(5, shortcut.witnessed_at);
  field(6, shortcut.activity);
  field(7, shortcut.is_waker_unknown);
}

void fields(Is<Wake> auto& wake, auto&& field) {
  field(1, wake.thread);
  field(2, wake.stack);
  field(3, wake.activity);
  field(4, wake.began);
  field(5, wake.released);
  field(6, wake.ended);
  field(7, wake.release);
  field(8, wake.waker);
  field(9, wake.tid);
  field(10, wake.waker_tid);
  field(11, wake.shortcut);
}

void fields(Is<Usage> auto& usage, auto&& field) {
  field(1, usage.thread);
  field(2, usage.time);
  field(3, usage.user);
  field(4, usage.kernel);
  field(5, usage.blocked);
  field(6, usage.runqueue);
  field(7, usage.throttled);
  field(8, usage.minor_faults);
  field(9, usage.major_faults);
  field(10, usage.voluntary_switches);
  field(11, usage.involuntary_switches);
  field(12, usage.cycles);
  field(13, usage.instructions);
}

void fields(Is<Progress> auto& progress, auto&& field) {
  field(1, progress.point);
  field(2, progress.time);
  field(3, progress.visits);
  field(4, progress.in_flight);
}

void fields(Is<Request> auto& request, auto&& field) {
  field(1, request.point);
  field(2, request.begin_thread);
  field(3, request.end_thread);
  field(4, request.begin);
  field(5, request.end);
}

void fields(Is<Reading> auto& reading, auto&& field) {
  field(1, reading.point);
  field(2, reading.visits);
  field(3, reading.virtual_time);
  field(4, reading.in_flight);
  field(5, reading.latencies);
}

void fields(Is<Window> auto& window, auto&& field) {
  field(1, window.start);
  field(2, window.real_time);
  field(3, window.delay);
  field(4, window.in_target);
  field(5, window.readings);
}

void fields(Is<Pair> auto& pair, auto&& field) {
  field(1, pair.target);
  field(2, pair.speedup);
  field(3, pair.role);
  field(4, pair.washout);
  field(6, pair.baseline);
  field(7, pair.experiment);
  field(8, pair.grain);
  field(9, pair.escape);
}

void fields(Is<Phase> auto& phase, auto&& field) {
  field(1, phase.target);
  field(2, phase.share);
}

}  // namespace causal::profile
