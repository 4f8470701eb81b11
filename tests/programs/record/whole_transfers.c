/* Moves numbered blocks with each blocking call that a stop can cut short, until its input ends. Fails if a call
   returns early, or a byte is lost or doubled. With an argument, it only writes the blocks to its output. */
// flags: -D_GNU_SOURCE
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include "work.h"

enum { kSize = 2 << 20 };
enum Way { kWrite, kWritev, kSend, kSendmsg, kSendfile, kWays };

static unsigned numbers[kSize / sizeof(unsigned)];
static int file;
static int ends[kWays][2];

static void require(int holds, const char* what, long way) {
  if (holds) return;
  fprintf(stderr, "%s %ld\n", what, way);
  _exit(1);
}

static ssize_t put(enum Way way, int to) {
  char* const bytes = (char*)numbers;
  struct iovec parts[] = {
      {bytes, 1000}, {bytes, 0}, {bytes + 1000, kSize / 2}, {bytes + 1000 + kSize / 2, kSize / 2 - 1000}};
  if (way == kWrite) return write(to, bytes, kSize);
  if (way == kWritev) return writev(to, parts, 4);
  if (way == kSend) return send(to, bytes, kSize, 0);
  if (way == kSendmsg) return sendmsg(to, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 4}, 0);
  return sendfile(to, file, &(off_t){0}, kSize);
}

FRAME void* produce(void* way) {
  for (;; spin(200000)) require(put((long)way, ends[(long)way][1]) == kSize, "short write", (long)way);
  return NULL;
}

FRAME void* consume(void* argument) {
  const long way = (long)argument;
  for (char* const block = malloc(kSize);;) {
    ssize_t size = 0;
    while (way <= kWritev && size < kSize) size += read(ends[way][0], block + size, kSize - size);
    if (way > kWritev) size = recv(ends[way][0], block, kSize, MSG_WAITALL);
    require(size == kSize, "short read", way);
    require(memcmp(block, numbers, kSize) == 0, "wrong bytes", way);
  }
  return NULL;
}

/* An ignored signal reaches a thread only while it is traced. */
FRAME void* make_noise(void* unused) {
  for (;; usleep(1000)) kill(getpid(), SIGWINCH);
  return unused;
}

int main(int argc, char** argv) {
  for (unsigned index = 0; index < kSize / sizeof *numbers; ++index) numbers[index] = index & 0x7f7f7f7f;
  if (argc > 1) {
    announce();
    ends[kWrite][1] = STDOUT_FILENO;
    produce((void*)kWrite);
  }
  file = memfd_create("numbers", 0);
  require(write(file, numbers, kSize) == kSize, "no file", 0);
  for (long way = 0; way < kWays; ++way) {
    require((way <= kWritev ? pipe(ends[way]) : socketpair(AF_UNIX, SOCK_STREAM, 0, ends[way])) == 0, "no channel",
            way);
    pthread_t thread;
    pthread_create(&thread, NULL, produce, (void*)way);
    pthread_create(&thread, NULL, consume, (void*)way);
  }
  start("noise", make_noise);
  announce();
  while (getchar() != EOF) continue;
}
