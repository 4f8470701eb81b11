/* Progress points for the causal profiler, for C and C++. There is nothing to link.
 *
 *   CAUSAL_PROGRESS;                 a unit of work is done; the point is named after its file and line
 *   CAUSAL_PROGRESS_NAMED("reply");  the same, with a name that several places may share
 *   CAUSAL_BEGIN("request");         a request begins, and ...
 *   CAUSAL_END("request");           ... ends: its mean latency is measured
 *   CAUSAL_BEGIN_ID("request", id);  with an integer or pointer that tells open requests apart, on any thread,
 *   CAUSAL_END_ID("request", id);    the median and the 99th percentile are measured too
 *
 * A name is read on the first visit to each place; an id is always evaluated, once.
 * Define CAUSAL_DISABLE to compile all points away.
 */
#ifndef CAUSAL_H
#define CAUSAL_H

#include <stdint.h>

#define CAUSAL_PROGRESS CAUSAL_PROGRESS_NAMED(__FILE__ ":" CAUSAL_DETAIL_TEXT(__LINE__))
#define CAUSAL_PROGRESS_NAMED(name) CAUSAL_DETAIL_VISIT(CAUSAL_KIND_PROGRESS, name, 0)
#define CAUSAL_BEGIN(name) CAUSAL_DETAIL_VISIT(CAUSAL_KIND_BEGIN, name, 0)
#define CAUSAL_END(name) CAUSAL_DETAIL_VISIT(CAUSAL_KIND_END, name, 0)
#define CAUSAL_BEGIN_ID(name, id) CAUSAL_DETAIL_VISIT(CAUSAL_KIND_BEGIN_ID, name, id)
#define CAUSAL_END_ID(name, id) CAUSAL_DETAIL_VISIT(CAUSAL_KIND_END_ID, name, id)

/* The runtime's interface, for bindings to other languages. It exports
 *   const struct causal_point* _causal_point(int kind, const char* name);
 * which may return null. Each visit is then point->visit(point, id). */
enum causal_kind {
  CAUSAL_KIND_PROGRESS = 1,
  CAUSAL_KIND_BEGIN = 2,
  CAUSAL_KIND_END = 3,
  CAUSAL_KIND_BEGIN_ID = 4,
  CAUSAL_KIND_END_ID = 5
};

struct causal_point {
  void (*visit)(const struct causal_point* point, uint64_t id);
};

#define CAUSAL_DETAIL_QUOTE(text) #text
#define CAUSAL_DETAIL_TEXT(number) CAUSAL_DETAIL_QUOTE(number)

#if defined(CAUSAL_DISABLE) || !defined(__linux__)
#define CAUSAL_DETAIL_VISIT(kind, name, id) ((void)sizeof(name), (void)(id))
#else
#include <dlfcn.h>
#include <errno.h>
#include <string.h>

/* A place's state is 0 before its first visit, 1 with no profiler, and otherwise the address of its point. */
#define CAUSAL_DETAIL_VISIT(kind, name, id)                                                  \
  do {                                                                                       \
    static uintptr_t causal_detail_state;                                                    \
    const uint64_t causal_detail_id = (uint64_t)(id);                                        \
    if (__builtin_expect(__atomic_load_n(&causal_detail_state, __ATOMIC_RELAXED) != 1, 0)) { \
      causal_detail_visit(&causal_detail_state, kind, name, causal_detail_id);               \
    }                                                                                        \
  } while (0)

/* The address of one of the runtime's functions, or null. Leaves errno and dlerror with nothing new. */
static __inline__ void* causal_detail_lookup(const char* symbol) {
  const int error = errno;
  void* const address = dlsym(NULL, symbol);
  if (address == NULL) (void)dlerror();
  errno = error;
  return address;
}

__attribute__((noinline, unused)) static uintptr_t causal_detail_find(int kind, const char* name) {
  const struct causal_point* (*find)(int, const char*);
  const struct causal_point* point = NULL;
  void* const address = causal_detail_lookup("_causal_point");
  memcpy(&find, &address, sizeof find);
  if (address != NULL) point = find(kind, name);
  return point != NULL ? (uintptr_t)point : 1;
}

/* Inlined, so that the runtime can tell places apart by their return addresses. */
__attribute__((always_inline)) static __inline__ void causal_detail_visit(uintptr_t* place, int kind, const char* name,
                                                                          uint64_t id) {
  uintptr_t state = __atomic_load_n(place, __ATOMIC_ACQUIRE);
  if (state == 0) __atomic_store_n(place, state = causal_detail_find(kind, name), __ATOMIC_RELEASE);
  if (state != 1) ((const struct causal_point*)state)->visit((const struct causal_point*)state, id);
}
#endif

#endif
