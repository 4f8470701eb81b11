// JavaScript under Node. Its code is read from V8's heap, from outside.
#pragma once

#include <memory>

#include "libcausal/symbols/symbolizer.h"

namespace causal::languages {

/// `symbolizer` names V8's built-ins, and must stay where it is.
std::unique_ptr<symbols::Language> make_javascript(symbols::Symbolizer& symbolizer);

}  // namespace causal::languages
