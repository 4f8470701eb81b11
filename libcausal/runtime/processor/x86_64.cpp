// causal_call_on_stack: see system.h.
#if defined(__x86_64__)
asm(R"(
  .pushsection .text
  .globl causal_call_on_stack
  .hidden causal_call_on_stack
  .type causal_call_on_stack, @function
causal_call_on_stack:
  .cfi_startproc
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  mov %rdx, %rsp
  call *%rsi
  leave
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
  .size causal_call_on_stack, . - causal_call_on_stack
  .popsection
)");
#endif
