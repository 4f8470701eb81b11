// Stands in for the profiler, for a runtime that runs under an emulator, and writes down what the runtime sends.
// Usage: runtime_driver record|experiment LIBRARY LOG EMULATOR [ARGUMENT...]
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <thread>

#include "libcausal/base/clock.h"
#include "libcausal/process/experiment_publisher.h"
#include "libcausal/process/ring_reader.h"
#include "libcausal/protocol/module_news.h"
#include "libcausal/protocol/preload_path.h"

namespace causal {
namespace {

using protocol::RecordKind;
using protocol::Shared;

std::string preload_path(const std::filesystem::path& library, int memory_id) {
  std::string steps(protocol::MemoryTicket::kSpelledSize, '/');
  protocol::MemoryTicket{memory_id}.spell(steps.data());
  return library.parent_path().string() + '/' + steps + library.filename().string();
}

void let_modules_go_on(Shared& shared) {
  for (auto& ready : shared.modules.paths.ready) {
    if (ready.load() != 0) ready.store(protocol::kModuleHeld);
  }
}

/// A sample's frames are given by their addresses in the program's file, or as 0 if they lie elsewhere.
void write_record(const process::Record& record, const Shared& shared, std::ostream& log) {
  const protocol::RecordHeader& header = record.header;
  if (header.kind == RecordKind::kThreadEnd) {
    const auto totals = record.as<protocol::ThreadEnd>();
    log << "paused " << totals.paused + totals.slept << '\n';
  }
  if (header.kind > RecordKind::kWaitSample) return;
  log << ((header.flags & protocol::kTruncatedStack) != 0 ? "cut" : "whole");
  for (const CodeAddress frame : record.payload) {
    const ModuleId module = module_of(frame);
    const bool is_in_program = module != kNoModule && shared.modules.paths.tags[module - 1] == protocol::kProgram;
    log << ' ' << (is_in_program ? offset_of(frame) : 0);
  }
  log << '\n';
}

/// Until the last of the program's processes has ended. Returns the first one's status, as a shell would.
int follow(pid_t program, Shared& shared, process::ExperimentPublisher& publisher, process::RingReader& reader,
           std::ostream& log) {
  int status = 0;
  for (pid_t ended = 0; ended >= 0; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    int its_status = 0;
    ended = waitpid(-1, &its_status, WNOHANG);
    if (ended == program) status = its_status;
    publisher.keep_alive(monotonic_now(), true);
    let_modules_go_on(shared);
    for (const process::Record& record : reader.drain(0, protocol::kNever)) write_record(record, shared, log);
  }
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int drive(protocol::Mode mode, const char* library, std::ostream& log, char** command) {
  const process::SharedMemory memory;
  Shared& shared = memory.get();
  const std::string path = preload_path(library, memory.id());
  shared.settings = process::settings_for(mode);
  shared.settings.period = protocol::kSecond / protocol::kDefaultSampleHz;
  path.copy(shared.settings.preload_list, sizeof shared.settings.preload_list - 1);
  process::RingReader reader(shared.rings);
  process::ExperimentPublisher publisher(shared);
  if (mode == protocol::Mode::kExperiment) publisher.begin({.added_to_rest = 0.25}, {}, monotonic_now());
  publisher.keep_alive(monotonic_now(), false);

  setenv("QEMU_SET_ENV", ("LD_PRELOAD=" + path).c_str(), 1);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  pid_t program = 0;
  if (posix_spawnp(&program, command[0], nullptr, nullptr, command, environ) != 0) return 127;
  const int status = follow(program, shared, publisher, reader, log);

  for (const protocol::PointCounters& point : shared.points.counters) {
    if (point.visits.count != 0) log << "visits " << point.visits.count << '\n';
  }
  log << "lost " << reader.damage() + shared.losses.records + shared.losses.threads + shared.losses.points << '\n';
  return status;
}

}  // namespace
}  // namespace causal

int main(int count, char** arguments) try {
  using causal::protocol::Mode;
  if (count < 5) return 2;
  std::ofstream log(arguments[3]);
  const Mode mode = std::string_view(arguments[1]) == "record" ? Mode::kRecord : Mode::kExperiment;
  return causal::drive(mode, arguments[2], log, arguments + 4);
} catch (const std::exception& error) {
  std::fprintf(stderr, "runtime_driver: %s\n", error.what());
  return 2;
}
