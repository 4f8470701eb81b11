// The names of `--progress` that no file's symbols can answer: an interpreter looks for them inside the program.
#pragma once

#include <atomic>
#include <cstdint>

#include "libcausal/protocol/name_table.h"

namespace causal::protocol {

/// Whose code a function is. The earlier it is here, the likelier that the user meant it.
enum Origin : std::uint8_t { kOwnCode, kInstalledPackage, kStandardLibrary, kOrigins };

/// Functions as `NAME (PATH)`.
using FunctionList = NameTable<8, 512>;

struct FunctionSearch {
  /// Libraries are loaded before the code that uses them, so namesakes of each origin are counted apart.
  struct Matches {
    std::atomic<std::uint32_t> counter;  ///< Its index in `PointBoard` plus one; 0 while there is no match.
    FunctionList functions;
  };

  std::uint32_t point;  ///< Whose name is sought.
  Matches matches[kOrigins];
  FunctionList near_misses;  ///< In another class or file, or spelt a little otherwise.
};

/// What became of an interpreter.
enum InterpreterTag : std::uint8_t { kSearched, kUnknownVersion, kUnknownBuild, kNoToolId };

struct SearchBoard {
  static constexpr std::uint32_t kMaxSearches = 128;

  std::atomic<std::uint32_t> edition;  ///< Rises once a profiler has written the rest.
  std::atomic<std::uint32_t> count;
  std::atomic<std::uint32_t> code_searched;  ///< Rises while the program is importing.
  NameTable<8, 8> interpreters;
  FunctionSearch searches[kMaxSearches];
};

}  // namespace causal::protocol
