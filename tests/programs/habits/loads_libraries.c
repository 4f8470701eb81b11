/* Opens and closes a library in a loop, and reads dlerror after other calls. */
#include "habit.h"

static void* load(void* rounds) {
  for (long i = 0; i < (long)rounds; ++i) {
    void* const library = dlopen("libm.so.6", RTLD_NOW);
    CHECK(library != NULL && ((double (*)(double))dlsym(library, "cbrt"))(8) == 2 && dlclose(library) == 0);
    toil(1);
  }
  return NULL;
}

int main(void) {
  const pthread_t thread = spawn(load, kUnits / 2);
  load((void*)(kUnits / 2));
  pthread_join(thread, NULL);
  CHECK(dlopen("libnowhere.so", RTLD_NOW) == NULL);
  usleep(1), fsync(-1);
  puts(dlerror());
}
