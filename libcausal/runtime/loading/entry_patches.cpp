// A thread may be stopped anywhere among the instructions that a jump replaces. So where threads run, only the first
// instruction is written over. The bytes after it stay as they are and double as the jump's distance, and the stub is
// put wherever that leads. Prefixes move the jump along, which gives a few places to choose from.
#include "libcausal/runtime/loading/entry_patches.h"

#include <dlfcn.h>
#include <sys/mman.h>

#include <algorithm>

#include "libcausal/runtime/runtime.h"

extern "C" void* __libc_stack_end;

namespace causal::runtime {
namespace {

using processor::kJumpSize;

constexpr std::size_t kCountingSize = sizeof processor::kCountingCode;
constexpr std::size_t kMaxStubs = protocol::ModuleBoard::kMaxPatches;
constexpr std::size_t kWord = sizeof(std::uint64_t);
constexpr std::uint64_t kCacheLine = 64;
constexpr int kAnyAccess = PROT_READ | PROT_WRITE | PROT_EXEC;

/// Stubs stay for good, since a thread may be inside one.
struct Stub {
  AddressRange code;
  std::uint64_t patched;
  std::size_t changed;  ///< How many bytes there are ours; 0 while the patch is out.
  std::byte original[kWord];
  std::byte jump[kWord];
};

Stub stubs[kMaxStubs];
std::atomic<std::size_t> stub_count{0};

std::span<Stub> all_stubs() { return {stubs, stub_count.load(std::memory_order_acquire)}; }
std::byte* bytes_at(std::uint64_t address) { return reinterpret_cast<std::byte*>(address); }
std::uint64_t page_of(std::uint64_t address) { return address & ~(process.page_size - 1); }

bool protect(AddressRange range, int access) {
  return kernel(SYS_mprotect, page_of(range.begin), range.end - page_of(range.begin), access) == 0;
}

bool have_page(std::uint64_t page) {
  // The main stack may yet grow this far.
  constexpr std::uint64_t kStackRoom = 256 << 20;
  const auto holds_page = [=](const Stub& stub) { return page_of(stub.code.begin) <= page && page < stub.code.end; };
  if (std::ranges::any_of(all_stubs(), holds_page)) return true;
  if (reinterpret_cast<std::uint64_t>(__libc_stack_end) - page < kStackRoom) return false;
  return map_memory(page, process.page_size, PROT_READ | PROT_EXEC,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE) != nullptr;
}

/// A function that is patched again gets its old stub, so that a loop of `dlopen` takes no memory.
Stub* stub_at(AddressRange code, std::uint64_t patched) {
  constexpr std::uint64_t kLowest = 1 << 16;
  for (Stub& stub : all_stubs()) {
    if (stub.patched == patched && stub.code.begin == code.begin && stub.code.end == code.end) return &stub;
    if (stub.code.begin < code.end && code.begin < stub.code.end) return nullptr;
  }
  const std::size_t count = all_stubs().size();
  const std::uint64_t last_page = page_of(code.end - 1);
  if (count == kMaxStubs || code.begin < kLowest || !have_page(page_of(code.begin))) return nullptr;
  if (last_page != page_of(code.begin) && !have_page(last_page)) return nullptr;
  stubs[count] = {.code = code, .patched = patched};
  stub_count.store(count + 1, std::memory_order_release);
  return &stubs[count];
}

/// One that a 32-bit jump reaches. It is sought below first, since the heap grows above a program.
Stub* stub_near(std::uint64_t patched, std::size_t size) {
  constexpr std::int64_t kStep = 1 << 20;
  constexpr std::int64_t kReach = 1 << 30;
  for (const std::int64_t step : {-kStep, kStep}) {
    for (std::int64_t distance = step; distance > -kReach && distance < kReach; distance += step) {
      const std::uint64_t place = page_of(patched) + distance;
      if (Stub* const stub = stub_at({place, place + size}, patched)) return stub;
    }
  }
  return nullptr;
}

bool write_distance(std::byte* field, std::uint64_t from, std::uint64_t to) {
  const auto distance = static_cast<std::int64_t>(to - from);
  const auto narrow = static_cast<std::int32_t>(distance);
  __builtin_memcpy(field, &narrow, sizeof narrow);
  return narrow == distance;
}

bool fill_stub(const Stub& stub, const protocol::EntryPatch& patch, std::uint64_t bias, const void* counter) {
  std::byte code[kCountingSize + protocol::EntryPatch::kMaxMoved];
  __builtin_memcpy(code, processor::kCountingCode, kCountingSize);
  __builtin_memcpy(code + processor::kCounterField, &counter, sizeof counter);
  __builtin_memcpy(code + kCountingSize, patch.moved, patch.moved_size);
  for (const protocol::EntryPatch::Fixup& fixup : std::span(patch.fixups, patch.fixup_count)) {
    const std::uint64_t end = stub.code.begin + kCountingSize + fixup.instruction_end;
    if (!write_distance(code + kCountingSize + fixup.field, end, bias + fixup.target)) return false;
  }
  if (!protect(stub.code, kAnyAccess)) return false;
  __builtin_memcpy(bytes_at(stub.code.begin), code, stub.code.end - stub.code.begin);
  return protect(stub.code, PROT_READ | PROT_EXEC);
}

/// Within a cache line it takes one store, so that other threads see all of the change or none.
bool write_code(std::uint64_t address, const std::byte* bytes, std::size_t size) {
  const std::uint64_t line_end = (address | (kCacheLine - 1)) + 1;
  const bool fits_line = address + size <= line_end;
  if ((!fits_line && process.settings.is_standby) || !protect({address, address + size}, kAnyAccess)) return false;
  if (fits_line) {
    const std::uint64_t begin = std::min(address, line_end - kWord);
    std::uint64_t word = 0;
    __builtin_memcpy(&word, bytes_at(begin), kWord);
    __builtin_memcpy(reinterpret_cast<std::byte*>(&word) + (address - begin), bytes, size);
    *reinterpret_cast<volatile std::uint64_t*>(begin) = word;
  } else {
    __builtin_memcpy(bytes_at(address), bytes, size);
  }
  protect({address, address + size}, PROT_READ | PROT_EXEC);
  return true;
}

bool is_in_place(const Stub& stub) {
  dl_find_object object;
  return stub.changed > 0 && _dl_find_object(bytes_at(stub.patched), &object) == 0 &&
         __builtin_memcmp(bytes_at(stub.patched), stub.jump, stub.changed) == 0;
}

/// The stub for a jump after `prefixes` bytes, with the jump that leads there. Only `free` bytes may change.
Stub* plan_jump(std::uint64_t address, std::size_t size, std::size_t free, std::size_t prefixes) {
  std::int32_t distance = 0;
  __builtin_memcpy(&distance, bytes_at(address + prefixes + 1), sizeof distance);
  const std::uint64_t jump_end = address + prefixes + kJumpSize;
  const bool is_free = prefixes + kJumpSize <= free;
  Stub* const stub =
      is_free ? stub_near(address, size) : stub_at({jump_end + distance, jump_end + distance + size}, address);
  if (stub == nullptr) return nullptr;
  std::fill_n(stub->jump, prefixes, std::byte{processor::kIdlePrefix});
  stub->jump[prefixes] = std::byte{processor::kJumpOpcode};
  write_distance(stub->jump + prefixes + 1, jump_end, stub->code.begin);
  stub->changed = prefixes + (is_free ? kJumpSize : 1);
  __builtin_memcpy(stub->original, bytes_at(address), stub->changed);
  return stub;
}

bool apply(const protocol::EntryPatch& patch, std::uint64_t bias, const void* counter) {
  const std::uint64_t address = bias + patch.address;
  if (std::ranges::any_of(all_stubs(), [=](const Stub& stub) { return stub.patched == address && is_in_place(stub); }))
    return true;
  if (__builtin_memcmp(bytes_at(address), patch.replaced, patch.replaced_size) != 0) return false;
  const std::size_t free = process.settings.is_standby ? patch.first_size : patch.replaced_size;
  for (std::size_t prefixes = 0; prefixes < (free < kJumpSize ? free : 1); ++prefixes) {
    Stub* const stub = plan_jump(address, kCountingSize + patch.moved_size, free, prefixes);
    if (stub == nullptr) continue;
    if (fill_stub(*stub, patch, bias, counter) && write_code(address, stub->jump, stub->changed)) return true;
    stub->changed = 0;
  }
  return false;
}

}  // namespace

void apply_entry_patches(ModuleId module, std::uint64_t bias) {
  protocol::ModuleBoard& board = process.shared->modules;
  const std::uint32_t count = board.patch_count.load(std::memory_order_acquire);
  for (std::uint32_t index = 0; index < std::min(count, protocol::ModuleBoard::kMaxPatches); ++index) {
    const protocol::ModuleBoard::Patch& patch = board.patches[index];
    if (patch.module != module) continue;
    const auto& counter = process.shared->points.counters[patch.point % protocol::PointBoard::kMaxPoints].visits;
    if (processor::kCanPatch && apply(patch.entry, bias, &counter)) continue;
    send_struct({.kind = protocol::RecordKind::kRefusedPatch, .time = now(), .value = index},
                bias + patch.entry.address);
    if (!process.settings.is_standby) await_reading();
  }
}

void remove_entry_patches() {
  for (Stub& stub : all_stubs()) {
    if (is_in_place(stub)) write_code(stub.patched, stub.original, stub.changed);
    stub.changed = 0;
  }
}

bool leave_stub(std::uint64_t& pc, std::uint64_t& sp) {
  for (const Stub& stub : all_stubs()) {
    if (!stub.code.contains(pc)) continue;
    // Inside the moved instructions the stack may be in any state; the unwinder then fails, and says so.
    if (pc > stub.code.begin && pc < stub.code.begin + kCountingSize) sp += sizeof sp;
    pc = stub.patched;
    return true;
  }
  return false;
}

}  // namespace causal::runtime
