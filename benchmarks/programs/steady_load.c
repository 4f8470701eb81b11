/* steady_load KIND ROUNDS IDLE [HZ]: two threads work 40 frames deep, beside IDLE sleepers. For each line of input they
 * do ROUNDS rounds, and it prints the share of the time that went to interruptions, its memory in kB, and the seconds.
 * KIND is compute, locks, calls, allocations or paced. With HZ, each of the two gets a signal that often, whose handler
 * is empty: the least that sampling can cost. */
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>

#include "tests/programs/record/work.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t gate;
static const char* kind;
static long rounds;
static int hertz;
static _Atomic long lost_nanoseconds;

static void ignore(int number) { (void)number; }

static void start_signals(void) {
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF};
  event._sigev_un._tid = gettid();
  const struct itimerspec period = {{0, 1000000000 / hertz}, {0, 1000000000 / hertz}};
  timer_t timer;
  signal(SIGPROF, ignore);
  if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0 || timer_settime(timer, 0, &period, NULL) != 0) abort();
}

/* A few microseconds of work. */
FRAME void one_step(void) {
  if (strcmp(kind, "locks") == 0) {
    pthread_mutex_lock(&mutex);
    spin(50);
    pthread_mutex_unlock(&mutex);
  }
  if (strcmp(kind, "allocations") == 0) {
    for (size_t size = 32; size <= 512; size *= 2) {
      void* volatile block = malloc(size);
      free(block);
    }
  }
  if (strcmp(kind, "calls") != 0) return spin(3000);
  for (int count = 0; count < 8; ++count) syscall(SYS_getppid);
}

/* A step that takes twice the usual time was interrupted. Unlike the total, that does not vary with a shared host. */
FRAME void one_round(void) {
  double usual = 1, lost = 0;
  double last = now();
  for (int step = 0; step < 300; ++step) {
    one_step();
    const double length = now() - last;
    last += length;
    if (length > 2 * usual) lost += length - usual;
    if (length < usual) usual = length;
  }
  lost_nanoseconds += (long)(lost * 1e9);
  if (strcmp(kind, "paced") == 0) usleep(9000);
}

FRAME void descend(int depth) {
  if (depth > 0) return descend(depth - 1);
  for (;;) {
    pthread_barrier_wait(&gate);
    for (long round = 0; round < rounds; ++round) one_round();
    pthread_barrier_wait(&gate);
  }
}

FRAME void* work(void* unused) {
  if (hertz > 0) start_signals();
  descend(40);
  return unused;
}

FRAME void* rest(void* unused) {
  for (;;) pause();
  return unused;
}

int main(int argc, char** argv) {
  if (argc < 4) return 2;
  kind = argv[1];
  hertz = argc > 4 ? atoi(argv[4]) : 0;
  for (int count = atoi(argv[3]); count > 0; --count) start("idle", rest);
  rounds = atol(argv[2]);
  pthread_barrier_init(&gate, NULL, 3);
  start("work", work);
  start("work", work);
  for (char line[16]; fgets(line, sizeof line, stdin) != NULL; fflush(stdout)) {
    lost_nanoseconds = 0;
    const double begin = now();
    pthread_barrier_wait(&gate);
    pthread_barrier_wait(&gate);
    const double seconds = now() - begin;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%f %ld %f\n", (double)lost_nanoseconds / 2e9 / seconds, usage.ru_maxrss, seconds);
  }
}
