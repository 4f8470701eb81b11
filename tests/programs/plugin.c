/* Built as a library with PLUGIN defined, and as the program that opens it. */
#include <dlfcn.h>

#ifdef PLUGIN
__attribute__((noinline)) void plugin_step(void) {
  for (volatile int turn = 0; turn < 200000; turn = turn + 1) {
  }
}
#else
int main(int argc, char** argv) {
  void (*const step)(void) = (void (*)(void))dlsym(dlopen(argv[argc - 1], RTLD_NOW), "plugin_step");
  for (int i = 0; i < 2000; ++i) step();
}
#endif
