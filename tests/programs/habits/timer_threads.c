/* Works only in the threads that libc starts for a timer, and gets each expiry once, with its own value. */
#include <semaphore.h>

#include "habit.h"

static sem_t done;
static int sum;

static void on_expiry(union sigval value) {
  toil(kUnits / 20);
  sum += value.sival_int;
  sem_post(&done);
}

int main(void) {
  sem_init(&done, 0, 0);
  for (int round = 1; round <= 10; ++round) {
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD, .sigev_notify_function = on_expiry, .sigev_value.sival_int = round};
    timer_t timer;
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 && event.sigev_notify_function == on_expiry);
    CHECK(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1000}, NULL) == 0);
    CHECK(sem_wait(&done) == 0 && timer_delete(timer) == 0);
  }
  printf("%d\n", sum);
}
