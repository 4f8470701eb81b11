#pragma once

#include <cstddef>
#include <cstdint>

namespace causal::unwind {

/// Reads machine code, or data, through a reader of aligned words, which must outlive this.
class CodeReader {
 public:
  /// `read(address, word)` says whether it could read.
  template <class Reader>
  static CodeReader through(Reader& read) {
    return {&read, [](void* reader, std::uint64_t address, std::uint64_t& word) -> bool {
              return (*static_cast<Reader*>(reader))(address, word);
            }};
  }

  /// Returns how many bytes from the start could be read.
  std::size_t read(std::uint64_t address, std::uint8_t* bytes, std::size_t size) const {
    std::uint64_t word = 0;
    for (std::size_t done = 0; done < size; ++done, ++address) {
      const std::uint64_t offset = address % sizeof word;
      if ((done == 0 || offset == 0) && !read_word_(reader_, address - offset, word)) return done;
      bytes[done] = static_cast<std::uint8_t>(word >> (8 * offset));
    }
    return size;
  }

  /// The integer at an address that is a multiple of its size; 0 if it cannot be read.
  template <class Integer = std::uint64_t>
  [[nodiscard]] Integer at(std::uint64_t address) const {
    std::uint64_t word = 0;
    const std::uint64_t offset = address % sizeof word;
    return read_word_(reader_, address - offset, word) ? static_cast<Integer>(word >> (8 * offset)) : 0;
  }

 private:
  using ReadWord = bool (*)(void*, std::uint64_t, std::uint64_t&);

  CodeReader(void* reader, ReadWord read_word) : reader_(reader), read_word_(read_word) {}

  void* reader_;
  ReadWord read_word_;
};

}  // namespace causal::unwind
