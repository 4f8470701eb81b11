// The languages beside C and C++. Each has a folder here, and a line in languages.cpp.
#pragma once

#include "libcausal/process/interpreter.h"
#include "libcausal/protocol/script_table.h"
#include "libcausal/symbols/symbolizer.h"

namespace causal::languages {

/// `scripts` are the functions that the runtime has met, if the program has one.
void add_languages(symbols::Symbolizer& symbolizer, const protocol::ScriptTable* scripts = nullptr);

/// Null if the thread's process runs none.
process::Interpreter* interpreter_in(const symbols::Symbolizer& symbolizer, int pid, int tid);

/// Adds their warnings to the profile.
void warn_of_languages(const symbols::Symbolizer& symbolizer, Profile& profile);

/// Once the program has ended, names the frames that only a map written at its exit can. Returns whether there were
/// any.
bool name_late(Profile& profile, const symbols::Scope& scope);

}  // namespace causal::languages
