/* call_paths SECONDS: four call paths that take 60, 25, 7.5 and 7.5% of the CPU time. */
// flags: -D_GNU_SOURCE
#include "work.h"

FRAME void shared(long steps) { spin(steps); }
FRAME void path_a(long unit) { spin(24 * unit); }
FRAME void path_b(long unit) { spin(10 * unit); }
FRAME void path_c(long unit) { shared(3 * unit); }
FRAME void path_d(long unit) { shared(3 * unit); }

int main(int argc, char** argv) {
  announce();
  for (const double end = now() + (argc > 1 ? atof(argv[1]) : 1); now() < end;) {
    path_a(50000);
    path_b(50000);
    path_c(50000);
    path_d(50000);
  }
}
