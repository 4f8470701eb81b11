/* Does half of its work itself, and has the other half done in the way that its first argument names. */
// flags: -D_GNU_SOURCE
#include <dlfcn.h>
#include <pty.h>
#include <sched.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <wordexp.h>

#include "habits/habit.h"

enum { kHalf = 200, kBriefRuns = 20 };

static char** arguments;

__attribute__((noinline)) static int elsewhere(void* units) {
  toil((long)units);
  __asm__ volatile("");
  return 0;
}

static void* in_thread(void* units) { return prctl(PR_SET_NAME, "second"), elsewhere(units), NULL; }

/* It outlives several of the profiler's scans on any machine. */
static int in_bare_thread(void* done) {
  prctl(PR_SET_NAME, "bare");
  for (struct timespec used = {0}; used.tv_nsec < 400000000;) clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  __atomic_store_n((int*)done, 1, __ATOMIC_RELEASE);
  return 0;
}

static void work_in_child(pid_t child) {
  if (child == 0) _exit(elsewhere((void*)kHalf));
  CHECK(status_of(child) == 0);
}

static void run_child(void (*prepare)(void)) {
  const pid_t child = fork();
  if (child == 0) prepare(), execl(arguments[2], arguments[2], "all", NULL), _exit(1);
  CHECK(status_of(child) == 0);
}

static void enter(int space) {
  if (unshare(space) != 0 && unshare(CLONE_NEWUSER | space) != 0) _exit(77);
}

static void do_nothing(void) {}
static void become_nobody(void) { CHECK(setuid(65534) == 0); }
static void limit_memory(void) { setrlimit(RLIMIT_AS, &(struct rlimit){12 << 20, 12 << 20}); }

static void call_library(void* library) {
  CHECK(library != NULL);
  ((void (*)(void* (*)(void*), void*))dlsym(library, "run_in_thread"))(in_thread, (void*)kHalf);
}

static int is(const char* way) { return strcmp(arguments[1], way) == 0; }

static void start_processes(void) {
  int terminal = 0;
  pid_t child = 0;
  wordexp_t words;
  if (is("_Fork")) work_in_child(_Fork());
  if (is("forkpty")) work_in_child(forkpty(&terminal, NULL, NULL, NULL));
  if (is("daemon") && daemon(1, 1) == 0) elsewhere((void*)kHalf);
  if (is("bare_fork")) work_in_child((pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
  if (is("pid_fork")) enter(CLONE_NEWPID), work_in_child(fork());
  if (is("pid_exec")) enter(CLONE_NEWPID), run_child(do_nothing);
  if (is("ipc")) enter(CLONE_NEWIPC), run_child(do_nothing);
  if (is("user")) run_child(become_nobody);
  if (is("memory")) run_child(limit_memory);
  if (is("child")) run_child(do_nothing);
  if (is("exec")) execl(arguments[2], arguments[2], "all", NULL);
  for (int run = 0; is("brief") && run < kBriefRuns; ++run) {
    CHECK(posix_spawn(&child, arguments[2], NULL, NULL, (char*[]){arguments[2], "part", NULL}, environ) == 0);
    CHECK(status_of(child) == 0);
  }
  if (arguments[2] != NULL) setenv("WORKER", arguments[2], 1);
  if (is("system")) CHECK(system("exec \"$WORKER\" all") == 0);
  if (is("popen")) unsetenv("LD_PRELOAD"), CHECK(pclose(popen("\"$WORKER\" all", "r")) == 0);
  if (is("wordexp")) unsetenv("LD_PRELOAD"), CHECK(wordexp("$(\"$WORKER\" all)", &words, 0) == 0);
}

static void start_threads(void) {
  static char stack[64 << 10];
  if (is("deep_now")) call_library(dlopen(arguments[2], RTLD_NOW | RTLD_DEEPBIND));
  if (is("deep_lazy")) call_library(dlopen(arguments[2], RTLD_LAZY | RTLD_DEEPBIND));
  if (is("no_timer")) setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){0, 0}), pthread_join(spawn(in_thread, kHalf), NULL);
  int done = !is("bare_thread");
  if (!done) clone(in_bare_thread, stack + sizeof stack, CLONE_VM | CLONE_SIGHAND | CLONE_THREAD, &done);
  while (!__atomic_load_n(&done, __ATOMIC_ACQUIRE)) usleep(1000);
}

int main(int argc, char** argv) {
  CHECK(argc > 1);
  arguments = argv;
  if (is("all") || is("part")) return elsewhere((void*)(long)(is("all") ? kHalf : kHalf / kBriefRuns));
  if (!is("child")) toil(kHalf);
  start_processes();
  start_threads();
}
