// Spends its time in one system call on two kinds of file, in page faults, and in user mode.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static char buffer[1 << 18];
static volatile long sink;

__attribute__((noinline)) static void read_zeros(int file) {
  for (int i = 0; i < 60; ++i) sink = read(file, buffer, sizeof buffer);
}

__attribute__((noinline)) static void read_random(int file) {
  for (int i = 0; i < 50; ++i) sink = read(file, buffer, 4096);
}

__attribute__((noinline)) static void touch_pages(void) {
  char* pages = mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int offset = 0; offset < 1 << 20; offset += 4096) pages[offset] = 1;
  sink = munmap(pages, 1 << 20);
}

__attribute__((noinline)) static void compute(void) {
  for (int i = 0; i < 300000; ++i) sink += i;
}

int main(int argc, char** argv) {
  const double seconds = argc > 1 ? atof(argv[1]) : 1;
  const int zeros = open("/dev/zero", O_RDONLY);
  const int noise = open("/dev/urandom", O_RDONLY);
  puts("ready");
  fflush(stdout);
  while (clock() < seconds * CLOCKS_PER_SEC) {
    read_zeros(zeros);
    read_random(noise);
    touch_pages();
    compute();
  }
  return 0;
}
