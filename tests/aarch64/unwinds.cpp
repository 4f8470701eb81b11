// Compares the unwinder with libgcc's. It uses no GoogleTest, of which a cross compiler has no library.
#include <alloca.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "libcausal/runtime/sampling/tick_signal.h"
#include "libcausal/runtime/system.h"
#include "libcausal/unwind/aarch64_exit_search.h"
#include "libcausal/unwind/call_site.h"
#include "libcausal/unwind/unwind.h"

// Like the one in the kernel's vDSO, it has no unwind table. QEMU's own lies in no file.
extern "C" void signal_trampoline();
extern "C" void linkage_stub();
asm(R"(
  .pushsection .text
  .balign 4
  .globl signal_trampoline, linkage_stub
  nop
signal_trampoline:
  mov x8, #139
  svc #0
linkage_stub:
  adrp x16, linkage_stub
  ldr x17, [x16]
  add x16, x16, #0
  br x17
  .popsection
)");

namespace causal::unwind {
namespace {

const char* current_case;

void expect(bool is_true, const char* what) {
  if (is_true) return;
  dprintf(STDOUT_FILENO, "failed %s: %s\n", current_case, what);
  _exit(1);
}

Rule rule_at(std::uint64_t pc) {
  dl_find_object object{};
  if (_dl_find_object(reinterpret_cast<void*>(pc), &object) != 0) return {};
  const auto* const begin = static_cast<std::byte*>(object.dlfo_map_start);
  return find_rule({begin, static_cast<std::byte*>(object.dlfo_map_end), static_cast<std::byte*>(object.dlfo_eh_frame),
                    reinterpret_cast<std::uint64_t>(begin)},
                   pc);
}

bool read_own(std::uint64_t address, std::uint64_t& word) {
  word = *reinterpret_cast<const std::uint64_t*>(address);
  return true;
}

[[gnu::noinline]] void compare() {
  constexpr int kMostFrames = 64;
  void* theirs[kMostFrames];
  const int depth = backtrace(theirs, kMostFrames);
  Registers registers = current_registers();
  auto read = [](std::uint64_t address, std::uint64_t& word) { return read_own(address, word); };
  for (int frame = 1; frame < depth; ++frame) {
    expect(step(rule_at(registers.lookup_pc()), registers, read) == Step::kStepped, "the stack is cut");
    expect(registers.pc == reinterpret_cast<std::uint64_t>(theirs[frame]), "a caller differs");
    const bool was_called = !registers.pc_is_exact && theirs[frame] != signal_trampoline;
    if (was_called) expect(call_before(CodeReader::through(read), registers.pc).is_call, "a call is not recognised");
  }
  expect(step(rule_at(registers.lookup_pc()), registers, read) == Step::kEnd, "the stack does not end");
}

void keep(void* pointer) { asm volatile("" : : "r"(pointer) : "memory"); }

[[gnu::noinline]] void in_odd_frame(std::size_t size) {
  alignas(256) char large[70000];
  keep(large);
  keep(alloca(size));
  compare();
}

void in_thread() {
  pthread_t thread;
  const auto routine = [](void* none) { return compare(), none; };
  expect(pthread_create(&thread, nullptr, routine, nullptr) == 0 && pthread_join(thread, nullptr) == 0, "no thread");
}

void in_libc() {
  int values[] = {2, 1};
  qsort(values, 2, sizeof(int), [](const void*, const void*) { return compare(), 0; });
}

/// Its return address is in x30 alone.
[[gnu::noinline]] void signal_from_leaf(int pid) { runtime::kernel(SYS_kill, pid, SIGUSR1); }

void in_handler() {
  constexpr unsigned long kHasRestorer = 0x04000000;
  static volatile bool has_run;
  const auto handler = [](int) { compare(), has_run = true; };
  const runtime::KernelAction action{.handler = reinterpret_cast<void*>(+handler),
                                     .flags = kHasRestorer,
                                     .restorer = reinterpret_cast<void*>(signal_trampoline)};
  runtime::kernel(SYS_rt_sigaction, SIGUSR1, &action, nullptr, sizeof action.mask);
  signal_from_leaf(getpid());
  expect(has_run, "the handler did not run");
}

void on_other_stack() {
  alignas(16) static char stack[1 << 16];
  causal_call_on_stack(
      nullptr, [](void*) { compare(); }, std::end(stack));
}

void in_linkage_stub() {
  auto read = &read_own;
  for (int offset = 0; offset < 16; offset += 4) {
    Registers registers{
        .pc = reinterpret_cast<std::uint64_t>(linkage_stub) + offset, .sp = 64, .lr = 8, .lr_known = true};
    const Rule rule = aarch64::rule_at_exit(CodeReader::through(read), registers.pc);
    expect(step(rule, registers, read) == Step::kStepped && registers.pc == 8 && registers.sp == 64, "no caller");
  }
}

/// Just after a register was saved, either may say that it is unchanged.
bool agrees(const Rule& found, const Rule& known) {
  for (int column = 0; column < Rule::kColumns; ++column) {
    const bool are_saved = found.saved[column] == Saved::kAtSp && known.saved[column] == Saved::kAtCfa;
    if (are_saved && found.operand[column] != known.cfa_offset + known.operand[column]) return false;
  }
  return found.cfa_offset == known.cfa_offset;
}

/// The tables of libc say what reading its code should find.
void without_tables() {
  dl_find_object libc{};
  expect(_dl_find_object(dlsym(RTLD_NEXT, "qsort"), &libc) == 0, "no libc");
  const auto begin = reinterpret_cast<std::uint64_t>(libc.dlfo_map_start);
  const auto end = reinterpret_cast<std::uint64_t>(libc.dlfo_eh_frame);
  auto read = [=](std::uint64_t address, std::uint64_t& word) {
    return address >= begin && address < end && read_own(address, word);
  };
  int right = 0;
  int wrong = 0;
  int all = 0;
  for (std::uint64_t pc = begin; pc < end; pc += 4 * 23) {
    const Rule known = rule_at(pc);
    const bool is_padding = *reinterpret_cast<const std::uint32_t*>(pc) == 0xd503201f;
    if (is_padding || known.kind != Rule::Kind::kFound || known.cfa_register != processor::kSp) continue;
    ++all;
    const Rule found = aarch64::rule_at_exit(CodeReader::through(read), pc);
    if (found.kind == Rule::Kind::kFound && found.cfa_register == processor::kSp)
      ++(agrees(found, known) ? right : wrong);
  }
  dprintf(STDOUT_FILENO, "of %d places in libc, %d are read rightly and %d wrongly\n", all, right, wrong);
  expect(right > all * 8 / 10 && wrong < all / 1000, "too few are right");
}

void run(const char* name, void (*place)()) {
  current_case = name;
  place();
}

}  // namespace
}  // namespace causal::unwind

int main() {
  using namespace causal::unwind;
  run("in main", compare);
  run("in a large, variable and realigned frame", [] { in_odd_frame(getpid() % 100 + 1); });
  run("in libc", in_libc);
  run("in a handler", in_handler);
  run("on another stack", on_other_stack);
  run("in a thread", in_thread);
  run("in a linkage stub", in_linkage_stub);
  run("without tables", without_tables);
}
