#include "libcausal/program/sample_intake.h"

#include <algorithm>

#include "libcausal/program/wake_reader.h"

namespace causal::program {
namespace {

Activity activity_in(const protocol::RecordHeader& header) {
  using protocol::RecordKind;
  if (header.kind == RecordKind::kUserSample) return Activity::kUser;
  if (header.kind == RecordKind::kKernelSample) return Activity::kKernel;
  if (header.kind == RecordKind::kAllocation) return Activity::kAllocation;
  return activity_of(static_cast<protocol::WaitKind>(header.detail));
}

}  // namespace

void SampleIntake::queue(const process::Record& record, ThreadId thread, Nanoseconds time) {
  Queued& queued = queued_.emplace_back(Queued{record.header, words_.size(), thread, time});
  std::span<const CodeAddress> stack = record.payload;
  std::vector<CodeAddress> adopted;
  // This cannot wait: a JIT's code is read from its process.
  if (symbols::Symbolizer::needs_adoption(stack)) {
    adopted.assign(stack.begin(), stack.end());
    modules_.symbolizer().adopt(record.header.pid, adopted);
    stack = adopted;
  }
  words_.insert(words_.end(), stack.begin(), stack.end());
  words_.insert(words_.end(), record.payload.data() + record.payload.size(),
                record.payload.data() + record.header.words);
  queued.header.words = words_.size() - queued.first_word;
}

void SampleIntake::queue(const process::Record& record, const Wake& wake) {
  if (wake.ended < keep_from_) return;
  queue(record, wake.thread, wake.ended);
  queued_.back().wake = wake;
}

bool SampleIntake::is_full() const {
  constexpr std::size_t kMostQueued = 20'000;
  return queued_.size() > kMostQueued;
}

/// False for a stack that names a module which does not exist.
bool SampleIntake::list_modules(std::span<const CodeAddress> stack) {
  return std::ranges::all_of(stack, [&](CodeAddress address) {
    const ModuleId id = module_of(address);
    if (id == kNoModule || (id < listed_.size() && listed_[id])) return true;
    if (!modules_.is_known(id)) return modules_.symbolizer().language_of(id) != nullptr;
    listed_[id] = true;
    profile_.modules.push_back(modules_.symbolizer().info(id));
    return true;
  });
}

std::optional<StackId> SampleIntake::stack_of(const process::Record& record) {
  if (!list_modules(record.payload)) return std::nullopt;
  const bool truncated = (record.header.flags & protocol::kTruncatedStack) != 0;
  const auto intern = [&] {
    return modules_.symbolizer().intern(profile_.stacks, record.payload, record.header.pid, truncated);
  };
  // What lies outside every module differs between processes, and over time.
  const bool has_jit_code =
      std::ranges::any_of(record.payload, [](auto address) { return module_of(address) == kNoModule; });
  return truncated || has_jit_code ? intern() : stacks_.get(record.payload, intern);
}

void SampleIntake::process() {
  for (const Queued& queued : queued_) {
    const auto record = process::Record::of(queued.header, std::span(words_).subspan(queued.first_word));
    const std::optional<StackId> stack = stack_of(record);
    if (queued.wake) profile_.wakes.emplace_back(*queued.wake).stack = stack ? *stack : profile_.stacks.intern(Stack());
    if (!stack || queued.wake) continue;
    const Sample sample{.thread = queued.thread,
                        .stack = *stack,
                        .activity = activity_in(record.header),
                        .time = queued.time,
                        .weight = static_cast<double>(record.header.value),
                        .idle = activity_in(record.header) == Activity::kChild};
    ++count_;
    if (observer_) observer_(record, sample);
    const bool is_time_of_thread = (record.header.flags & protocol::kTaskWait) == 0;
    if (sample.time >= keep_from_ && is_time_of_thread) profile_.samples.push_back(sample);
  }
  queued_.clear();
  words_.clear();
}

}  // namespace causal::program
