#pragma once

#include <string>

namespace causal::symbols {

/// The name in a C++ or Rust symbol, without the function's parameters; empty if it is neither. A short symbol can
/// stand for gigabytes of template arguments, so those of a name that would fill pages are written `<...>`.
std::string demangle(const std::string& symbol);

}  // namespace causal::symbols
