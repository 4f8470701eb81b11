#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

#include "libcausal/unwind/code_reader.h"

namespace causal::languages {

/// The memory of a process that runs on, read a block at a time and kept until `forget`. What cannot be read is zero.
class RemoteMemory {
 public:
  explicit RemoteMemory(int pid) : pid_(pid) {}
  RemoteMemory(const RemoteMemory&) = delete;
  RemoteMemory& operator=(const RemoteMemory&) = delete;

  /// For an aligned word.
  bool operator()(std::uint64_t address, std::uint64_t& word);
  [[nodiscard]] unwind::CodeReader reader() { return unwind::CodeReader::through(*this); }

  template <class Integer = std::uint64_t>
  Integer at(std::uint64_t address) {
    return reader().at<Integer>(address);
  }

  /// Not kept. Empty unless all can be read, and if they are more than anything that a runtime keeps in one piece.
  [[nodiscard]] std::string bytes(std::uint64_t address, std::uint64_t size) const;

  void forget() { blocks_.clear(); }
  [[nodiscard]] int pid() const { return pid_; }

 private:
  int pid_;
  std::unordered_map<std::uint64_t, std::string> blocks_;
};

}  // namespace causal::languages
