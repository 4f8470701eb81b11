// causal_call_on_stack: see system.h.
#if defined(__aarch64__)
asm(R"(
  .pushsection .text
  .balign 4
  .globl causal_call_on_stack
  .hidden causal_call_on_stack
  .type causal_call_on_stack, %function
causal_call_on_stack:
  .cfi_startproc
  stp x29, x30, [sp, #-16]!
  .cfi_def_cfa_offset 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  mov x29, sp
  .cfi_def_cfa_register x29
  mov sp, x2
  blr x1
  mov sp, x29
  ldp x29, x30, [sp], #16
  .cfi_def_cfa sp, 0
  ret
  .cfi_endproc
  .size causal_call_on_stack, . - causal_call_on_stack
  .popsection
)");
#endif
