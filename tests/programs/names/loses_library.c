// Usage: loses_library WAY MILLISECONDS LIBRARY OTHER. Works in a library that its path does not lead to.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum { kForbidden = 3 };

typedef void Engine(int milliseconds);

static void* load_from_memory(const char* library) {
  char path[32];
  const int copy = memfd_create("engine", 0);
  sendfile(copy, open(library, O_RDONLY), NULL, 1 << 20);
  snprintf(path, sizeof path, "/proc/self/fd/%d", copy);
  void* handle = dlopen(path, RTLD_NOW);
  close(copy);
  return handle;
}

/// Outside the new namespace, `other` stays what it was.
static void* load_in_namespace(const char* library, const char* other) {
  if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0 || mount(library, other, NULL, MS_BIND, NULL) != 0) exit(kForbidden);
  return dlopen(other, RTLD_NOW);
}

/// As programs do to get huge pages.
static void move_to_anonymous_memory(void* code) {
  const size_t size = getpagesize();
  void* page = (void*)((uintptr_t)code & -size);
  void* copy = memcpy(mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), page, size);
  mprotect(copy, size, PROT_READ | PROT_EXEC);
  mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, page);
}

int main(int count, char** words) {
  if (count != 5) return 2;
  const char *way = words[1], *library = words[3], *other = words[4];
  void* handle = strcmp(way, "memory") == 0      ? load_from_memory(library)
                 : strcmp(way, "namespace") == 0 ? load_in_namespace(library, other)
                                                 : dlopen(library, RTLD_NOW);
  Engine* engine = (Engine*)dlsym(handle, "run_engine");
  if (strcmp(way, "deleted") == 0) unlink(library);
  if (strcmp(way, "replaced") == 0) rename(other, library);
  if (strcmp(way, "moved") == 0) move_to_anonymous_memory(engine);
  dlclose(dlopen("libm.so.6", RTLD_NOW));
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  puts("ready");
  fflush(stdout);
  engine(atoi(words[2]));
}
