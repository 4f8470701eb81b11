#include "libcausal/program/perf_ticks.h"

#include <fcntl.h>
#include <sys/ioctl.h>

#include "libcausal/base/text.h"
#include "libcausal/process/proc_file.h"
#include "libcausal/protocol/shared.h"

namespace causal::program {
namespace {

/// Many of our looks at the rings.
constexpr std::chrono::milliseconds kCreditLasts(250);

perf_event_attr attributes_for(Nanoseconds period) {
  perf_event_attr attributes{};
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.config = PERF_COUNT_SW_TASK_CLOCK;
  attributes.sample_period = period.count();
  attributes.disabled = 1;
  attributes.exclude_kernel = 1;  // Also for root: a signal from within the kernel would interrupt the call.
  attributes.remove_on_exec = 1;
  return attributes;
}

std::string_view value_of(std::string_view status, std::string_view key) {
  status.remove_prefix(std::min(status.find(key), status.size()));
  process::take_token(status);
  return process::take_token(status);
}

bool can_take_signals(const LiveThread& thread, std::uint64_t most_queued) {
  const std::string status = process::read_whole(process::task_folder(thread.pid, thread.tid) + "status");
  const auto handled = process::leading_number(value_of(status, "SigCgt:"), 16);
  std::string_view queue = value_of(status, "SigQ:");
  const auto queued = process::leading_number(take_field(queue, '/'));
  return ((handled >> (protocol::kTickSignal - 1)) & 1) != 0 && queued + most_queued < process::leading_number(queue);
}

}  // namespace

PerfTicks::PerfTicks(const LiveThread& thread, Nanoseconds period, std::size_t others)
    : slot_(*thread.slot),
      event_(attributes_for(period), thread.tid),
      credit_(kCreditLasts / period + 2),
      renewed_at_(slot_.perf_ticks_taken.load()) {
  const f_owner_ex owner{F_OWNER_TID, thread.tid};
  const int descriptor = event_.descriptor();
  // The look comes after the opening: an `exec` before it shows there, and one after it removes the event.
  is_running_ = event_.is_open() && can_take_signals(thread, credit_ * (others + 2)) &&
                fcntl(descriptor, F_SETOWN_EX, &owner) == 0 &&
                fcntl(descriptor, F_SETSIG, protocol::kTickSignal) == 0 && fcntl(descriptor, F_SETFL, O_ASYNC) == 0 &&
                ioctl(descriptor, PERF_EVENT_IOC_REFRESH, credit_) == 0;
  slot_.has_perf_ticks.store(is_running_);
}

void PerfTicks::renew_credit() {
  const std::uint32_t taken = std::min(slot_.perf_ticks_taken.load() - renewed_at_, credit_);
  if (taken <= credit_ / 4) return;
  renewed_at_ += taken;
  slot_.has_perf_ticks.store(ioctl(event_.descriptor(), PERF_EVENT_IOC_REFRESH, taken) == 0);
}

}  // namespace causal::program
