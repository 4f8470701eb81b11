/* Does all of its work before and after main. */
#include "habit.h"

__attribute__((constructor)) static void before(void) { pthread_join(spawn(toiler, kUnits / 2), NULL); }

__attribute__((destructor)) static void after(void) {
  toil(kUnits / 2);
  puts("after main");
}

int main(void) { return 4; }
