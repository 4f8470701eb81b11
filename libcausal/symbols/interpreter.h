// Programs and libraries that are there to run code in another language. Their own code is not the user's.
#pragma once

#include <cstdint>
#include <string_view>

namespace causal::symbols {

class ElfFile;

enum class Interpreter : std::uint8_t { kNone, kPython, kJava, kNode };

/// `file` may be null.
Interpreter interpreter_in(std::string_view path, const ElfFile* file);
/// The one that runs a source file of this name.
Interpreter interpreter_for(std::string_view source);

}  // namespace causal::symbols
