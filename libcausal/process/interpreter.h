// What can be learned from outside of an interpreter that runs in a process.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "libcausal/protocol/script_frames.h"

namespace causal::process {

/// Reads one thread's script frames, innermost first, while it stands still. It is plain data and allocates nothing,
/// so it also serves in a forked helper.
struct ScriptReader {
  std::size_t (*function)(const ScriptReader& reader, std::span<protocol::ScriptFrame> frames) = nullptr;
  int tid = 0;
  const void* layout = nullptr;
  std::uint64_t thread = 0;

  explicit operator bool() const { return function != nullptr; }
  /// Returns how many there are.
  [[nodiscard]] std::size_t read(std::span<protocol::ScriptFrame> frames) const {
    return function == nullptr ? 0 : function(*this, frames);
  }
};

class Interpreter {
 public:
  virtual ~Interpreter() = default;

  /// Cheap enough for every sample. The others may be asked only right after it has said yes.
  virtual bool runs_in(int pid, int tid) = 0;
  /// Empty for a thread that runs no script.
  virtual ScriptReader reader_of(int pid, int tid) = 0;
  /// Gives the frames their addresses, and leaves out those that are not a function's.
  virtual std::vector<protocol::ScriptFrame> name_frames(int pid, int tid,
                                                         std::span<const protocol::ScriptFrame> frames) = 0;
  /// What the script calls the thread that the kernel calls `name`.
  virtual std::string thread_name(int pid, int tid, const std::string& name) = 0;
  /// For a futex that is the interpreter's own lock: the thread that holds it, or 0.
  virtual std::optional<int> holder_of_own_lock(int pid, int tid, std::uint64_t futex) = 0;
};

/// A thread keeps its script's name for it when that can no longer be read, as while it ends.
class ScriptName {
 public:
  std::string choose(Interpreter* interpreter, int pid, int tid, const std::string& kernel_name) {
    std::string own = interpreter == nullptr ? kernel_name : interpreter->thread_name(pid, tid, kernel_name);
    if (own != kernel_name || kernel_name != kernel_name_) name_ = std::move(own);
    kernel_name_ = kernel_name;
    return name_;
  }

 private:
  std::string kernel_name_;
  std::string name_;
};

}  // namespace causal::process
