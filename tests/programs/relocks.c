/* One thread takes a recursive mutex that it already holds, as SQLite does for each column. Nobody ever waits. */
#define _GNU_SOURCE
#include <pthread.h>

#include "causal.h"

static pthread_mutex_t connection = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

__attribute__((noinline)) static void read_row(void) {
  for (int column = 0; column < 10000; ++column) {
    pthread_mutex_lock(&connection);
    pthread_mutex_unlock(&connection);
  }
}

int main(void) {
  pthread_mutex_lock(&connection);
  for (;;) {
    read_row();
    CAUSAL_PROGRESS_NAMED("row");
  }
}
