/* Two threads hand a turn back and forth, far too fast for each wake to be stored, beside a third that holds nobody up.
 *
 *   relay pipe|semaphore ROUNDS STEPS
 *
 * For each line of input it runs that many rounds, and prints the seconds of `long_leg`, of `short_leg` and in all. */
#include <semaphore.h>
#include <string.h>

#include "work.h"

static int uses_pipes, pipes[2][2];
static sem_t semaphores[2];
static long rounds, steps;
static double seconds[2];

static void give_turn(int to) {
  if (uses_pipes ? write(pipes[to][1], "", 1) != 1 : sem_post(&semaphores[to]) != 0) abort();
}

static void await_turn(int own) {
  char byte;
  if (uses_pipes ? read(pipes[own][0], &byte, 1) != 1 : sem_wait(&semaphores[own]) != 0) abort();
}

FRAME void long_leg(void) { spin(3 * steps); }
FRAME void short_leg(void) { spin(steps); }

static void run_legs(int own, void (*leg)(void)) {
  for (long round = 0; round < rounds; ++round) {
    await_turn(own);
    const double began = now();
    leg();
    seconds[own] += now() - began;
    give_turn(1 - own);
  }
}

static void* second_runner(void* unused) { return run_legs(1, short_leg), unused; }

FRAME void* bystander(void* unused) {
  for (;; usleep(20000)) spin(1000000);
  return unused;
}

int main(int count, char** words) {
  if (count != 4 || pipe(pipes[0]) != 0 || pipe(pipes[1]) != 0) return 2;
  uses_pipes = strcmp(words[1], "pipe") == 0;
  rounds = atol(words[2]);
  steps = atol(words[3]);
  sem_init(&semaphores[0], 0, 0);
  sem_init(&semaphores[1], 0, 0);
  start("bystander", bystander);
  give_turn(0);
  for (char line[8]; fgets(line, sizeof line, stdin) != NULL; fflush(stdout)) {
    seconds[0] = seconds[1] = 0;
    const double began = now();
    const pthread_t second = start("second", second_runner);
    run_legs(0, long_leg);
    pthread_join(second, NULL);
    printf("%.6f %.6f %.6f\n", seconds[0], seconds[1], now() - began);
  }
  return 0;
}
