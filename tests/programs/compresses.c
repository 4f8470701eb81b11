/* Leaves all of its work to the system's zlib, until it is ended. */
// flags: -lz
#include <stdlib.h>
#include <zlib.h>

#include "causal.h"

int main(void) {
  static unsigned char plain[1 << 14], packed[1 << 15];
  for (size_t index = 0; index < sizeof plain; ++index) plain[index] = rand() % 8;
  for (uLongf size = sizeof packed; compress(packed, &size, plain, sizeof plain) == Z_OK; size = sizeof packed)
    CAUSAL_PROGRESS_NAMED("block");
  return 1;
}
