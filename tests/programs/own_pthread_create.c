// flags: -shared -fPIC
#include <errno.h>
#include <stdio.h>

int pthread_create(void) { return puts("its own"), EAGAIN; }
