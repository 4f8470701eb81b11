#include "wallclock/stacks/perf_stacks.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "libcausal/languages/kernel/kernel_frames.h"

namespace causal::wallclock {
namespace {

/// A record's size must fit in 16 bits.
constexpr std::uint32_t kStackBytes = 60 << 10;
/// Room for the samples of a few rounds, and the most that kernel.perf_event_mlock_kb allows by default.
constexpr std::size_t kRingBytes = 512 << 10;

}  // namespace

perf_event_attr stack_event(Nanoseconds period, std::uint32_t stack_bytes, bool sees_kernel) {
  perf_event_attr attributes = software_event(PERF_COUNT_SW_TASK_CLOCK, sees_kernel);
  attributes.sample_period = period.count();
  attributes.sample_type =
      PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  attributes.sample_regs_user = outside::perf_register_mask();
  attributes.sample_stack_user = stack_bytes;
  return attributes;
}

std::optional<StackSnapshot> read_snapshot(const perf_event_header& header, PerfRing::Fields fields) {
  fields.skip(sizeof(std::int32_t));  // The process.
  const auto tid = fields.take<std::int32_t>();
  const Nanoseconds time(fields.take<std::int64_t>());
  std::vector<std::uint64_t> in_kernel;
  std::vector<std::uint64_t> in_program;
  fields.take_chain(in_kernel, in_program);
  if (fields.take<std::uint64_t>() != PERF_SAMPLE_REGS_ABI_64) return std::nullopt;
  const outside::RegisterFile registers = outside::registers_from_perf(fields.take<outside::RegisterFile>());

  // The stack's bytes are followed by how many of them are valid.
  const auto room = fields.take<std::uint64_t>();
  PerfRing::Fields after = fields;
  after.skip(room);
  std::vector<std::byte> stack(std::min<std::uint64_t>({after.take<std::uint64_t>(), room, kStackBytes}));
  fields.copy(stack);
  process::StackMemory memory(stack_pointer(registers), std::move(stack));

  // The program's part of the chain starts with its pc, and then has an entry for each frame pointer.
  const auto [fp, passed] = memory.leave_by_frame_pointers(frame_pointer(registers));
  const auto beyond = std::span(in_program).subspan(std::min(1 + passed, in_program.size()));
  memory.set_chain({fp, {beyond.begin(), beyond.end()}});
  const bool is_in_kernel = (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
  return StackSnapshot{tid, time, is_in_kernel, registers, std::move(memory), std::move(in_kernel)};
}

/// Held by an event on ourselves that counts nothing.
struct PerfStacks::Ring {
  explicit Ring(int its_core) : core(its_core) {}

  int core;
  process::PerfEvent owner{software_event(PERF_COUNT_SW_DUMMY, false), 0, core};
  PerfRing samples{owner, kRingBytes};

  [[nodiscard]] bool receive_from(const process::PerfEvent& event) const {
    return ioctl(event.descriptor(), PERF_EVENT_IOC_SET_OUTPUT, owner.descriptor()) == 0;
  }
};

PerfStacks::PerfStacks(Nanoseconds period) : period_(period) {}
PerfStacks::~PerfStacks() = default;

void PerfStacks::open_rings() {
  sees_kernel_ = process::PerfEvent(software_event(PERF_COUNT_SW_DUMMY, true), 0).is_open();
  names_kernel_ = languages::kernel::are_frames_available();
  for (int core = 0, cores = static_cast<int>(sysconf(_SC_NPROCESSORS_CONF)); core < cores; ++core) {
    auto ring = std::make_unique<Ring>(core);
    if (!ring->owner.is_open()) continue;
    // With a core left out, so would be the work that is done there.
    if (!ring->samples.is_mapped()) return rings_.clear();
    rings_.push_back(std::move(ring));
  }
}

PerfStacks::Events PerfStacks::watch(int tid) {
  if (!std::exchange(has_tried_, true)) open_rings();
  perf_event_attr attributes = stack_event(period_, kStackBytes, sees_kernel_);
  attributes.exclude_callchain_kernel = names_kernel_ ? 0 : 1;
  // Files of /proc keep to the lower half of the descriptors, and all else needs some too.
  const long highest_descriptor = sysconf(_SC_OPEN_MAX) * 3 / 4;
  Events events;
  for (const std::unique_ptr<Ring>& ring : rings_) {
    const process::PerfEvent& event = events.emplace_back(attributes, tid, ring->core);
    if (event.descriptor() > highest_descriptor || !ring->receive_from(event)) return {};
  }
  return events;
}

void PerfStacks::drain(const std::function<void(StackSnapshot&)>& take) {
  for (const std::unique_ptr<Ring>& ring : rings_) {
    ring->samples.drain([&](const perf_event_header& header, PerfRing::Fields fields) {
      if (std::optional<StackSnapshot> snapshot = read_snapshot(header, fields)) take(*snapshot);
    });
  }
}

}  // namespace causal::wallclock
