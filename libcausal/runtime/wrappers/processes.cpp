// Starting programs, waiting for them, and ending.
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdio>

#include "libcausal/runtime/family.h"
#include "libcausal/runtime/loading/child_environment.h"
#include "libcausal/runtime/loading/shell_command.h"
#include "libcausal/runtime/sampling/tick_signal.h"
#include "libcausal/runtime/stretching/wakes.h"
#include "libcausal/runtime/wakes/channels.h"
#include "libcausal/runtime/wakes/lives.h"
#include "libcausal/runtime/wakes/traced_calls.h"
#include "libcausal/runtime/wrappers/wrapped_call.h"

namespace causal::runtime {
namespace {

using Words = char* const*;

constexpr char kSpawnVersion[] = "GLIBC_2.15";

std::atomic<protocol::Obstacle> last_popen_obstacle;

/// A process that has become another user cannot read the library, and the loader would complain of it. One in another
/// PID namespace has no use for it, unless it is to stand by there.
bool is_reachable() {
  if (process.outer_parent != 0 && !process.settings.is_standby) return false;
  return process.shared != nullptr && kernel(SYS_faccessat, AT_FDCWD, process.preload_path, R_OK) == 0;
}

/// glibc gives a shell the process's own environment, past our wrappers.
void prepare_for_shell() {
  if (process.preload_path != nullptr && !is_reachable())
    ChildEnvironment(environ, process.preload_path, "").blank_ours();
}

bool lacks_runtime() {
  return is_reachable() &&
         !ChildEnvironment(environ, process.preload_path, process.settings.preload_list).is_right_already();
}

protocol::Obstacle obstacle_for_shell(bool lacks_preload) {
  const protocol::Obstacle obstacle = obstacle_for_children();
  return obstacle == protocol::Obstacle::kNone && lacks_preload ? protocol::Obstacle::kNoPreload : obstacle;
}

/// Calls `start` with a command that does the same, and has the runtime.
template <class Start>
[[gnu::always_inline]] inline auto with_runtime_in_shell(const char* command, Start start) {
  constexpr std::size_t kMostStack = 4096;
  prepare_for_shell();
  trace_spawning();
  if (command == nullptr || !lacks_runtime()) return start(command, false);
  const ShellCommand preloading(command, process.settings.preload_list);
  if (preloading.size() > kMostStack) return start(command, true);
  return start(preloading.build(__builtin_alloca(preloading.size())), false);
}

/// Calls `start` with an environment that preloads the runtime. It is built on the stack, since a child of `vfork`
/// must not touch the heap.
template <class Start>
int with_runtime(Words environment, Start start) {
  if (process.preload_path == nullptr) return start(environment);
  const ChildEnvironment child(environment, process.preload_path, is_reachable() ? process.settings.preload_list : "");
  if (child.is_right_already()) return start(environment);
  return start(child.build(__builtin_alloca(child.size())));
}

template <class Start>
int replace_program(const char* program, Words environment, Start start) {
  // The next program may have no runtime, and its lack of ticks then means nothing.
  if (Thread* const thread = locals.thread; thread != nullptr && is_own_process()) {
    thread->slot->ticked.store(kNever, kRelaxed);
    discard_pending_ticks();
    if (occupy_for_experiment() != nullptr) {
      stretch_before_unseen_call(*thread, 0);
      stamp_wake_of(*thread, kOwnExec, now());
      thread->vacate();
    }
  }
  report_exec(program);
  trace_exec();
  const int result = with_runtime(environment, start);
  report_failed_exec();
  return result;
}

template <class Start>
int spawn(pid_t* child, const char* program, Words environment, Start start) {
  pid_t unasked = 0;
  pid_t* const id = child != nullptr ? child : &unasked;
  const Nanos asked_at = process.shared != nullptr ? now() : 0;
  const protocol::Stamp creator = trace_spawning();
  const int error = with_runtime(environment, [=](Words variables) { return start(id, variables); });
  if (error != 0) return error;
  trace_spawned(*id, creator);
  report_spawn(*id, program, asked_at);
  return 0;
}

/// Calls `start(arguments, rest)` with the list that begins with `first` as an array.
template <class Start>
int with_argument_array(const char* first, va_list& rest, Start start) {
  std::size_t count = 1;
  va_list counting;
  va_copy(counting, rest);
  for (const char* word = first; word != nullptr; word = va_arg(counting, const char*)) ++count;
  va_end(counting);
  auto** const arguments = static_cast<const char**>(__builtin_alloca(count * sizeof first));
  arguments[0] = first;
  for (std::size_t i = 1; i < count; ++i) arguments[i] = va_arg(rest, const char*);
  return start(const_cast<Words>(arguments));
}

}  // namespace

WRAPPER(int, execve, (const char* path, Words arguments, Words environment)) {
  return replace_program(path, environment, [=](Words variables) { return real_execve(path, arguments, variables); });
}

WRAPPER(int, execvpe, (const char* name, Words arguments, Words environment)) {
  return replace_program(name, environment, [=](Words variables) { return real_execvpe(name, arguments, variables); });
}

WRAPPER(int, fexecve, (int file, Words arguments, Words environment)) {
  return replace_program("a program", environment,
                         [=](Words variables) { return real_fexecve(file, arguments, variables); });
}

WRAPPER(int, execveat, (int folder, const char* path, Words arguments, Words environment, int flags)) {
  return replace_program(path, environment,
                         [=](Words variables) { return real_execveat(folder, path, arguments, variables, flags); });
}

WRAPPER(int, execv, (const char* path, Words arguments)) { return wrapper_of_execve(path, arguments, environ); }
WRAPPER(int, execvp, (const char* name, Words arguments)) { return wrapper_of_execvpe(name, arguments, environ); }

#define LIST_WRAPPER(name, start, environment)                                                                     \
  WRAPPER(int, name, (const char* program, const char* first, ...)) {                                              \
    va_list rest;                                                                                                  \
    va_start(rest, first);                                                                                         \
    const int result =                                                                                             \
        with_argument_array(first, rest, [&](Words arguments) { return start(program, arguments, environment); }); \
    va_end(rest);                                                                                                  \
    return result;                                                                                                 \
  }

LIST_WRAPPER(execl, wrapper_of_execve, environ)
LIST_WRAPPER(execlp, wrapper_of_execvpe, environ)
LIST_WRAPPER(execle, wrapper_of_execve, va_arg(rest, Words))

#define SPAWN_WRAPPER(name)                                                                                            \
  VERSIONED_WRAPPER(int, name,                                                                                         \
                    (pid_t * child, const char* program, const void* actions, const void* attributes, Words arguments, \
                     Words environment),                                                                               \
                    kSpawnVersion) {                                                                                   \
    pass_site(site_of(__builtin_return_address(0), __builtin_dwarf_cfa()));                                            \
    return spawn(child, program, environment, [=](pid_t* id, Words variables) {                                        \
      return real_##name(id, program, actions, attributes, arguments, variables);                                      \
    });                                                                                                                \
  }

SPAWN_WRAPPER(posix_spawn)
SPAWN_WRAPPER(posix_spawnp)

#define CHILD_CALL(name) CALL(name, .kind = WaitKind::kChild, .object = kAnyDescriptor, .medium = Medium::kChild)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments bring their own.
#define CHILD_WAIT_WRAPPER(name, parameters, arguments, reaped)                \
  WRAPPER(int, name, parameters) {                                             \
    before_reaping();                                                          \
    const auto leave_child = [&](Thread& thread, Call call, int result) {      \
      call.peer = reaped;                                                      \
      leave(thread, call);                                                     \
    };                                                                         \
    const int result = around(                                                 \
        CHILD_CALL(name), [=] { return real_##name arguments; }, leave_child); \
    if (const int pid = reaped; pid > 0) report_reaped(pid);                   \
    return result;                                                             \
  }
// NOLINTEND(bugprone-macro-parentheses)

CHILD_WAIT_WRAPPER(wait, (int* status), (status), result)
CHILD_WAIT_WRAPPER(waitpid, (pid_t child, int* status, int options), (child, status, options), result)
CHILD_WAIT_WRAPPER(wait3, (int* status, int options, void* usage), (status, options, usage), result)
CHILD_WAIT_WRAPPER(wait4, (pid_t child, int* status, int options, void* usage), (child, status, options, usage), result)
CHILD_WAIT_WRAPPER(waitid, (int kind, id_t child, siginfo_t* info, int options), (kind, child, info, options),
                   result == 0 && info != nullptr ? info->si_pid : 0)

WRAPPER(int, system, (const char* command)) {
  const Call call = CHILD_CALL(system);
  // `around` needs a frame of a fixed size.
  return with_runtime_in_shell(
      command, [&](const char* line, bool lacks_preload) __attribute__((noinline)) {
        before_reaping();
        const int status = around(call, [=] { return real_system(line); });
        report_reaped(0, obstacle_for_shell(lacks_preload));
        return status;
      });
}

WRAPPER(void*, popen, (const char* command, const char* mode)) {
  return with_runtime_in_shell(command, [=](const char* line, bool lacks_preload) {
    last_popen_obstacle.store(obstacle_for_shell(lacks_preload), kRelaxed);
    return real_popen(line, mode);
  });
}

WRAPPER(int, pclose, (FILE * stream)) {
  const int descriptor = stream == nullptr ? -1 : stream->_fileno;
  trace_closing(descriptor);
  before_reaping();
  const int status = around(CHILD_CALL(pclose), [=] { return real_pclose(stream); });
  forget_descriptor(descriptor);
  report_reaped(0, last_popen_obstacle.load(kRelaxed));
  return status;
}

/// Its commands lie within the words, where they cannot be rewritten.
WRAPPER(int, wordexp, (const char* words, void* result, int flags)) {
  prepare_for_shell();
  before_reaping();
  const int error = real_wordexp(words, result, flags);
  report_reaped(0, obstacle_for_shell(lacks_runtime()));
  return error;
}

WRAPPER(void, _exit, (int status)) {
  report_process_end();
  real__exit(status);
}

ALIAS(_Exit, _exit)
ALIAS(__wait, wait)
ALIAS(__waitpid, waitpid)
ALIAS(_IO_popen, popen)

}  // namespace causal::runtime
