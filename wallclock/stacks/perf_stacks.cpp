#include "wallclock/stacks/perf_stacks.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <ctime>
#include <optional>

namespace causal::wallclock {
namespace {

/// A record's size must fit in 16 bits.
constexpr std::uint32_t kDumpBytes = 60 << 10;
/// Room for the samples of a few rounds.
constexpr std::size_t kRingBytes = 512 << 10;

/// A PERF_RECORD_SAMPLE up to its stack bytes, which are followed by how many of them are valid.
struct SampleStart {
  perf_event_header header;
  std::uint64_t time;
  std::uint64_t abi;
  outside::RegisterFile registers;
  std::uint64_t dump_size;
};

std::size_t mapping_size() { return sysconf(_SC_PAGESIZE) + kRingBytes; }

}  // namespace

PerfStacks::PerfStacks(int tid, Nanoseconds period) : tid_(tid) {
  perf_event_attr attributes{.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK};
  attributes.sample_period = period.count();
  attributes.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  attributes.sample_regs_user = outside::perf_register_mask();
  attributes.sample_stack_user = kDumpBytes;
  attributes.use_clockid = 1;
  attributes.clockid = CLOCK_MONOTONIC;
  std::optional<process::PerfEvent> event;  // Once mapped, it needs no descriptor.
  if (!event.emplace(attributes, tid).is_open()) {
    attributes.exclude_kernel = 1;
    sees_kernel_ = false;
    if (!event.emplace(attributes, tid).is_open()) return;
  }
  void* mapping = mmap(nullptr, mapping_size(), PROT_READ | PROT_WRITE, MAP_SHARED, event->descriptor(), 0);
  if (mapping != MAP_FAILED) control_ = static_cast<perf_event_mmap_page*>(mapping);
}

PerfStacks::~PerfStacks() {
  if (works()) munmap(control_, mapping_size());
}

void PerfStacks::copy_out(std::uint64_t position, std::span<std::byte> bytes) const {
  const std::byte* ring = reinterpret_cast<const std::byte*>(control_) + control_->data_offset;
  const std::size_t start = position % kRingBytes;
  const std::size_t before_wrap = std::min(bytes.size(), kRingBytes - start);
  std::copy_n(ring + start, before_wrap, bytes.begin());
  std::copy_n(ring, bytes.size() - before_wrap, bytes.begin() + static_cast<std::ptrdiff_t>(before_wrap));
}

void PerfStacks::drain(const std::function<void(StackSnapshot&)>& take) {
  if (!works()) return;
  const std::uint64_t head = std::atomic_ref(control_->data_head).load(std::memory_order_acquire);
  SampleStart sample{};
  for (std::uint64_t tail = control_->data_tail; tail < head; tail += sample.header.size) {
    copy_out(tail, std::as_writable_bytes(std::span(&sample, 1)));
    if (sample.header.size == 0) break;
    if (sample.header.type != PERF_RECORD_SAMPLE || sample.abi != PERF_SAMPLE_REGS_ABI_64) continue;
    std::uint64_t valid = 0;
    copy_out(tail + sizeof sample + sample.dump_size, std::as_writable_bytes(std::span(&valid, 1)));
    std::vector<std::byte> stack(std::min<std::uint64_t>({valid, sample.dump_size, kDumpBytes}));
    copy_out(tail + sizeof sample, stack);
    const outside::RegisterFile registers = outside::registers_from_perf(sample.registers);
    StackSnapshot snapshot{tid_, Nanoseconds(sample.time),
                           (sample.header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL, registers,
                           process::StackMemory(stack_pointer(registers), std::move(stack))};
    take(snapshot);
  }
  std::atomic_ref(control_->data_tail).store(head, std::memory_order_release);
}

}  // namespace causal::wallclock
