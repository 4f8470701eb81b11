/* A service that runs until its input ends. Two threads hand each other work; with `busy`, more call `tiny`.
 * For each line of input it says whether its code is as it was at the start, and how many units it has done. */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static sem_t asked, answered;
static _Atomic long units;
static volatile long sink;

__attribute__((noinline)) void finish_unit(void) { ++units; }

/* Its first instruction is one byte long, so threads are often stopped within the first five. */
long tiny(long value);
__asm__(
    ".text; .p2align 4; .globl tiny; .type tiny, @function; tiny: .cfi_startproc;"
    "push %rbx; mov %rdi, %rbx; push %rbp; lea 1(%rbx), %rax; pop %rbp; pop %rbx; ret;"
    ".cfi_endproc; .size tiny, . - tiny");

static void* answer(void* unused) {
  for (;; sem_post(&answered)) {
    sem_wait(&asked);
    usleep(3000); /* the slow step */
  }
  return unused;
}

static void* ask(void* unused) {
  for (;; finish_unit()) {
    sem_post(&asked);
    sem_wait(&answered);
  }
  return unused;
}

static void* call_tiny(void* unused) {
  for (long value = 0;; ++value) {
    if (tiny(value) != value + 1) _exit(3);
    sink = value;
  }
  return unused;
}

int main(int argc, char** argv) {
  enum { kEntrySize = 8 };
  char entries[2][kEntrySize];
  memcpy(entries[0], (const void*)finish_unit, kEntrySize);
  memcpy(entries[1], (const void*)tiny, kEntrySize);
  sem_init(&asked, 0, 0);
  sem_init(&answered, 0, 0);
  pthread_t thread;
  pthread_create(&thread, NULL, answer, NULL);
  pthread_create(&thread, NULL, ask, NULL);
  for (int callers = 0; argc > 1 && strcmp(argv[1], "busy") == 0 && callers < 4; ++callers)
    pthread_create(&thread, NULL, call_tiny, NULL);
  for (char line[16]; fgets(line, sizeof line, stdin) != NULL; fflush(stdout)) {
    const int is_same = memcmp(entries[0], (const void*)finish_unit, kEntrySize) == 0 &&
                        memcmp(entries[1], (const void*)tiny, kEntrySize) == 0;
    printf("%d %s %ld\n", getpid(), is_same ? "unchanged" : "patched", units);
  }
  return 0;
}
