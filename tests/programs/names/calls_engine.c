// Usage: calls_engine LIBRARY. Each unit of work is a call to the library.
#include <dlfcn.h>

#include "causal.h"

int main(int count, char** words) {
  void (*engine)(int) = (void (*)(int))dlsym(dlopen(words[count - 1], RTLD_NOW), "run_engine");
  for (;;) {
    engine(1);
    CAUSAL_PROGRESS;
  }
}
