// From an instruction that V8 has generated to its `Code` object, and to what that stands for.
#pragma once

#include "libcausal/languages/javascript/functions.h"
#include "libcausal/languages/javascript/position_table.h"

namespace causal::languages {

class CompiledCode {
 public:
  struct Code {
    V8Object object = 0;  ///< 0 for none.
    AddressRange instructions{};
    std::uint64_t witness = 0;  ///< An address whose content differs from one compilation to the next.
    bool is_baseline = false;   ///< Such code does not say what function it is of.
  };

  CompiledCode(const Exports& exports, V8Heap& heap, JavaScriptFunctions& functions, CodeMap& map);

  Code around(std::uint64_t address);
  /// Without `is_current`. Nothing unless the code is optimized.
  CodeUnit read(const Code& code);

 private:
  struct Compilation {
    JavaScriptFunctions::Function root;
    V8Object literals;      ///< The inlined functions come first.
    std::string inlinings;  ///< Each is the position of a call, and the index of its callee.
    std::map<std::int32_t, std::optional<JavaScriptFunctions::Function>> callees;
  };

  SiteId site_of(Compilation& compilation, SourcePosition position);

  V8Heap& heap_;
  JavaScriptFunctions& functions_;
  CodeMap& map_;
  int code_type_;
  int stream_type_;  ///< Of the object that holds the instructions, which in Node 18 is the `Code` itself.
  int stream_header_;
  int code_size_;
  int code_flags_;
  int kind_mask_;
  int baseline_kind_;
  std::vector<int> array_types_;
  // Indexes into the data for deoptimization.
  int literals_index_;
  int inlinings_index_;
};

}  // namespace causal::languages
