#include "wallclock/stacks/perf_stacks.h"

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <ctime>

namespace causal::wallclock {
namespace {

/// A record's size must fit in 16 bits.
constexpr std::uint32_t kStackBytes = 60 << 10;
/// Room for the samples of a few rounds, and the most that kernel.perf_event_mlock_kb allows by default.
constexpr std::size_t kRingBytes = 512 << 10;

/// A PERF_RECORD_SAMPLE up to its stack bytes, which are followed by how many of them are valid.
struct SampleStart {
  perf_event_header header;
  std::int32_t pid;
  std::int32_t tid;
  std::uint64_t time;
  std::uint64_t abi;
  outside::RegisterFile registers;
  std::uint64_t dump_size;
};

std::size_t mapping_size() { return sysconf(_SC_PAGESIZE) + kRingBytes; }

perf_event_attr software_event(std::uint64_t which, bool sees_kernel) {
  perf_event_attr attributes{.type = PERF_TYPE_SOFTWARE, .config = which};
  attributes.exclude_kernel = sees_kernel ? 0 : 1;
  attributes.use_clockid = 1;
  attributes.clockid = CLOCK_MONOTONIC;
  return attributes;
}

}  // namespace

/// Held by an event on ourselves that counts nothing.
class PerfStacks::Ring {
 public:
  explicit Ring(int core) : core_(core), owner_(software_event(PERF_COUNT_SW_DUMMY, false), 0, core) {
    void* const mapping = mmap(nullptr, mapping_size(), PROT_READ | PROT_WRITE, MAP_SHARED, owner_.descriptor(), 0);
    if (mapping != MAP_FAILED) control_ = static_cast<perf_event_mmap_page*>(mapping);
  }
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;
  ~Ring() {
    if (is_mapped()) munmap(control_, mapping_size());
  }

  [[nodiscard]] int core() const { return core_; }
  [[nodiscard]] bool core_is_online() const { return owner_.is_open(); }
  [[nodiscard]] bool is_mapped() const { return control_ != nullptr; }
  [[nodiscard]] bool receive_from(const process::PerfEvent& event) const {
    return ioctl(event.descriptor(), PERF_EVENT_IOC_SET_OUTPUT, owner_.descriptor()) == 0;
  }

  void drain(const std::function<void(StackSnapshot&)>& take) {
    const std::uint64_t head = std::atomic_ref(control_->data_head).load(std::memory_order_acquire);
    SampleStart sample{};
    for (std::uint64_t tail = control_->data_tail; tail < head; tail += sample.header.size) {
      copy_out(tail, std::as_writable_bytes(std::span(&sample, 1)));
      if (sample.header.size == 0) break;
      if (sample.header.type != PERF_RECORD_SAMPLE || sample.abi != PERF_SAMPLE_REGS_ABI_64) continue;
      std::uint64_t valid = 0;
      copy_out(tail + sizeof sample + sample.dump_size, std::as_writable_bytes(std::span(&valid, 1)));
      std::vector<std::byte> stack(std::min<std::uint64_t>({valid, sample.dump_size, kStackBytes}));
      copy_out(tail + sizeof sample, stack);
      const outside::RegisterFile registers = outside::registers_from_perf(sample.registers);
      StackSnapshot snapshot{sample.tid, Nanoseconds(sample.time),
                             (sample.header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL, registers,
                             process::StackMemory(stack_pointer(registers), std::move(stack))};
      take(snapshot);
    }
    std::atomic_ref(control_->data_tail).store(head, std::memory_order_release);
  }

 private:
  void copy_out(std::uint64_t position, std::span<std::byte> bytes) const {
    const std::byte* ring = reinterpret_cast<const std::byte*>(control_) + control_->data_offset;
    const std::size_t start = position % kRingBytes;
    const std::size_t before_wrap = std::min(bytes.size(), kRingBytes - start);
    std::copy_n(ring + start, before_wrap, bytes.begin());
    std::copy_n(ring, bytes.size() - before_wrap, bytes.begin() + static_cast<std::ptrdiff_t>(before_wrap));
  }

  int core_;
  process::PerfEvent owner_;
  perf_event_mmap_page* control_ = nullptr;
};

PerfStacks::PerfStacks(Nanoseconds period) : period_(period) {}
PerfStacks::~PerfStacks() = default;

void PerfStacks::open_rings() {
  sees_kernel_ = process::PerfEvent(software_event(PERF_COUNT_SW_DUMMY, true), 0).is_open();
  for (int core = 0, cores = static_cast<int>(sysconf(_SC_NPROCESSORS_CONF)); core < cores; ++core) {
    auto ring = std::make_unique<Ring>(core);
    if (!ring->core_is_online()) continue;
    // With a core left out, so would be the work that is done there.
    if (!ring->is_mapped()) return rings_.clear();
    rings_.push_back(std::move(ring));
  }
}

PerfStacks::Events PerfStacks::watch(int tid) {
  if (!std::exchange(has_tried_, true)) open_rings();
  perf_event_attr attributes = software_event(PERF_COUNT_SW_TASK_CLOCK, sees_kernel_);
  attributes.sample_period = period_.count();
  attributes.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  attributes.sample_regs_user = outside::perf_register_mask();
  attributes.sample_stack_user = kStackBytes;
  // Files of /proc keep to the lower half of the descriptors, and all else needs some too.
  const long highest_descriptor = sysconf(_SC_OPEN_MAX) * 3 / 4;
  Events events;
  for (const std::unique_ptr<Ring>& ring : rings_) {
    const process::PerfEvent& event = events.emplace_back(attributes, tid, ring->core());
    if (event.descriptor() > highest_descriptor || !ring->receive_from(event)) return {};
  }
  return events;
}

void PerfStacks::drain(const std::function<void(StackSnapshot&)>& take) {
  for (const std::unique_ptr<Ring>& ring : rings_) ring->drain(take);
}

}  // namespace causal::wallclock
