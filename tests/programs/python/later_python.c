// Looks like a Python that is yet to come, of whose objects nothing is known.
#include <stdlib.h>
#include <time.h>

// NOLINTBEGIN(readability-identifier-naming): CPython's names.
const unsigned long Py_Version = 0x036300f0;
int Py_IsInitialized(void) { return 1; }
void* PyGILState_GetThisThreadState(void) { abort(); }
// NOLINTEND(readability-identifier-naming)

int main(void) {
  while (clock() < CLOCKS_PER_SEC / 5) {
  }
  return 0;
}
