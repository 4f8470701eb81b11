#include "libcausal/languages/python/python.h"

#include <unistd.h>

#include "libcausal/languages/python/objects/code.h"
#include "libcausal/languages/python/thread_objects.h"
#include "libcausal/process/proc_file.h"

namespace causal::languages::python {
namespace {

/// What is not known yet is sought again and again, for no more than this part of our time.
constexpr int kIdleForEachBusy = 20;

bool has_frames(RemoteMemory& memory, const Layout& layout, std::uint64_t thread) {
  bool found = false;
  walk_frames(memory, layout, thread, [&](const LiveFrame& /*frame*/) { return !(found = true); });
  return found;
}

}  // namespace

std::vector<std::string> Python::warnings() {
  std::vector<std::string> all = Functions::warnings();
  all.insert(all.end(), builds_.refusals().begin(), builds_.refusals().end());
  return all;
}

void Python::forget_the_dead() {
  constexpr std::size_t kFew = 64;
  if (processes_.size() < 2 * processes_after_pruning_ + kFew) return;
  std::erase_if(processes_,
                [](const auto& entry) { return access(process::process_folder(entry.first).c_str(), F_OK) != 0; });
  processes_after_pruning_ = processes_.size();
}

bool Python::runs_in(int pid, int tid) {
  constexpr std::chrono::seconds kLongestGap(2);
  forget_the_dead();
  Process& process = processes_[pid];
  if (process.build) {
    // After `exec`, or when another process has got its id, that is somewhere else.
    RemoteMemory memory(tid);
    if (value_at(memory, process.build->exports.code_type + offset::kTypeBasicSize) ==
        process.build->layout.code_instructions)
      return true;
    process = {};
  }
  const Nanoseconds now = monotonic_now();
  if (now < process.next_search) return false;
  process.build = builds_.find(tid);
  // A young process may be about to become Python, or to load it.
  process.next_search = now + std::min<Nanoseconds>((now - process.first_seen) / 2, kLongestGap);
  return process.build.has_value();
}

void Python::list_threads(Process& process, int tid) {
  constexpr int kMostStates = 1 << 16;
  const Nanoseconds began = monotonic_now();
  const Layout& layout = process.build->layout;
  RemoteMemory memory(tid);
  process.threads.clear();
  int left = kMostStates;
  for (std::uint64_t interpreter = value_at(memory, process.build->exports.runtime + layout.runtime_interpreters);
       interpreter != 0 && --left > 0; interpreter = value_at(memory, interpreter + layout.interpreter_next)) {
    for (std::uint64_t thread = value_at(memory, interpreter + layout.interpreter_threads); thread != 0 && --left > 0;
         thread = value_at(memory, thread + offset::kThreadNext)) {
      // Until a new thread runs, its state has its creator's id.
      if (has_frames(memory, layout, thread))
        process.threads.try_emplace(value_at<int>(memory, thread + layout.thread_id), ThreadState{thread});
    }
  }
  process.next_listing = began + (monotonic_now() - began) * kIdleForEachBusy;
}

Python::ThreadState* Python::state_of(int pid, int tid) {
  Process& process = processes_.at(pid);
  const Layout& layout = process.build->layout;
  RemoteMemory memory(tid);
  auto known = process.threads.find(tid);
  if (known != process.threads.end() && value_at<int>(memory, known->second.address + layout.thread_id) == tid &&
      has_frames(memory, layout, known->second.address))
    return &known->second;
  if (monotonic_now() < process.next_listing) return nullptr;
  list_threads(process, tid);
  known = process.threads.find(tid);
  return known == process.threads.end() ? nullptr : &known->second;
}

process::ScriptReader Python::reader_of(int pid, int tid) {
  const ThreadState* const state = state_of(pid, tid);
  if (state == nullptr) return {};
  const auto read = [](const process::ScriptReader& reader, std::span<protocol::ScriptFrame> frames) {
    RemoteMemory memory(reader.tid);
    return read_frames(memory, *static_cast<const Layout*>(reader.layout), reader.thread, frames);
  };
  // The constant, which a helper has too.
  const Layout* const layout = std::ranges::find(kLayouts, processes_.at(pid).build->layout.minor, &Layout::minor);
  return {read, tid, layout, state->address};
}

std::vector<protocol::ScriptFrame> Python::name_frames(int pid, int tid,
                                                       std::span<const protocol::ScriptFrame> frames) {
  constexpr std::size_t kMostKnown = 1 << 16;
  Process& process = processes_.at(pid);
  if (process.code.size() > kMostKnown) process.code.clear();
  RemoteMemory memory(tid);
  std::vector<protocol::ScriptFrame> named;
  for (const protocol::ScriptFrame& frame : frames) {
    const std::optional<Code> code = read_code(memory, *process.build, frame.code, frame.instruction);
    if (!code) continue;
    KnownCode& known = process.code[frame.code];
    if (known.fingerprint != code->fingerprint()) {
      const Description description(memory, process.build->layout, *code);
      std::string bytes(description.size(), '\0');
      description.write(memory, bytes);
      known = {code->fingerprint(), add(description.key(memory), bytes)};
    }
    named.push_back({address_of(known.number, frame.instruction), 0, frame.anchor});
  }
  return named;
}

std::string Python::thread_name(int pid, int tid, const std::string& name) {
  // A script that is run by its own name has given that to the first thread, which says more.
  if (tid == pid) return symbols::is_python(name) ? "MainThread" : name;
  ThreadState* const state = state_of(pid, tid);
  if (state == nullptr) return name;
  const Build& build = *processes_.at(pid).build;
  RemoteMemory memory(tid);
  if (state->object == 0) state->object = find_thread_object(memory, build, state->address);
  const std::string own = state->object == 0 ? "" : name_in(memory, build.layout, state->object);
  return own.empty() ? name : own;
}

std::optional<int> Python::holder_of_own_lock(int pid, int tid, std::uint64_t futex) {
  const ThreadState* const state = state_of(pid, tid);
  const Build& build = *processes_.at(pid).build;
  RemoteMemory memory(tid);
  const std::uint64_t gil = state == nullptr ? 0 : gil_of(memory, build, state->address);
  if (!is_part_of_gil(gil, futex)) return std::nullopt;
  // If it is free, it is on its way from the last holder.
  const int holder = value_at<int>(memory, value_at(memory, gil + offset::kGilHolder) + build.layout.thread_id);
  return holder == tid ? 0 : holder;
}

}  // namespace causal::languages::python
