// Code objects: what names a frame.
#pragma once

#include <optional>

#include "libcausal/base/code_address.h"
#include "libcausal/languages/python/objects/frames.h"
#include "libcausal/languages/python/objects/text.h"
#include "libcausal/protocol/name_table.h"

namespace causal::languages::python {

constexpr ModuleId kModule = kFirstLanguageModule;
constexpr int kInstructionBits = 24;

/// Each function that has been met has a number.
constexpr CodeAddress address_of(std::uint32_t function, std::uint64_t instruction) {
  return code_address(kModule, (static_cast<std::uint64_t>(function) << kInstructionBits) |
                                   std::min<std::uint64_t>(instruction, (1 << kInstructionBits) - 1));
}

/// The fields of a code object.
struct Code {
  std::uint64_t instructions;
  std::uint64_t name;
  std::uint64_t file;
  std::uint64_t lines;
  std::int32_t first_line;

  /// Tells it from an earlier object at the same address.
  [[nodiscard]] std::uint64_t fingerprint() const {
    using protocol::mix;
    return mix(mix(mix(mix(mix(0, instructions), name), file), lines), first_line);
  }
};

/// Nothing unless `instruction` is one of a function's. The interpreter has stubs of its own too, which have no line.
std::optional<Code> read_code(Memory auto& memory, const Build& build, std::uint64_t object,
                              std::uint64_t instruction) {
  std::uint64_t words[offset::kCodeLines / 8 + 1];
  if (!memory.read(object, words, sizeof words) || words[offset::kType / 8] != build.exports.code_type) return {};
  const std::uint32_t line_offset = build.layout.code_first_line;
  const Code code{words[offset::kLength / 8], words[offset::kCodeName / 8], words[offset::kCodeFile / 8],
                  words[offset::kCodeLines / 8],
                  static_cast<std::int32_t>(words[line_offset / 8] >> (line_offset % 8 * 8))};
  return instruction < code.instructions && code.first_line > 0 ? std::optional(code) : std::nullopt;
}

/// Writes what the profiler needs of a function: a `Head`, then its name, its file and its table of lines.
class Description {
 public:
  struct Head {
    std::int32_t first_line;
    std::uint16_t name_size;
    std::uint16_t file_size;
  };

  Description(Memory auto& memory, const Layout& layout, const Code& code)
      : code_(code),
        name_(read_text(memory, layout, code.name, name_room_)),
        file_(read_text(memory, layout, code.file, file_room_)),
        lines_size_(std::min(value_at(memory, code.lines + offset::kLength), kMostLineBytes)) {}
  Description(const Description&) = delete;
  Description& operator=(const Description&) = delete;

  [[nodiscard]] std::string_view name() const { return name_; }
  [[nodiscard]] std::string_view file() const { return file_; }
  [[nodiscard]] std::uint32_t size() const { return sizeof(Head) + name_.size() + file_.size() + lines_size_; }

  /// The same for the same function in any process.
  [[nodiscard]] std::uint64_t key(Memory auto& memory) const {
    std::uint64_t key = protocol::mix(size(), code_.first_line);
    for (const std::string_view text : {name_, file_}) {
      for (const char letter : text) key = protocol::mix(key, letter);
    }
    for (std::uint64_t done = 0; done < lines_size_; done += kPieceBytes) {
      std::uint64_t words[kPieceBytes / 8] = {};
      memory.read(code_.lines + offset::kBytes + done, words, std::min(kPieceBytes, lines_size_ - done));
      for (const std::uint64_t word : words) key = protocol::mix(key, word);
    }
    return key;
  }

  void write(Memory auto& memory, std::span<char> bytes) const {
    const Head head{code_.first_line, static_cast<std::uint16_t>(name_.size()),
                    static_cast<std::uint16_t>(file_.size())};
    __builtin_memcpy(bytes.data(), &head, sizeof head);
    char* const lines =
        std::copy(file_.begin(), file_.end(), std::copy(name_.begin(), name_.end(), &bytes[sizeof head]));
    memory.read(code_.lines + offset::kBytes, lines, lines_size_);
  }

 private:
  static constexpr std::uint64_t kMostLineBytes = 1 << 20;
  static constexpr std::uint64_t kPieceBytes = 256;

  Code code_;
  char name_room_[256];
  char file_room_[1024];
  std::string_view name_;
  std::string_view file_;
  std::uint64_t lines_size_;
};

/// The object that a frame's local variable refers to; 0 if it has none of that name.
std::uint64_t local_variable(Memory auto& memory, const Layout& layout, std::uint64_t frame, std::uint64_t code,
                             std::string_view name) {
  constexpr std::uint64_t kMostLocals = 64;
  const std::uint64_t names = value_at(memory, code + offset::kCodeLocalNames);
  const std::uint64_t count = std::min(value_at(memory, names + offset::kLength), kMostLocals);
  for (std::uint64_t index = 0; index < count; ++index) {
    if (!has_text(memory, layout, value_at(memory, names + layout.tuple_items + 8 * index), name)) continue;
    std::uint64_t reference = 0;
    return memory.frame_word(frame + layout.frame_locals + 8 * index, reference) ? untagged(reference) : 0;
  }
  return 0;
}

}  // namespace causal::languages::python
