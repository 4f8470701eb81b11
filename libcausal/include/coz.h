/* Coz's macros on top of causal.h, for source that includes "coz.h". */
#ifndef COZ_H
#define COZ_H

#include "causal.h"

#define COZ_PROGRESS CAUSAL_PROGRESS
#define COZ_PROGRESS_NAMED(name) CAUSAL_PROGRESS_NAMED(name)
#define COZ_BEGIN(name) CAUSAL_BEGIN(name)
#define COZ_END(name) CAUSAL_END(name)

/* Around a way of waiting that the runtime cannot see, which then needs no fine ticks. */
#define COZ_PRE_BLOCK CAUSAL_DETAIL_CALL("_coz_pre_block", (void), ())
#define COZ_POST_BLOCK(woken_by_thread) CAUSAL_DETAIL_CALL("_coz_post_block", (int), (woken_by_thread))
#define COZ_CATCH_UP CAUSAL_DETAIL_CALL("_coz_add_delays", (void), ())

#if defined(CAUSAL_DISABLE) || !defined(__linux__)
#define CAUSAL_DETAIL_CALL(symbol, parameters, arguments) ((void)0)
#else
/* NOLINTBEGIN(bugprone-macro-parentheses): the parameters and the arguments bring their own. */
#define CAUSAL_DETAIL_CALL(symbol, parameters, arguments)                                      \
  do {                                                                                         \
    static uintptr_t causal_detail_state;                                                      \
    uintptr_t causal_detail_address = __atomic_load_n(&causal_detail_state, __ATOMIC_RELAXED); \
    if (causal_detail_address == 0) {                                                          \
      causal_detail_address = (uintptr_t)causal_detail_lookup(symbol);                         \
      if (causal_detail_address == 0) causal_detail_address = 1;                               \
      __atomic_store_n(&causal_detail_state, causal_detail_address, __ATOMIC_RELAXED);         \
    }                                                                                          \
    if (causal_detail_address != 1) ((void(*) parameters)causal_detail_address) arguments;     \
  } while (0)
/* NOLINTEND(bugprone-macro-parentheses) */
#endif

#endif
