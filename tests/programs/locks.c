/* Two threads meet at a lock that is a variable, and at the locks of a table on the heap. Nobody wants `quiet`. */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "causal.h"

static pthread_mutex_t journal_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t* buckets;
static __thread pthread_mutex_t quiet = PTHREAD_MUTEX_INITIALIZER;

static void* write_journal(void* unused) {
  for (;; usleep(100)) {
    pthread_mutex_lock(&journal_mutex);
    usleep(2000);
    pthread_mutex_unlock(&journal_mutex);
    CAUSAL_PROGRESS_NAMED("entry");
  }
  return unused;
}

static void* fill_table(void* unused) {
  for (unsigned key = 0;; ++key) {
    pthread_rwlock_wrlock(&buckets[key % 2]); /* a bucket */
    pthread_mutex_lock(&quiet);
    usleep(2000);
    pthread_mutex_unlock(&quiet);
    pthread_rwlock_unlock(&buckets[key % 2]);
  }
  return unused;
}

int main(void) {
  buckets = calloc(2, sizeof *buckets);
  pthread_t thread;
  for (int filler = 0; filler < 3; ++filler) pthread_create(&thread, NULL, fill_table, NULL);
  pthread_create(&thread, NULL, write_journal, NULL);
  write_journal(NULL);
}
