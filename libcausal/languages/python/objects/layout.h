// Where CPython keeps what we read. All in this folder is async-signal-safe, and serves in the program and outside it.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace causal::languages::python {

/// An interpreter's memory, in which any address may be garbage. Frames are read through `frame_word`, since their
/// pages can be unmapped at any moment.
template <class T>
concept Memory = requires(T memory, std::uint64_t address, void* bytes, std::size_t size, std::uint64_t& word) {
  { memory.read(address, bytes, size) } -> std::same_as<bool>;
  { memory.frame_word(address, word) } -> std::same_as<bool>;
};

/// 0 if it cannot be read.
template <class Value = std::uint64_t>
Value value_at(Memory auto& memory, std::uint64_t address) {
  Value value{};
  return memory.read(address, &value, sizeof value) ? value : Value{};
}

/// Offsets that are the same in all versions, on 64-bit Linux.
namespace offset {
constexpr std::uint64_t kType = 8;
constexpr std::uint64_t kLength = 16;
constexpr std::uint64_t kFloatValue = 16;
constexpr std::uint64_t kBytes = 32;
constexpr std::uint64_t kTypeBasicSize = 32;
constexpr std::uint64_t kThreadNext = 8;
constexpr std::uint64_t kThreadInterpreter = 16;
constexpr std::uint64_t kFrameInstruction = 56;
constexpr std::uint64_t kCodeLocalNames = 96;
constexpr std::uint64_t kCodeFile = 112;
constexpr std::uint64_t kCodeName = 128;
constexpr std::uint64_t kCodeLines = 136;
constexpr std::uint64_t kGilHolder = 8;
constexpr std::uint64_t kGilIsLocked = 16;
constexpr std::uint64_t kGilCondition = 32;
}  // namespace offset

/// Those that differ.
struct Layout {
  int minor;
  std::uint32_t runtime_interpreters;
  std::uint32_t interpreter_next;
  std::uint32_t interpreter_threads;
  std::uint32_t interpreter_gil;  ///< Of a pointer. In 3.11 the runtime holds the one GIL, at this offset.
  std::uint32_t thread_id;
  std::uint32_t thread_frame;  ///< Before 3.13 it leads to a record on the native stack, which has the frame.
  std::uint32_t frame_code;
  std::uint32_t frame_previous;
  std::uint32_t frame_entry_mark;  ///< `is_entry` in 3.11, and later `owner`.
  std::uint32_t frame_locals;
  std::uint32_t code_first_line;
  std::uint32_t code_instructions;
  std::uint32_t ascii_text;
  std::uint32_t wide_text;
  std::uint32_t tuple_items;
  std::uint32_t type_shared_keys;
};

/// From each version's headers. The zeros are for fields that may move in any release, which then tells where they are.
// clang-format off
inline constexpr Layout kLayouts[] = {
  //   runtime  interpreter   thread   frame           code     text    tuple type
  {11, 40,      0, 16, 360,   160, 56, 32, 48, 68, 72, 72, 184, 48, 72, 24,   872},
  {12, 40,      0, 72, 384,   144, 56,  0,  8, 70, 72, 68, 192, 40, 56, 24,   880},
  {13,  0,      0,  0,   0,   160, 72,  0,  8, 70, 72, 68, 200, 40, 56, 24,   880},
  {14,  0,      0,  0,   0,   160, 72,  0,  8, 74, 80, 68, 208, 40, 56, 32,   880},
};
// clang-format on

/// The addresses of an interpreter's exported symbols; 0 for one that it lacks.
struct Exports {
  std::uint64_t version;
  std::uint64_t runtime;
  std::uint64_t code_type;
  std::uint64_t float_type;

  /// Every version has it.
  static constexpr const char* kTelltale = "Py_IsInitialized";

  template <class Find>
  static Exports found_by(Find find) {
    return {find("Py_Version"), find("_PyRuntime"), find("PyCode_Type"), find("PyFloat_Type")};
  }
};

enum class Support : std::uint8_t { kFull, kTooOld, kTooNew, kPreRelease, kFreeThreaded, kUnknownBuild };

/// One interpreter in one process.
struct Build {
  Exports exports;
  Layout layout;
  Support support;
};

/// From 3.13 on, `_PyRuntime` begins with a table of offsets for debuggers.
Support read_debug_offsets(Memory auto& memory, std::uint64_t runtime, Layout& layout) {
  enum Word { kFreeThreaded = 2, kInterpreters = 5, kNext = 8, kThreads = 9, kGil = 14, kWords = 16 };
  std::uint64_t words[kWords];
  if (!memory.read(runtime, words, sizeof words) || __builtin_memcmp(words, "xdebugpy", sizeof *words) != 0)
    return Support::kUnknownBuild;
  layout.runtime_interpreters = words[kInterpreters];
  layout.interpreter_next = words[kNext];
  layout.interpreter_threads = words[kThreads];
  layout.interpreter_gil = words[kGil + (layout.minor >= 14 ? 1 : 0)];
  return words[kFreeThreaded] != 0 ? Support::kFreeThreaded : Support::kFull;
}

Build identify(Memory auto& memory, const Exports& exports) {
  constexpr std::uint32_t kFinalRelease = 0xf0;
  const auto version = exports.version == 0 ? 0 : value_at<std::uint32_t>(memory, exports.version);
  const int minor = static_cast<int>(version >> 16) - 0x300;
  Build build{exports, {.minor = minor}, minor < kLayouts[0].minor ? Support::kTooOld : Support::kTooNew};
  for (const Layout& layout : kLayouts) {
    if (layout.minor == minor) build = {exports, layout, Support::kFull};
  }
  if (build.support == Support::kFull && (version & kFinalRelease) != kFinalRelease)
    build.support = Support::kPreRelease;
  if (build.support == Support::kFull && minor >= 13)
    build.support = read_debug_offsets(memory, exports.runtime, build.layout);
  // A build with other object headers, or other code objects, has another size here.
  if (build.support == Support::kFull &&
      value_at(memory, exports.code_type + offset::kTypeBasicSize) != build.layout.code_instructions)
    build.support = Support::kUnknownBuild;
  return build;
}

}  // namespace causal::languages::python
