// The languages beside C and C++. Each has a folder here, and a line in languages.cpp.
#pragma once

#include "libcausal/symbols/symbolizer.h"

namespace causal::languages {

void add_languages(symbols::Symbolizer& symbolizer);

/// Adds their warnings to the profile.
void warn_of_languages(const symbols::Symbolizer& symbolizer, Profile& profile);

}  // namespace causal::languages
