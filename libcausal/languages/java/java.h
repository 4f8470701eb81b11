// Java, and whatever else runs on HotSpot. Its code is read from outside, and the JVM is asked for nothing.
#pragma once

#include <memory>

#include "libcausal/symbols/symbolizer.h"

namespace causal::languages {

std::unique_ptr<symbols::Language> make_java(const symbols::Symbolizer& symbolizer);

}  // namespace causal::languages
