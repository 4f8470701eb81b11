/* shapes NAME: threads in one of several shapes that are easy to get wrong from outside. */
// flags: -D_GNU_SOURCE
#include <linux/io_uring.h>
#include <signal.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include "work.h"

FRAME void work(double seconds) {
  for (const double end = read_clock(CLOCK_THREAD_CPUTIME_ID) + seconds; read_clock(CLOCK_THREAD_CPUTIME_ID) < end;) {
    spin(100000);
  }
}

FRAME void import(void) { work(0.3); }
FRAME void export(void) { work(0.3); }

FRAME void renamed(void) {
  prctl(PR_SET_NAME, "importer");
  import();
  prctl(PR_SET_NAME, "exporter");
  export();
}

FRAME void copy_file(void) {
  char buffer[100000];
  __asm__ volatile("" : : "r"(buffer) : "memory");
  work(60);
}

FRAME void big_frame(void) { copy_file(); }

FRAME void in_fiber(void) { work(0.3); }

FRAME void fiber(void) {
  static char stack[1 << 16];
  ucontext_t home, away;
  getcontext(&away);
  away.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  away.uc_link = &home;
  makecontext(&away, in_fiber, 0);
  swapcontext(&home, &away);
}

static pthread_barrier_t barrier;

FRAME void* brief_job(void* unused) {
  pthread_barrier_wait(&barrier);
  work(0.0003);
  return unused;
}

FRAME void thousands(void) {
  enum { kThreads = 2000 };
  static pthread_t threads[kThreads];
  pthread_barrier_init(&barrier, NULL, kThreads + 1);
  for (int index = 0; index < kThreads; ++index) threads[index] = start("job", brief_job);
  usleep(700000);
  pthread_barrier_wait(&barrier);
  for (int index = 0; index < kThreads; ++index) pthread_join(threads[index], NULL);
  printf("%f\n", used_cpu());
}

static int set_of(int descriptor) {
  const int set = epoll_create1(0);
  epoll_ctl(set, EPOLL_CTL_ADD, descriptor, &(struct epoll_event){EPOLLIN});
  return set;
}

FRAME void await_request(int set) { epoll_wait(set, &(struct epoll_event){0}, 1, 5); }
FRAME void await_row(int set) { epoll_wait(set, &(struct epoll_event){0}, 1, 20); }

/* Waits for its client and for a lock in the same call, as a database's session does. */
FRAME void session(void) {
  int client[2];
  sigset_t none;
  sigemptyset(&none);
  socketpair(AF_UNIX, SOCK_STREAM, 0, client);
  const int requests = set_of(client[0]), latch = set_of(signalfd(-1, &none, 0));
  for (int round = 0; round < 30; ++round) {
    await_request(requests);
    await_row(latch);
  }
}

static int ring;

FRAME void* await_ring(void* unused) {
  syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0);
  return unused;
}

FRAME void idle_ring(void) {
  static char byte;
  int client[2];
  struct io_uring_params layout = {0};
  socketpair(AF_UNIX, SOCK_STREAM, 0, client);
  if ((ring = syscall(SYS_io_uring_setup, 1, &layout)) < 0) exit(77);
  char* const queue = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQ_RING);
  struct io_uring_sqe* const entry = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQES);
  *entry = (struct io_uring_sqe){.opcode = IORING_OP_RECV, .fd = client[0], .addr = (long)&byte, .len = 1};
  ++*(unsigned*)(queue + layout.sq_off.tail);
  start("loop", await_ring);
  work(0.3);
}

int main(int argc, char** argv) {
#define SHAPE(name) \
  if (argc > 1 && strcmp(argv[1], #name) == 0) name()
  announce();
  SHAPE(renamed);
  SHAPE(big_frame);
  SHAPE(fiber);
  SHAPE(thousands);
  SHAPE(session);
  SHAPE(idle_ring);
}
