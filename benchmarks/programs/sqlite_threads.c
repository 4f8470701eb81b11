/* sqlite_threads SECONDS [quiet]: two threads, each with an SQLite database of its own in memory, that share nothing.
 * `quiet` turns SQLITE_CONFIG_MEMSTATUS off. Link with -lsqlite3. */
#include <pthread.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "causal.h"

static void execute(sqlite3* database, const char* statement) {
  if (sqlite3_exec(database, statement, NULL, NULL, NULL) != SQLITE_OK) abort();
}

static void* serve(void* unused) {
  sqlite3* database = NULL;
  if (sqlite3_open(":memory:", &database) != SQLITE_OK) abort();
  execute(database, "CREATE TABLE stock (id INTEGER PRIMARY KEY, name TEXT, amount INTEGER)");
  for (long order = 0;; ++order) {
    char statement[200];
    snprintf(
        statement, sizeof statement,
        "REPLACE INTO stock VALUES (%ld, 'item %ld', %ld); SELECT sum(amount) FROM stock WHERE id BETWEEN %ld AND %ld",
        order % 1000, order, order % 7, order % 990, order % 990 + 10);
    execute(database, statement);
    CAUSAL_PROGRESS_NAMED("order");
  }
  return unused;
}

int main(int argc, char** argv) {
  if (argc < 2 || (argc > 2 && sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0) != SQLITE_OK)) return 2;
  pthread_t threads[2];
  for (int index = 0; index < 2; ++index) pthread_create(&threads[index], NULL, serve, NULL);
  sleep(atoi(argv[1]));
  _exit(0);
}
