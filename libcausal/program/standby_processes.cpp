#include "libcausal/program/standby_processes.h"

#include <sys/shm.h>
#include <sys/stat.h>

#include <cstring>
#include <filesystem>
#include <thread>

#include "libcausal/base/clock.h"
#include "libcausal/base/error.h"
#include "libcausal/base/text.h"
#include "libcausal/process/proc_file.h"
#include "libcausal/profile/process_names.h"

namespace causal::program {
namespace {

/// The ids of the System V segments that the process has attached.
std::vector<int> segments_of(int pid) {
  std::vector<int> ids;
  const std::string maps = process::read_whole(process::process_folder(pid) + "maps");
  for (std::string_view rest = maps; !rest.empty();) {
    std::string_view line = take_field(rest, '\n');
    constexpr int kFieldsBeforeInode = 4;
    for (int field = 0; field < kFieldsBeforeInode; ++field) process::take_token(line);
    const int id = process::leading_number<int>(process::take_token(line));
    if (process::take_token(line) == "/SYSV00000000") ids.push_back(id);
  }
  return ids;
}

bool shares_namespace(int pid, const std::string& kind) {
  std::error_code unknown;
  return std::filesystem::equivalent("/proc/self/ns/" + kind, process::process_folder(pid) + "ns/" + kind, unknown) ||
         unknown;
}

void check_reachable(int pid) {
  const std::string name = "process " + std::to_string(pid);
  const std::string status = pid > 0 ? process::read_whole(process::process_folder(pid) + "status") : "";
  if (status.empty()) throw Error("there is no " + name + ".\n  `pidof NAME` finds a program's id.");
  if (const uid_t owner = process::keyed_number(status, "Uid:"); owner != geteuid()) {
    throw Error(name + " belongs to another user, and only that user can start experiments in it.\n  Try `sudo -u '#" +
                std::to_string(owner) + "' causal run ...`.");
  }
  if (!shares_namespace(pid, "ipc") || !shares_namespace(pid, "pid"))
    throw Error(name + " is in a container.\n  Run causal in there, as by `docker exec` or `kubectl exec`.");
}

bool has_our_size(int segment) {
  shmid_ds status{};
  return shmctl(segment, IPC_STAT, &status) == 0 && status.shm_segsz == sizeof(protocol::Shared);
}

bool is_standby_memory(int segment) {
  if (!has_our_size(segment)) return false;
  const process::SharedMemory memory(segment);
  return memory.get().settings.size == sizeof(protocol::Shared) && memory.get().settings.is_standby;
}

int standby_memory_of(int pid) {
  // A script may ask at once after it has started the program.
  constexpr int kLooks = 50;
  constexpr std::chrono::milliseconds kBetweenLooks(20);
  for (int look = 0; look < kLooks; ++look, std::this_thread::sleep_for(kBetweenLooks)) {
    check_reachable(pid);
    for (const int segment : segments_of(pid)) {
      if (is_standby_memory(segment)) return segment;
    }
  }
  const std::string name = "process " + std::to_string(pid);
  if (process::read_whole(process::process_folder(pid) + "maps").empty()) {
    throw Error("cannot look into " + name + ": it has ended, or is not dumpable, as after a change of user.\n" +
                "  Let its supervisor change the user, before `causal standby`.");
  }
  throw Error(name + " was not started by `causal standby`, or by another version of it.\n" +
              "  Restart it as `causal standby -- PROGRAM`. `causal record --pid` needs no restart.");
}

symbols::ProgramCheck check_running(int pid) {
  std::error_code error;
  const std::string executable = std::filesystem::read_symlink(process::process_folder(pid) + "exe", error);
  symbols::ProgramCheck check{.path = executable, .executable = executable};
  if (std::filesystem::exists(executable, error)) check = symbols::check_program(executable);
  // The runtime has named all that it has loaded so far.
  check.libraries.clear();
  check.missing_libraries.clear();
  return check;
}

}  // namespace

StandbyProcesses::StandbyProcesses(int pid, const RunControl& control)
    : control_(control), run_{.pid = pid}, memory_(standby_memory_of(pid)), check_(check_running(pid)) {
  claim();
  forget_earlier_visits();
}

StandbyProcesses::~StandbyProcesses() {
  memory_.get().board.expiry.store(protocol::ExperimentBoard::kLongAgo);
  memory_.get().profiler.store(0);
}

void StandbyProcesses::claim() {
  for (std::int32_t holder = 0; !memory_.get().profiler.compare_exchange_strong(holder, getpid());) {
    // One that was killed no longer has the memory.
    if (holder == getpid() || contains(holder)) {
      throw Error("process " + std::to_string(holder) + " is making experiments on that program already.\n" +
                  "  Wait for it, since each would spoil the other's.");
    }
  }
}

void StandbyProcesses::forget_earlier_visits() {
  protocol::Shared& shared = memory_.get();
  shared.board.expiry.store(protocol::ExperimentBoard::kLongAgo);
  for (protocol::ThreadSlot& slot : shared.slots) {
    if (slot.tid.load() != 0) slot.free();
  }
  shared.losses.records = shared.losses.threads = shared.losses.points = shared.losses.fine_ticks = 0;
  shared.modules.patch_count.store(0);
  std::ranges::fill(shared.modules.answered, false);
  shared.points.edge.wanted.store(0);
  shared.peers.has_outside_clients.store(0);
  shared.peers.client_ports.keep_if([](std::uint32_t /*port*/) { return false; });
  // In a long life, the ids of children that have ended pass to strangers.
  shared.peers.processes.keep_if([&](std::uint32_t pid) { return contains(static_cast<int>(pid)); });
}

std::vector<std::string> StandbyProcesses::command() const {
  std::vector<std::string> words = command_of(process::read_whole(process::process_folder(run_.pid) + "cmdline"));
  if (words.empty()) words.push_back(check_.path);
  return words;
}

int StandbyProcesses::cores() const { return process::allowed_cores(run_.pid); }

void StandbyProcesses::start() { run_.started = monotonic_now(); }

bool StandbyProcesses::wait(Nanoseconds longest) {
  if (run_.ended) return false;
  std::this_thread::sleep_for(longest);
  shmid_ds status{};
  if (shmctl(memory_.id(), IPC_STAT, &status) != 0 || status.shm_nattch <= 1) run_.ended = monotonic_now();
  return !run_.ended;
}

void StandbyProcesses::heed_control() {
  if (control_.interrupted()) stop();
}

void StandbyProcesses::stop() {
  if (run_.ended) return;
  run_.ended = monotonic_now();
  run_.was_stopped = true;
  memory_.get().board.expiry.store(protocol::ExperimentBoard::kLongAgo);
}

bool StandbyProcesses::contains(int pid) const { return std::ranges::count(segments_of(pid), memory_.id()) > 0; }

}  // namespace causal::program
