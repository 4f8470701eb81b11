#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "formats/sample_collector.h"
#include "libcausal/profile/stacks.h"

namespace causal::formats {

/// The frames that lines of text were found to stand for.
class LineCache {
 public:
  std::optional<FrameId> find(std::string_view line) {
    // A frame mostly has the caller that it had last time, and comparing is quicker than hashing.
    Entry* entry = last_ == nullptr ? nullptr : last_->second.next;
    if (entry == nullptr || entry->first != line) {
      const auto found = lines_.find(line);
      if (found == lines_.end()) return std::nullopt;
      entry = &*found;
      if (last_ != nullptr) last_->second.next = entry;
    }
    last_ = entry;
    return entry->second.frame;
  }

  void add(std::string_view line, FrameId frame) {
    bytes_ += line.size();
    if (bytes_ > kMostBytes) *this = {};
    last_ = &*lines_.emplace(line, Known{frame}).first;
  }

 private:
  /// Ever new addresses must not make memory follow the input.
  static constexpr std::size_t kMostBytes = std::size_t{16} << 20;

  struct Known;
  using Entry = std::pair<const std::string, Known>;
  struct Known {
    FrameId frame;
    Entry* next = nullptr;
  };

  std::unordered_map<std::string, Known, TextHash, std::equal_to<>> lines_;
  Entry* last_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace causal::formats
