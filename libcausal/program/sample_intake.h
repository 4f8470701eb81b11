#pragma once

#include <functional>
#include <set>
#include <vector>

#include "libcausal/process/record.h"
#include "libcausal/program/module_roster.h"
#include "libcausal/symbols/stack_memo.h"

namespace causal::program {

/// Turns the runtime's stacks into the profile's samples. Naming a new address can take milliseconds, so they queue
/// until the caller has time.
class SampleIntake {
 public:
  using Observer = std::function<void(const process::Record&, const Sample&)>;

  SampleIntake(ModuleRoster& modules, Profile& profile) : modules_(modules), profile_(profile) {}

  void queue(const process::Record& record, ThreadId thread, Nanoseconds time);
  /// The record gives the wake its stack.
  void queue(const process::Record& record, const Wake& wake);
  [[nodiscard]] bool is_full() const;
  void process();

  /// Sees every sample, also those that `keep_from` leaves out of the profile.
  void observe(Observer observer) { observer_ = std::move(observer); }
  void keep_from(Nanoseconds time) { keep_from_ = time; }

  [[nodiscard]] std::uint64_t count() const { return count_; }

 private:
  struct Queued {
    protocol::RecordHeader header;
    std::size_t first_word;
    ThreadId thread;
    Nanoseconds time;
    std::optional<Wake> wake;
  };

  bool list_modules(std::span<const CodeAddress> stack);
  std::optional<StackId> stack_of(const process::Record& record);

  ModuleRoster& modules_;
  Profile& profile_;
  Observer observer_;
  Nanoseconds keep_from_{};
  symbols::StackMemo<StackId> stacks_;
  std::vector<Queued> queued_;
  std::vector<std::uint64_t> words_;
  std::vector<bool> listed_ = std::vector<bool>(protocol::ModuleBoard::kMaxModules + 1);
  std::uint64_t count_ = 0;
};

}  // namespace causal::program
