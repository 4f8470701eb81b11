// The table of functions that Go's linker leaves in every program, for its tracebacks and its garbage collector.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "libcausal/base/code_address.h"
#include "libcausal/profile/stacks.h"
#include "libcausal/symbols/elf_file.h"

namespace causal::languages::go {

/// Reads the formats of Go 1.18 and of Go 1.20. Addresses are the file's own. What is damaged reads as missing.
class FunctionTable {
 public:
  struct Function {
    std::size_t index = 0;
    AddressRange range{};
    std::string_view name;
    bool is_outermost = false;
    bool writes_sp = false;  ///< So `frame_size` may not tell where its caller is.
    bool is_assembly = false;
    std::uint64_t record = 0;  ///< Where the table has the rest.
  };

  /// Nothing unless it is a Go program with a table in one of those formats. `file` must outlive the result.
  static std::optional<FunctionTable> read(const symbols::ElfFile& file);

  [[nodiscard]] std::size_t size() const { return entries_.size() - 1; }
  [[nodiscard]] Function function(std::size_t index) const;
  [[nodiscard]] std::optional<Function> function_at(std::uint64_t address) const;
  [[nodiscard]] std::optional<Function> function_named(std::string_view name) const;

  /// How far the function has lowered the stack pointer by then. Nothing in the padding after its code.
  [[nodiscard]] std::optional<int> frame_size(const Function& function, std::uint64_t address) const;
  /// Innermost first, never empty.
  [[nodiscard]] std::vector<Frame> frames_at(const Function& function, std::uint64_t address) const;

 private:
  /// What differs between the formats, as offsets.
  struct Layout {
    std::uint32_t flags;  ///< In a function's record.
    std::uint32_t inlined_call_size;
    std::uint32_t inlined_name;
    std::uint32_t inlined_site;
  };
  struct Header {
    std::uint32_t magic;
    std::uint16_t padding;
    std::uint8_t instruction_size;
    std::uint8_t pointer_size;
    std::uint64_t function_count;
    std::uint64_t file_count;
    std::uint64_t unused;
    // Where each part starts.
    std::uint64_t names;
    std::uint64_t units;
    std::uint64_t files;
    std::uint64_t runs;
    std::uint64_t functions;
  };
  struct InlinedCall {
    std::uint32_t name;
    std::uint64_t site;  ///< An address in the function that has the position of the call.
  };

  FunctionTable(const symbols::ElfFile& file, std::string bytes);
  bool read_entries(std::uint64_t text);
  [[nodiscard]] std::uint64_t find_inlined_calls(const std::vector<std::uint64_t>& candidates) const;
  [[nodiscard]] bool is_plausible(const Function& function, std::uint64_t base) const;

  [[nodiscard]] std::string_view bytes_from(std::uint64_t offset) const;
  [[nodiscard]] std::uint32_t word_at(std::uint64_t offset) const;
  [[nodiscard]] std::string_view text_at(std::uint64_t offset) const;
  [[nodiscard]] std::optional<int> value_at(std::uint32_t runs, const Function& function, std::uint64_t address) const;
  [[nodiscard]] std::optional<std::uint32_t> inlined_calls_of(const Function& function) const;
  [[nodiscard]] int inlined_index(const Function& function, std::uint64_t address) const;
  [[nodiscard]] std::optional<InlinedCall> inlined_call(const Function& function, int index, std::uint64_t base) const;
  [[nodiscard]] Frame frame_at(std::string_view name, const Function& function, std::uint64_t address) const;

  const symbols::ElfFile* file_;
  std::string bytes_;
  Header header_{};
  Layout layout_{};
  std::vector<std::uint64_t> entries_;  ///< Of each function, and then the end of the last.
  std::uint64_t inlined_calls_ = 0;     ///< The address from which they are counted; 0 if it is not known.
};

}  // namespace causal::languages::go
