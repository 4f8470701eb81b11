#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "libcausal/base/units.h"
#include "libcausal/languages/jit/code_map.h"
#include "libcausal/languages/jit/remote_memory.h"
#include "libcausal/symbols/perf_map.h"

namespace causal::languages {

/// One process in which a language's runtime generates code. A language says how its frames and its code are read, and
/// this keeps what was read for as long as it is true.
class JitProcess {
 public:
  JitProcess(int pid, CodeMap& map) : map_(map), memory_(pid) {}
  JitProcess(const JitProcess&) = delete;
  JitProcess& operator=(const JitProcess&) = delete;
  virtual ~JitProcess() = default;

  // As those of `symbols::Language`.
  virtual unwind::JitFrame jit_frame(unwind::Registers& registers, const unwind::CodeReader& stack) = 0;
  virtual void adopt(std::vector<CodeAddress>& stack) = 0;
  virtual std::vector<std::string> warnings() = 0;

  /// Whether the unit at `start` is one of this process's that is still in its place.
  bool has(CodeAddress start);

 protected:
  /// The language's address for one that is as in a stack.
  std::optional<CodeAddress> address_of(CodeAddress raw);
  /// The code around such an address.
  virtual CodeUnit read_unit(CodeAddress raw) = 0;
  /// What a line of the runtime's perf map names, which serves where `read_unit` fails.
  [[nodiscard]] virtual SourceFunction function_in_perf_map(std::string_view name) const = 0;

  /// For `CodeUnit::is_current`: that the four bytes at each of these addresses stay as they are.
  std::function<bool()> while_unchanged(std::initializer_list<std::uint64_t> addresses);
  /// Drops what `memory()` has kept for longer than code can be trusted to stay.
  void age_memory();
  /// Whether the kernel forbids us to read the process, which has `address` mapped.
  [[nodiscard]] bool is_closed(std::uint64_t address) const;
  bool has_perf_map();
  /// For code that only a perf map written later can name. See late_names.h.
  CodeAddress stand_in_for(CodeAddress raw);

  [[nodiscard]] CodeMap& map() { return map_; }
  [[nodiscard]] RemoteMemory& memory() { return memory_; }

 private:
  struct Known {
    CodeAddress start;
    CodeAddress raw_end;
    Nanoseconds checked;
  };
  using Units = std::map<CodeAddress, Known>;

  bool is_current(Units::iterator unit);
  CodeUnit unit_in_process(CodeAddress raw);
  CodeUnit unit_in_perf_map(CodeAddress raw);

  CodeMap& map_;
  RemoteMemory memory_;
  Nanoseconds memory_since_{};
  Units units_;  ///< By their raw addresses.
  std::unordered_map<CodeAddress, Nanoseconds> unreadable_;
  std::unordered_map<CodeAddress, CodeAddress> stand_ins_;
  symbols::PerfMap perf_map_{symbols::perf_map_path(memory_.pid())};
};

}  // namespace causal::languages
