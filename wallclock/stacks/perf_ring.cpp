#include "wallclock/stacks/perf_ring.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <ctime>

namespace causal::wallclock {

perf_event_attr software_event(std::uint64_t which, bool sees_kernel) {
  perf_event_attr attributes{.type = PERF_TYPE_SOFTWARE, .config = which};
  attributes.exclude_kernel = sees_kernel ? 0 : 1;
  attributes.use_clockid = 1;
  attributes.clockid = CLOCK_MONOTONIC;
  return attributes;
}

void PerfRing::Fields::copy(std::span<std::byte> bytes) {
  const std::size_t start = position_ % ring_.size();
  const std::size_t before_wrap = std::min(bytes.size(), ring_.size() - start);
  std::ranges::copy(ring_.subspan(start, before_wrap), bytes.begin());
  std::ranges::copy(ring_.first(bytes.size() - before_wrap), bytes.subspan(before_wrap).begin());
  position_ += bytes.size();
}

void PerfRing::Fields::take_chain(std::vector<std::uint64_t>& in_kernel, std::vector<std::uint64_t>& in_program) {
  std::uint64_t context = 0;
  for (auto left = take<std::uint64_t>(); left > 0; --left) {
    const auto entry = take<std::uint64_t>();
    // What a register that is no frame pointer leads to can look like a mark.
    if (context != PERF_CONTEXT_USER && entry >= PERF_CONTEXT_MAX) {
      context = entry;
    } else {
      (context == PERF_CONTEXT_KERNEL ? in_kernel : in_program).push_back(entry);
    }
  }
}

PerfRing::PerfRing(const process::PerfEvent& event, std::size_t size) : size_(size) {
  void* const mapping =
      mmap(nullptr, sysconf(_SC_PAGESIZE) + size_, PROT_READ | PROT_WRITE, MAP_SHARED, event.descriptor(), 0);
  if (mapping != MAP_FAILED) control_ = static_cast<perf_event_mmap_page*>(mapping);
}

PerfRing::~PerfRing() {
  if (is_mapped()) munmap(control_, sysconf(_SC_PAGESIZE) + size_);
}

void PerfRing::drain(const std::function<void(const perf_event_header&, Fields)>& take_sample) {
  if (!is_mapped()) return;
  const std::span ring(reinterpret_cast<const std::byte*>(control_) + control_->data_offset, size_);
  const std::uint64_t head = std::atomic_ref(control_->data_head).load(std::memory_order_acquire);
  for (std::uint64_t tail = control_->data_tail; tail < head;) {
    Fields fields(ring, tail);
    const auto header = fields.take<perf_event_header>();
    if (header.size == 0) break;
    if (header.type == PERF_RECORD_SAMPLE) take_sample(header, fields);
    tail += header.size;
  }
  std::atomic_ref(control_->data_tail).store(head, std::memory_order_release);
}

}  // namespace causal::wallclock
