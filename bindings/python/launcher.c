/* The `causal` that pip puts on PATH. It becomes the real command, which lies in the package with its libraries.
 * A Python script in its place would change the signals and the locale that the profiled program inherits. */
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

/* Relative to the folder of scripts: a virtual environment, Fedora, Debian, and `pip install --target`. */
static const char* const kPackageFolders[] = {"../lib/" PYTHON_FOLDER "/site-packages",
                                              "../lib64/" PYTHON_FOLDER "/site-packages",
                                              "../lib/" PYTHON_FOLDER "/dist-packages", ".."};

int main(int count, char** arguments) {
  (void)count;
  char self[PATH_MAX] = "";
  const char* const folder = readlink("/proc/self/exe", self, sizeof self - 1) > 0 ? dirname(self) : ".";
  for (size_t i = 0; i < sizeof kPackageFolders / sizeof *kPackageFolders; ++i) {
    char command[2 * PATH_MAX];
    snprintf(command, sizeof command, "%s/%s/causalprof/bin/causal", folder, kPackageFolders[i]);
    execv(command, arguments);
  }
  fprintf(stderr, "causal: the package causalprof is not installed beside %s.\n  Install it again with pip.\n", folder);
  return 125;
}
