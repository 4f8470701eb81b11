#pragma once

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "libcausal/process/experiment_publisher.h"
#include "libcausal/symbols/symbolizer.h"

namespace causal::experiments {

/// Tells the program which of the loops that samples land in only wait for another thread.
class SpinFinder {
 public:
  SpinFinder(symbols::Symbolizer& symbolizer, process::ExperimentPublisher& publisher)
      : symbolizer_(symbolizer), publisher_(publisher) {}

  /// Takes the innermost address of a sample, and says whether it is known to be in such a loop.
  bool spins_at(CodeAddress address) {
    const bool spins = module_of(address) != kNoModule && look_up(address);
    ++samples_;
    spinning_samples_ += spins ? 1 : 0;
    return spins;
  }

  /// Whether it is more than the brief spin with which many locks begin to wait.
  [[nodiscard]] bool spins_much() const {
    constexpr std::size_t kSamplesPerSpin = 20;
    return spinning_samples_ > 2 + samples_ / kSamplesPerSpin;
  }

 private:
  struct Site {
    int samples = 0;
    bool spins = false;
  };

  bool look_up(CodeAddress address) {
    // Samples pile up on the few instructions of a spin. Other code is seldom worth decoding.
    constexpr int kSamplesBeforeDecoding = 2;
    Site& site = sites_[address];
    if (site.samples == kSamplesBeforeDecoding || ++site.samples < kSamplesBeforeDecoding) return site.spins;
    const auto [entry, is_new] = loops_.try_emplace(symbolizer_.function_start(address));
    if (is_new) entry->second = symbolizer_.spin_loops(address);
    const auto loop = std::ranges::find_if(entry->second, [=](auto range) { return range.contains(address); });
    if (loop == entry->second.end()) return false;
    publisher_.add_spin_loop(*loop);
    return site.spins = true;
  }

  symbols::Symbolizer& symbolizer_;
  process::ExperimentPublisher& publisher_;
  std::unordered_map<CodeAddress, Site> sites_;
  std::unordered_map<CodeAddress, std::vector<AddressRange>> loops_;  ///< By the function's start.
  std::size_t samples_ = 0;
  std::size_t spinning_samples_ = 0;
};

}  // namespace causal::experiments
