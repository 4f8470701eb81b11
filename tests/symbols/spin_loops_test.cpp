#include <gtest/gtest.h>

#include "libcausal/symbols/x86_64.h"

namespace causal::symbols {
namespace {

bool is_one_spin(const std::string& code) {
  return x86_64::spin_loops({0, code}) == std::vector<AddressRange>{{0, code.size()}};
}

bool has_no_spin(const std::string& code) { return x86_64::spin_loops({0, code}).empty(); }

TEST(SpinLoops, ALoopThatOnlyRereadsMemoryWaits) {
  // again: mov rax, [rdi]; cmp rdx, rax; ja again
  EXPECT_TRUE(is_one_spin("\x48\x8b\x07\x48\x39\xc2\x77\xf8"));
  // again: pause; movzx r9d, byte [rdi]; test r9b, r9b; jz again
  EXPECT_TRUE(is_one_spin("\xf3\x90\x44\x0f\xb6\x0f\x45\x84\xc9\x74\xf5"));
}

TEST(SpinLoops, OneThatPausesMayGiveUpAfterSomeTurns) {
  // again: cmp [rdi], esi; jne out; pause; dec ecx; jnz again; out:
  EXPECT_TRUE(is_one_spin("\x39\x37\x75\x06\xf3\x90\xff\xc9\x75\xf6"));
}

TEST(SpinLoops, ALoopThatOnlyTriesALockWaits) {
  // again: mov eax, edx; xchg [rdi], al; test al, al; jnz again
  EXPECT_TRUE(is_one_spin("\x89\xd0\x86\x07\x84\xc0\x75\xf8"));
  // again: xor eax, eax; lock cmpxchg [rdi], edx; jnz again
  EXPECT_TRUE(is_one_spin("\x31\xc0\xf0\x0f\xb1\x17\x75\xf8"));
}

TEST(SpinLoops, AtomicUpdatesAreWork) {
  // again: mov eax, [rdi]; lea edx, [rax + 1]; lock cmpxchg [rdi], edx; jnz again
  EXPECT_TRUE(has_no_spin("\x8b\x07\x8d\x50\x01\xf0\x0f\xb1\x17\x75\xf5"));
  // again: mov [rsi], rax; lock cmpxchg [rdi], rsi; jnz again
  EXPECT_TRUE(has_no_spin("\x48\x89\x06\xf0\x48\x0f\xb1\x37\x75\xf6"));
  // again: lock cmpxchg [rdi], edx; jnz again
  EXPECT_TRUE(has_no_spin("\xf0\x0f\xb1\x17\x75\xfa"));
}

TEST(SpinLoops, SearchesAndDelaysAreWork) {
  // again: mov rdi, [rdi]; test rdi, rdi; jnz again
  EXPECT_TRUE(has_no_spin("\x48\x8b\x3f\x48\x85\xff\x75\xf8"));
  // again: add r8d, 1; cmp byte [rdi + r8], 0x20; jne again
  EXPECT_TRUE(has_no_spin("\x41\x83\xc0\x01\x42\x80\x3c\x07\x20\x75\xf5"));
  // again: pause; inc eax; cmp eax, [rdi]; jl again
  EXPECT_TRUE(has_no_spin("\xf3\x90\xff\xc0\x3b\x07\x7c\xf8"));
  // again: mov eax, [rdi]; dec eax; mov [rdi], eax; jnz again
  EXPECT_TRUE(has_no_spin("\x8b\x07\xff\xc8\x89\x07\x75\xf8"));
  // again: dec dword [rdi]; jnz again
  EXPECT_TRUE(has_no_spin("\xff\x0f\x75\xfc"));
}

}  // namespace
}  // namespace causal::symbols
