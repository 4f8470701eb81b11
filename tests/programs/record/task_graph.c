/* Runs a graph of tasks, each in a thread or a process of its own, and prints when each began and ended its work.
 *
 *   task_graph threads|processes TASK...     a TASK is its work, then whom it waits for and how: 30s:0/pipe:2/mutex
 *   task_graph step NUMBER WORK              one task alone, for make to run
 *
 * Work is milliseconds of spinning, or with an `s`, of sleep. A task that is awaited by `join` is started by its
 * joiner. */
// flags: -D_GNU_SOURCE
#include <netinet/in.h>
#include <poll.h>
#include <semaphore.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

#include "work.h"

enum { kMostTasks = 12, kMostEdges = kMostTasks * kMostTasks };

struct edge {
  int from, to;
  const char* way;
  int ends[2];
  pthread_mutex_t mutex;
  pthread_cond_t condition;
  int is_done;
  sem_t semaphore;
};

struct graph {
  const char* work[kMostTasks];
  pthread_t threads[kMostTasks];
  pid_t processes[kMostTasks];
  int is_joined[kMostTasks];
  int edge_count;
  struct edge edges[kMostEdges];
  pthread_barrier_t start;
};

static struct graph* graph;
static int uses_processes;

#define TASK(number)                                                 \
  FRAME void task_##number(double length, int sleeps) {              \
    const double end = now() + length;                               \
    if (sleeps) usleep(length * 1e6);                                \
    while (now() < end) {                                            \
      for (int step = 0; step < 50000; ++step) __asm__ volatile(""); \
    }                                                                \
  }
// clang-format off
TASK(0) TASK(1) TASK(2) TASK(3) TASK(4) TASK(5) TASK(6) TASK(7) TASK(8) TASK(9) TASK(10) TASK(11)
static void (*const tasks[])(double, int) = {
    task_0, task_1, task_2, task_3, task_4, task_5, task_6, task_7, task_8, task_9, task_10, task_11};
// clang-format on

static void work(int task, const char* amount) {
  const double began = now();
  char* unit;
  const double length = strtod(amount, &unit) / 1000;
  tasks[task](length, *unit == 's');
  dprintf(STDOUT_FILENO, "%d %.6f %.6f\n", task, began, now());
}

static void check(int is_well) {
  if (!is_well) abort();
}

static int is(const struct edge* edge, const char* way) { return strcmp(edge->way, way) == 0; }

static void connect_ends(struct edge* edge, void* address, socklen_t length, socklen_t bound_length) {
  const int family = ((struct sockaddr*)address)->sa_family;
  const int listener = socket(family, SOCK_STREAM, 0);
  check(bind(listener, address, bound_length) == 0 && listen(listener, 1) == 0);
  check(getsockname(listener, address, &length) == 0);
  check(connect(edge->ends[1] = socket(family, SOCK_STREAM, 0), address, length) == 0);
  edge->ends[0] = accept(listener, NULL, NULL);
  close(listener);
}

static void open_edge(struct edge* edge) {
  pthread_mutexattr_t of_mutex;
  pthread_mutexattr_init(&of_mutex);
  pthread_mutexattr_setpshared(&of_mutex, uses_processes);
  pthread_mutex_init(&edge->mutex, &of_mutex);
  pthread_condattr_t of_condition;
  pthread_condattr_init(&of_condition);
  pthread_condattr_setpshared(&of_condition, uses_processes);
  pthread_cond_init(&edge->condition, &of_condition);
  sem_init(&edge->semaphore, uses_processes, 0);

  struct sockaddr_in loopback = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  struct sockaddr_un unnamed = {AF_UNIX};
  if (is(edge, "pipe") || is(edge, "stdio") || is(edge, "poll")) check(pipe(edge->ends) == 0);
  if (is(edge, "socketpair") || is(edge, "epoll")) check(socketpair(AF_UNIX, SOCK_STREAM, 0, edge->ends) == 0);
  if (is(edge, "eventfd")) edge->ends[0] = edge->ends[1] = eventfd(0, 0);
  if (is(edge, "tcp")) connect_ends(edge, &loopback, sizeof loopback, sizeof loopback);
  if (is(edge, "unix")) connect_ends(edge, &unnamed, sizeof unnamed, sizeof unnamed.sun_family);
  if (is(edge, "join")) graph->is_joined[edge->from] = 1;
}

static void* run_task(void* number);

