#include "commands/program/parts.h"

#include "libcausal/process/clock.h"
#include "libcausal/profile/error.h"
#include "wallclock/proc_file.h"

namespace causal {
namespace {

using protocol::RecordKind;

ProgramCheck check_launch(const LaunchOptions& launch) {
  if (launch.command.empty()) throw Error("no program was named.\n  Put it after the options: -- PROGRAM [ARGS]");
  SearchPaths paths = SearchPaths::of_this_process();
  paths.folder = launch.directory;
  if (launch.environment) {
    const auto& variables = *launch.environment;
    if (variables.contains("PATH")) paths.programs = variables.at("PATH");
    paths.libraries = variables.contains("LD_LIBRARY_PATH") ? variables.at("LD_LIBRARY_PATH") : "";
  }
  return check_program(launch.command.front(), paths);
}

std::vector<std::filesystem::path> libraries_for(const ProgramOptions& options) {
  const std::filesystem::path runtime =
      options.launch.runtime.empty() ? installed_runtime() : std::filesystem::path(options.launch.runtime);
  if (options.bytes_per_allocation_sample == 0) return {runtime};
  return {runtime, runtime.parent_path() / "libcausal-alloc.so"};
}

Nanoseconds period_of(const ProgramOptions& options) {
  constexpr int kHighestRate = 10'000;
  if (options.rate < 1 || options.rate > kHighestRate) throw Error("--rate must be from 1 to 10000 samples a second.");
  return Nanoseconds(std::chrono::seconds(1)) / options.rate;
}

/// The timers do as well by themselves at the rate of the scheduler's tick, or below it.
Nanoseconds perf_period_of(const ProgramOptions& options) {
  return options.no_perf || period_of(options) >= scheduler_tick() ? Nanoseconds{} : period_of(options);
}

std::string name_in(const protocol::ThreadEnd& end) { return {end.name, strnlen(end.name, sizeof end.name)}; }

bool is_sample(RecordKind kind) { return kind <= RecordKind::kAllocation; }

/// The names of the threads that end within `records` and have no sample there.
std::map<int, std::string> brief_threads(std::span<const Record> records) {
  std::map<int, std::string> names;
  for (const Record& record : records) {
    if (record.header.kind == RecordKind::kThreadEnd)
      names[record.header.tid] = name_in(record.as<protocol::ThreadEnd>());
  }
  for (const Record& record : records) {
    if (is_sample(record.header.kind)) names.erase(record.header.tid);
  }
  return names;
}

}  // namespace

ProfiledProgram::Parts::Parts(const ProgramOptions& options, protocol::Mode mode, Profile& profile,
                              const RunControl& control, const ProgressProbes::Warn& warn)
    : options(options),
      profile(profile),
      control(control),
      check(check_launch(options.launch)),
      folder(libraries_for(options), memory.id()),
      modules(shared.modules, Scope(options.include, options.exclude)),
      probes(options.progress, !options.no_perf, shared, modules, points, warn),
      threads(shared, profile, mode == protocol::Mode::kCount ? Nanoseconds{} : period_of(options),
              perf_period_of(options)) {
  // Perf's ticks cost a thread several percent, which an experiment takes for its work. So they are the last resort.
  constexpr Nanoseconds kLongestUsefulTick = std::chrono::milliseconds(4);
  if (mode != protocol::Mode::kExperiment || scheduler_tick() > kLongestUsefulTick) threads.want_perf();
  shared.settings = settings_for(mode);
  folder.preload_list().copy(shared.settings.preload_list, sizeof shared.settings.preload_list - 1);
  shared.settings.virtual_clock = options.virtual_clock;
  shared.settings.has_patches = !options.progress.empty();
  shared.settings.period = period_of(options).count();
  shared.settings.bytes_per_allocation_sample = options.bytes_per_allocation_sample;
}

void ProfiledProgram::Parts::take_records() {
  // A record can be stamped after this clock reading and still be in time for the drain.
  const Nanoseconds latest = monotonic_now() + std::chrono::hours(1);
  const std::uint64_t reading = ++shared.modules.readings_begun;
  const std::span<const Record> records = reader.drain(origin.count(), latest.count());
  modules.update();
  probes.update();
  const std::map<int, std::string> brief = brief_threads(records);
  for (const Record& record : records) {
    const Nanoseconds time = Nanoseconds(record.header.time) - origin;
    if (record.header.kind == RecordKind::kMapping) take_mapping(record);
    if (record.header.kind == RecordKind::kThreadStart) {
      const auto name = brief.find(record.header.tid);
      threads.add(record.header, time, name == brief.end() ? nullptr : &name->second);
      has_seen_threads = true;
    }
    take_thread_record(record, time);
  }
  shared.modules.readings_ended = reading;
}

void ProfiledProgram::Parts::take_thread_record(const Record& record, Nanoseconds time) {
  const protocol::RecordHeader& header = record.header;
  LiveThread* const thread = threads.find(header.tid);
  if (thread == nullptr) return;
  if (header.kind == RecordKind::kUserSample || header.kind == RecordKind::kKernelSample)
    threads.note_busy(*thread, *tree);
  if (is_sample(header.kind)) intake.queue(record, thread->id, time);
  if (header.kind == RecordKind::kRequest) take_request(record, *thread, time);
  if (header.kind == RecordKind::kThreadEnd) threads.rename(*thread, name_in(record.as<protocol::ThreadEnd>()));
  if (record_observer) record_observer(record, *thread);
  if (header.kind == RecordKind::kThreadEnd) threads.note_end(*thread, (header.flags & protocol::kProcessExits) != 0);
}

void ProfiledProgram::Parts::take_request(const Record& record, const LiveThread& thread, Nanoseconds time) {
  ++recent_requests;
  const auto span = record.as<protocol::RequestSpan>();
  if (!points.point_at(span.point)) points.update(monotonic_now());
  const std::optional<PointId> point = points.point_at(span.point);
  if (!point || span.began < (origin + ignored_until).count() || span.began > record.header.time) return;
  const LiveThread* const beginner = threads.find(span.begin_tid);
  profile.requests.push_back({.point = *point,
                              .begin_thread = beginner == nullptr ? thread.id : beginner->id,
                              .end_thread = thread.id,
                              .begin = Nanoseconds(span.began) - origin,
                              .end = time});
}

void ProfiledProgram::Parts::take_mapping(const Record& record) {
  const auto module = static_cast<ModuleId>(record.header.value);
  if (!probes.has_breakpoints_in(module) || !tree->contains(record.header.pid)) return;
  std::vector<int> tids;
  for (const auto& [tid, thread] : threads.live()) {
    if (thread.pid == record.header.pid && std::filesystem::exists(task_folder(thread.pid, tid))) tids.push_back(tid);
  }
  probes.watch(record.header.pid, module, record.payload.front(), tids);
}

}  // namespace causal
