#include "libcausal/runtime/thread.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <new>
#include <utility>

#include "libcausal/runtime/command_line.h"
#include "libcausal/runtime/enrolment.h"
#include "libcausal/runtime/sampling/tick_signal.h"
#include "libcausal/runtime/sampling/ticks.h"
#include "libcausal/runtime/stretching/wakes.h"
#include "libcausal/runtime/wakes/lives.h"
#include "libcausal/runtime/wrappers/wrapped_call.h"

extern "C" void* __libc_stack_end;

namespace causal::runtime {

constinit thread_local ThreadLocals locals{};

namespace {

struct ThreadMemory {
  std::byte signal_stack[Thread::kSignalStackSize];
  Thread thread;
  ThreadStart start;
  bool is_ending;
};

/// Memory of ended threads, kept so that a program with many short ones does not pay for mapping it each time.
std::atomic<ThreadMemory*> spare_memory[64];
pthread_key_t end_of_thread;

ThreadMemory* take_memory() {
  for (auto& spare : spare_memory) {
    ThreadMemory* const memory = spare.load(kRelaxed) != nullptr ? spare.exchange(nullptr) : nullptr;
    if (memory != nullptr) return memory;
  }
  std::byte* const fresh = map_memory(0, sizeof(ThreadMemory), PROT_READ | PROT_WRITE,
                                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE);
  if (fresh == nullptr) process.shared->losses.threads.fetch_add(1, kRelaxed);
  return reinterpret_cast<ThreadMemory*>(fresh);
}

void recycle(ThreadMemory* memory) {
  for (auto& spare : spare_memory) {
    ThreadMemory* none = nullptr;
    if (spare.load(kRelaxed) == nullptr && spare.compare_exchange_strong(none, memory)) return;
  }
  kernel(SYS_munmap, memory, sizeof *memory);
}

void begin_thread(ThreadMemory* memory, std::uintptr_t stack_top, std::size_t stack_size, const Birth& birth) {
  Thread& thread = memory->thread;
  stack_top &= ~(sizeof stack_top - 1);
  thread.stack = {stack_top - std::min(stack_size, stack_top), stack_top};
  for (PlainRequest& request : thread.requests) request = {};
  thread.wakes = {};
  install_signal_stack(thread);
  memory->is_ending = false;
  pthread_setspecific(end_of_thread, memory);
  enrol_newborn(thread, birth);
}

void send_totals(const Thread& thread, std::uint8_t flags) {
  rusage usage{};
  kernel(SYS_getrusage, RUSAGE_THREAD, &usage);
  protocol::ThreadEnd totals{
      .cpu = read_cpu_clock(),
      .kernel = usage.ru_stime.tv_sec * kSecond + usage.ru_stime.tv_usec * kMicrosecond,
      .paused = thread.slot->totals.paused.load(kRelaxed),
      .slept = thread.slot->totals.slept.load(kRelaxed),
      .minor_faults = static_cast<std::uint64_t>(usage.ru_minflt),
      .major_faults = static_cast<std::uint64_t>(usage.ru_majflt),
      .voluntary_switches = static_cast<std::uint64_t>(usage.ru_nvcsw),
      .involuntary_switches = static_cast<std::uint64_t>(usage.ru_nivcsw),
      .process_cpu = (flags & protocol::kProcessExits) != 0 ? read_cpu_clock(CLOCK_PROCESS_CPUTIME_ID) : 0,
  };
  kernel(SYS_prctl, PR_GET_NAME, totals.name);
  send_struct({.kind = protocol::RecordKind::kThreadEnd, .flags = flags, .tid = thread.tid, .time = now()}, totals);
}

/// Takes the pause that is owed, since the end wakes whoever waits for `object`.
void announce_end(Thread& thread, const void* object) {
  if (!is_experimenting()) return note_waker(thread, object);
  constexpr std::uint64_t kEndSite = 1;
  stretch_before_unseen_call(thread, kEndSite);
  stamp_wake_of(thread, object, now());
  RealHost::core_left_at().store(now(), kRelaxed);
}

void end_thread(void* value) {
  auto* const memory = static_cast<ThreadMemory*>(value);
  // Our key is the first, so the program's destructors are still to come. Setting it again gets us a second round.
  if (!std::exchange(memory->is_ending, true) && pthread_setspecific(end_of_thread, memory) == 0) return;
  Thread& thread = memory->thread;
  thread.busy.store(true, kRelaxed);
  if (thread.is_enrolled()) announce_end(thread, reinterpret_cast<const void*>(pthread_self()));
  delete_fine_timer(thread);
  stop_ticks(thread);
  if (thread.is_enrolled()) send_totals(thread, 0);
  trace_thread_end();
  locals.thread = nullptr;
  locals.cheap_calls_left = 0;
  if (remove_signal_stack(thread)) recycle(memory);
}

}  // namespace

void* prepare_thread(const ThreadStart& start) {
  if (!process.has_started_threads) process.has_started_threads = true;
  ThreadMemory* const memory = take_memory();
  if (memory != nullptr) memory->start = start;
  return memory;
}

void note_creation(void* prepared) {
  ThreadStart& start = static_cast<ThreadMemory*>(prepared)->start;
  start.birth.asked_at = now();
  start.creator = stamp_of_creator();
}

void abandon_thread(void* prepared) { recycle(static_cast<ThreadMemory*>(prepared)); }

void* run_thread(void* prepared) {
  auto* const memory = static_cast<ThreadMemory*>(prepared);
  ThreadStart start = memory->start;
  start.birth.born_at = now();
  // glibc puts the thread's descriptor at the top of its stack.
  const auto here = reinterpret_cast<std::uintptr_t>(&start);
  const std::uintptr_t top = pthread_self() - here < start.stack_size ? pthread_self() : here;
  begin_thread(memory, top, start.stack_size, start.birth);
  trace_thread_start(start.creator);
  return start.routine(start.argument);
}

void adopt_thread() {
  ThreadMemory* const memory = locals.thread == nullptr ? take_memory() : nullptr;
  // The stack's size is unknown, so each page of it is checked before it is read.
  if (memory != nullptr) begin_thread(memory, pthread_self(), 0, {.born_at = now()});
}

void start_first_thread() {
  ThreadMemory* const memory = take_memory();
  if (memory == nullptr || pthread_key_create(&end_of_thread, end_thread) != 0) return;
  // With no limit, other mappings could lie within reach. Past this depth each page is checked before it is read.
  constexpr std::uint64_t kLongestTrustedStack = 64 << 20;
  rlimit limit{};
  kernel(SYS_prlimit64, 0, RLIMIT_STACK, nullptr, &limit);
  // The CPU clock runs on through `exec`, and what came before that is stretched already.
  const Nanos time = now();
  const Nanos worked = std::min(read_cpu_clock(), time - wake_of(kOwnExec, process.pid).time.load(kRelaxed));
  begin_thread(memory, reinterpret_cast<std::uintptr_t>(__libc_stack_end),
               std::min<std::uint64_t>(limit.rlim_cur, kLongestTrustedStack), {.born_at = time, .worked = worked});
  trace_program_start();
}

void prepare_for_fork() {
  if (Thread* const thread = occupy_for_experiment()) {
    stretch_before_unseen_call(*thread, site_of_offspring(*thread));
    thread->vacate();
  }
  process.has_forked = true;
  if (locals.thread != nullptr) locals.thread->wakes.before_fork = stamp_of_creator();
  hold_ticks();
}

void restart_thread_after_fork() {
  Thread* const thread = locals.thread;
  forget_fine_timers(thread);
  if (thread == nullptr) return;
  const protocol::Stamp creator = std::exchange(thread->wakes, {}).before_fork;
  if (is_experimenting() && thread->is_enrolled()) {
    enrol_newborn(*thread, {site_of_offspring(*thread), thread->stretching.clock.now(), now(), read_cpu_clock()});
  } else {
    enrol_newborn(*thread, {.born_at = now()});
  }
  trace_fork(creator);
}

void report_process_end() {
  Thread* const thread = locals.thread;
  if (thread == nullptr || !thread->is_enrolled() || !is_own_process() || !thread->try_occupy()) return;
  announce_end(*thread, kAnyDescriptor);
  trace_process_end();
  thread->vacate();
  send_command_line(protocol::LineSource::kTitle);
  send_totals(*thread, protocol::kProcessExits);
}

}  // namespace causal::runtime
