package main

/*
// Optimised C may use the frame pointer for anything.
#ifdef __x86_64__
#define STEP(i) __asm__ volatile("mov %0, %%rbp" : : "r"(i) : "rbp")
#else
#define STEP(i) __asm__ volatile("" : : "r"(i))
#endif

__attribute__((noinline)) void long_call(void) { for (long i = 0; i < 1500000; ++i) STEP(i); }
__attribute__((noinline)) void short_call(void) { for (long i = 0; i < 700000; ++i) STEP(i); }

void calledBack(void);
void call_back(void) { calledBack(); }
*/
import "C"

//go:noinline
func callC() {
	C.long_call()
	C.short_call()
	C.call_back()
}
