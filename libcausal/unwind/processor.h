#pragma once

#if defined(__x86_64__)
#include "libcausal/unwind/x86_64.h"
#elif defined(__aarch64__)
#include "libcausal/unwind/aarch64.h"
#else
#error "causal can unwind stacks on x86-64 and AArch64 only"
#endif
