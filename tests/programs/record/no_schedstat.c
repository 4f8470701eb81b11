/* Preloaded, it makes the kernel seem to have no schedstat files. */
// flags: -shared -fPIC -D_GNU_SOURCE -U_FORTIFY_SOURCE
#include <errno.h>
#include <linux/fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int open(const char* path, int flags, unsigned mode) {
  if (strstr(path, "/schedstat") == NULL) return syscall(SYS_openat, AT_FDCWD, path, flags, mode);
  errno = ENOENT;
  return -1;
}
