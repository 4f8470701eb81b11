#include "libcausal/runtime/loading/entry_patches.h"

#include <sys/mman.h>

#include "libcausal/runtime/runtime.h"

namespace causal::runtime {
namespace {

constexpr std::size_t kCountingSize = sizeof processor::kCountingCode;
constexpr std::size_t kMaxStubs = protocol::ModuleBoard::kMaxPatches;

struct Stub {
  std::byte* code;
  std::uint64_t patched;
};

Stub stubs[kMaxStubs];
std::atomic<std::size_t> stub_count{0};

/// A page that a 32-bit jump from `address` reaches. It is sought below first, since the heap grows above a program.
std::byte* map_page_near(std::uint64_t address) {
  constexpr std::int64_t kStep = 1 << 20;
  constexpr std::int64_t kReach = 1 << 30;
  constexpr std::int64_t kLowest = 1 << 16;
  for (const std::int64_t step : {-kStep, kStep}) {
    for (std::int64_t distance = step; distance > -kReach && distance < kReach; distance += step) {
      const auto place = static_cast<std::int64_t>(address & ~(process.page_size - 1)) + distance;
      if (place < kLowest) break;
      std::byte* const page = map_memory(place, process.page_size, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE);
      if (page != nullptr) return page;
    }
  }
  return nullptr;
}

bool write_distance(std::byte* field, const std::byte* from, std::uint64_t to) {
  const auto distance = static_cast<std::int64_t>(to - reinterpret_cast<std::uint64_t>(from));
  const auto narrow = static_cast<std::int32_t>(distance);
  __builtin_memcpy(field, &narrow, sizeof narrow);
  return narrow == distance;
}

/// A library that is loaded again at the same place gets its old stub, so that a loop of `dlopen` takes no memory.
std::byte* page_for(std::uint64_t patched) {
  const std::size_t count = stub_count.load(kRelaxed);
  for (std::size_t i = 0; i < count; ++i) {
    if (stubs[i].patched != patched) continue;
    return kernel(SYS_mprotect, stubs[i].code, process.page_size, PROT_READ | PROT_WRITE) == 0 ? stubs[i].code
                                                                                               : nullptr;
  }
  std::byte* const page = count < kMaxStubs ? map_page_near(patched) : nullptr;
  if (page == nullptr) return nullptr;
  stubs[count] = {page, patched};
  stub_count.store(count + 1, std::memory_order_release);
  return page;
}

std::byte* build_stub(const protocol::EntryPatch& patch, std::uint64_t bias, const void* counter) {
  std::byte* const stub = page_for(bias + patch.address);
  if (stub == nullptr) return nullptr;
  std::byte* const moved = stub + kCountingSize;
  __builtin_memcpy(stub, processor::kCountingCode, kCountingSize);
  __builtin_memcpy(stub + processor::kCounterField, &counter, sizeof counter);
  __builtin_memcpy(moved, patch.moved, patch.moved_size);
  for (const protocol::EntryPatch::Fixup& fixup : std::span(patch.fixups, patch.fixup_count)) {
    if (!write_distance(moved + fixup.field, moved + fixup.instruction_end, bias + fixup.target)) return nullptr;
  }
  return kernel(SYS_mprotect, stub, process.page_size, PROT_READ | PROT_EXEC) == 0 ? stub : nullptr;
}

bool is_patched(const std::byte* code) {
  std::int32_t distance = 0;
  __builtin_memcpy(&distance, code + 1, sizeof distance);
  const std::byte* const target = code + processor::kJumpSize + distance;
  return code[0] == std::byte{processor::kJumpOpcode} &&
         std::any_of(stubs, stubs + stub_count.load(kRelaxed), [=](const Stub& stub) { return stub.code == target; });
}

bool apply(const protocol::EntryPatch& patch, std::uint64_t bias, const void* counter) {
  auto* const code = reinterpret_cast<std::byte*>(bias + patch.address);
  if (is_patched(code)) return true;
  if (__builtin_memcmp(code, patch.replaced, patch.replaced_size) != 0) return false;
  const std::byte* const stub = build_stub(patch, bias, counter);
  std::byte jump[sizeof(std::int32_t) + 1] = {std::byte{processor::kJumpOpcode}};
  if (stub == nullptr || !write_distance(jump + 1, code + sizeof jump, reinterpret_cast<std::uint64_t>(stub))) {
    return false;
  }
  const std::uint64_t first_page = (bias + patch.address) & ~(process.page_size - 1);
  const std::uint64_t size = bias + patch.address + sizeof jump - first_page;
  if (kernel(SYS_mprotect, first_page, size, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) return false;
  __builtin_memcpy(code, jump, sizeof jump);
  kernel(SYS_mprotect, first_page, size, PROT_READ | PROT_EXEC);
  return true;
}

}  // namespace

void apply_entry_patches(ModuleId module, std::uint64_t bias) {
  if (!processor::kCanPatch) return;
  protocol::ModuleBoard& board = process.shared->modules;
  const std::uint32_t count = board.patch_count.load(std::memory_order_acquire);
  for (auto& patch : std::span(board.patches, std::min(count, protocol::ModuleBoard::kMaxPatches))) {
    if (patch.module != module) continue;
    const auto& counter = process.shared->points.counters[patch.point % protocol::PointBoard::kMaxPoints].visits;
    if (!apply(patch.entry, bias, &counter)) patch.refused.store(true, kRelaxed);
  }
}

bool leave_stub(std::uint64_t& pc, std::uint64_t& sp) {
  for (const Stub& stub : std::span(stubs, stub_count.load(std::memory_order_acquire))) {
    const std::uint64_t offset = pc - reinterpret_cast<std::uint64_t>(stub.code);
    if (offset >= process.page_size) continue;
    // Inside the moved instructions the stack may be in any state; the unwinder then fails, and says so.
    if (offset > 0 && offset < kCountingSize) sp += sizeof sp;
    pc = stub.patched;
    return true;
  }
  return false;
}

}  // namespace causal::runtime
