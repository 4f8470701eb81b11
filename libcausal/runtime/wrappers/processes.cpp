// Starting programs, waiting for them, and ending.
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdarg>

#include "libcausal/runtime/loading/child_environment.h"
#include "libcausal/runtime/sampling/tick_signal.h"
#include "libcausal/runtime/stretching/wakes.h"
#include "libcausal/runtime/wrappers/wrapped_call.h"

namespace causal::runtime {
namespace {

using Words = char* const*;

constexpr char kSpawnVersion[] = "GLIBC_2.15";

/// A process that has become another user cannot read the library, and the loader would complain of it.
bool is_reachable() {
  return process.shared != nullptr && kernel(SYS_faccessat, AT_FDCWD, process.preload_path, R_OK) == 0;
}

/// glibc gives a shell the process's own environment, past our wrappers.
void prepare_for_shell() {
  if (process.preload_path != nullptr && !is_reachable())
    ChildEnvironment(environ, process.preload_path, "").blank_ours();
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
int replace_program(Words environment, Start start) {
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
  return with_runtime(environment, start);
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
  return replace_program(environment, [=](Words variables) { return real_execve(path, arguments, variables); });
}

WRAPPER(int, execvpe, (const char* name, Words arguments, Words environment)) {
  return replace_program(environment, [=](Words variables) { return real_execvpe(name, arguments, variables); });
}

WRAPPER(int, fexecve, (int file, Words arguments, Words environment)) {
  return replace_program(environment, [=](Words variables) { return real_fexecve(file, arguments, variables); });
}

WRAPPER(int, execveat, (int folder, const char* path, Words arguments, Words environment, int flags)) {
  return replace_program(environment,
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
    return with_runtime(environment, [=](Words variables) {                                                            \
      return real_##name(child, program, actions, attributes, arguments, variables);                                   \
    });                                                                                                                \
  }

SPAWN_WRAPPER(posix_spawn)
SPAWN_WRAPPER(posix_spawnp)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments bring their own.
#define CHILD_WAIT_WRAPPER(name, parameters, arguments)                           \
  WRAPPER(int, name, parameters) {                                                \
    return around(CALL(name, .kind = WaitKind::kChild, .object = kAnyDescriptor), \
                  [=] { return real_##name arguments; });                         \
  }
// NOLINTEND(bugprone-macro-parentheses)

CHILD_WAIT_WRAPPER(wait, (int* status), (status))
CHILD_WAIT_WRAPPER(waitpid, (pid_t child, int* status, int options), (child, status, options))
CHILD_WAIT_WRAPPER(wait3, (int* status, int options, void* usage), (status, options, usage))
CHILD_WAIT_WRAPPER(wait4, (pid_t child, int* status, int options, void* usage), (child, status, options, usage))
CHILD_WAIT_WRAPPER(waitid, (int kind, id_t child, siginfo_t* info, int options), (kind, child, info, options))

WRAPPER(int, system, (const char* command)) {
  prepare_for_shell();
  return around(CALL(system, .kind = WaitKind::kChild, .object = kAnyDescriptor), [=] { return real_system(command); });
}

WRAPPER(void*, popen, (const char* command, const char* mode)) {
  prepare_for_shell();
  return real_popen(command, mode);
}

WRAPPER(int, pclose, (void* stream)) {
  return around(CALL(pclose, .kind = WaitKind::kChild, .object = kAnyDescriptor), [=] { return real_pclose(stream); });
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