static void start_task(long task) {
  if (!uses_processes) return check(pthread_create(&graph->threads[task], NULL, run_task, (void*)task) == 0);
  const pid_t child = fork();
  if (child == 0) exit(run_task((void*)task) != NULL);
  graph->processes[task] = child;
}

static void join_task(int task) {
  check(uses_processes ? waitpid(graph->processes[task], NULL, 0) > 0 : pthread_join(graph->threads[task], NULL) == 0);
}

FRAME void await(struct edge* edge) {
  uint64_t word;
  if (is(edge, "join")) {
    join_task(edge->from);
  } else if (is(edge, "mutex") || is(edge, "condition")) {
    pthread_mutex_lock(&edge->mutex);
    while (is(edge, "condition") && !edge->is_done) pthread_cond_wait(&edge->condition, &edge->mutex);
    pthread_mutex_unlock(&edge->mutex);
  } else if (is(edge, "semaphore")) {
    sem_wait(&edge->semaphore);
  } else if (is(edge, "stdio")) {
    check(fread(&word, sizeof word, 1, fdopen(edge->ends[0], "r")) == 1);
  } else if (is(edge, "poll")) {
    check(poll(&(struct pollfd){edge->ends[0], POLLIN}, 1, -1) == 1);
  } else if (is(edge, "epoll")) {
    const int set = epoll_create1(0);
    struct epoll_event event = {EPOLLIN, {edge}};
    check(epoll_ctl(set, EPOLL_CTL_ADD, edge->ends[0], &event) == 0 && epoll_wait(set, &event, 1, -1) == 1);
  } else {
    check(read(edge->ends[0], &word, sizeof word) == sizeof word);
  }
}

FRAME void release(struct edge* edge) {
  const uint64_t word = 1;
  if (is(edge, "mutex")) {
    pthread_mutex_unlock(&edge->mutex);
  } else if (is(edge, "condition")) {
    pthread_mutex_lock(&edge->mutex);
    edge->is_done = 1;
    pthread_cond_signal(&edge->condition);
    pthread_mutex_unlock(&edge->mutex);
  } else if (is(edge, "semaphore")) {
    sem_post(&edge->semaphore);
  } else if (is(edge, "stdio")) {
    FILE* const stream = fdopen(edge->ends[1], "w");
    check(fwrite(&word, sizeof word, 1, stream) == 1 && fflush(stream) == 0);
  } else if (!is(edge, "join")) {
    check(write(edge->ends[1], &word, sizeof word) == sizeof word);
  }
}

#define FOR_EDGES(condition)                                                              \
  for (struct edge* edge = graph->edges; edge < graph->edges + graph->edge_count; ++edge) \
    if (condition)

static void* run_task(void* number) {
  const int task = (long)number;
  FOR_EDGES(edge->from == task && is(edge, "mutex")) pthread_mutex_lock(&edge->mutex);
  if (!graph->is_joined[task]) pthread_barrier_wait(&graph->start);
  FOR_EDGES(edge->to == task && is(edge, "join")) start_task(edge->from);
  FOR_EDGES(edge->to == task) await(edge);
  work(task, graph->work[task]);
  FOR_EDGES(edge->from == task) release(edge);
  return NULL;
}

int main(int count, char** words) {
  if (strcmp(words[1], "step") == 0) return work(atoi(words[2]), words[3]), 0;
  uses_processes = strcmp(words[1], "processes") == 0;
  graph = mmap(NULL, sizeof *graph, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  const int task_count = count - 2;
  check(task_count <= kMostTasks);
  for (int task = 0; task < task_count; ++task) {
    graph->work[task] = strtok(strdup(words[task + 2]), ":");
    for (char* text; (text = strtok(NULL, ":")) != NULL;) {
      struct edge* const edge = &graph->edges[graph->edge_count++];
      *edge = (struct edge){atoi(text), task, strchr(text, '/') + 1};
      open_edge(edge);
    }
  }
  int first_count = 0;
  for (int task = 0; task < task_count; ++task) first_count += !graph->is_joined[task];
  pthread_barrierattr_t of_barrier;
  pthread_barrierattr_init(&of_barrier);
  pthread_barrierattr_setpshared(&of_barrier, uses_processes);
  pthread_barrier_init(&graph->start, &of_barrier, first_count);
  for (int task = 0; task < task_count; ++task) {
    if (!graph->is_joined[task]) start_task(task);
  }
  for (int task = 0; task < task_count; ++task) {
    if (!graph->is_joined[task]) join_task(task);
  }
  return 0;
}
