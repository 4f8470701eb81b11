#pragma once

#include <linux/perf_event.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "libcausal/process/perf_event.h"

namespace causal::wallclock {

/// Its times are those of the monotonic clock.
perf_event_attr software_event(std::uint64_t which, bool sees_kernel);

/// The buffer into which the kernel writes an event's samples. It keeps the event alive.
class PerfRing {
 public:
  /// Reads the fields of one sample, in their order.
  class Fields {
   public:
    Fields(std::span<const std::byte> ring, std::uint64_t position) : ring_(ring), position_(position) {}

    void copy(std::span<std::byte> bytes);
    template <class Value>
    Value take() {
      Value value{};
      copy(std::as_writable_bytes(std::span(&value, 1)));
      return value;
    }
    void skip(std::uint64_t size) { position_ += size; }
    /// A PERF_SAMPLE_CALLCHAIN, innermost first.
    void take_chain(std::vector<std::uint64_t>& in_kernel, std::vector<std::uint64_t>& in_program);

   private:
    std::span<const std::byte> ring_;
    std::uint64_t position_;
  };

  /// `size` is a power of two, and at least a page.
  PerfRing(const process::PerfEvent& event, std::size_t size);
  PerfRing(const PerfRing&) = delete;
  PerfRing& operator=(const PerfRing&) = delete;
  ~PerfRing();

  [[nodiscard]] bool is_mapped() const { return control_ != nullptr; }
  void drain(const std::function<void(const perf_event_header&, Fields)>& take_sample);

 private:
  std::size_t size_;
  perf_event_mmap_page* control_ = nullptr;
};

}  // namespace causal::wallclock
