// Java, and whatever else runs on HotSpot. Its code is read from outside, and the JVM is asked for nothing.
#pragma once

#include <memory>

#include "libcausal/profile/profile.h"
#include "libcausal/symbols/symbolizer.h"

namespace causal::languages {

std::unique_ptr<symbols::Language> make_java(const symbols::Symbolizer& symbolizer);

/// For a JVM that could not be read, and that has written a perf map at its exit. See late_names.h.
bool name_java_late(Profile& profile, const symbols::Scope& scope);

}  // namespace causal::languages
