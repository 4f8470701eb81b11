#pragma once

#include "libcausal/symbols/symbolizer.h"
#include "tests/symbols/workshop.h"

namespace causal::symbols {

constexpr ModuleId kProgram = 3;

/// A test that looks at what it has built.
class Symbols : public Workshop {
 protected:
  void load(const std::string& name = "shapes", Scope scope = {}) {
    symbolizer = Symbolizer(std::move(scope));
    symbolizer.add_module(kProgram, path(name), true);
  }
  LineMatch line(const std::string& mark) { return symbolizer.line_ranges(kProgram, "src/shapes.cpp", line_of(mark)); }
  FunctionMatch function(const std::string& name) { return symbolizer.function_ranges(kProgram, name); }
  const std::vector<Frame>& frames(const std::string& mark) {
    return symbolizer.frames_at(line(mark).ranges.at(0).begin);
  }

  Symbolizer symbolizer;
};

}  // namespace causal::symbols
