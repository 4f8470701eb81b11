/* Uses OpenMP loops, barriers, critical sections and tasks. */
// flags: -fopenmp
#include "habit.h"

int main(void) {
  long sum = 0;
  for (int round = 0; round < kUnits / 8; ++round) {
#pragma omp parallel for schedule(dynamic) num_threads(2) reduction(+ : sum)
    for (int i = 0; i < 4; ++i) toil(1), sum += i;
#pragma omp parallel num_threads(2)
    {
#pragma omp critical
      ++sum;
#pragma omp barrier
#pragma omp single
#pragma omp taskloop
      for (int i = 0; i < 4; ++i) toil(1);
    }
  }
  printf("%ld\n", sum);
}
