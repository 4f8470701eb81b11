#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "libcausal/base/code_address.h"
#include "libcausal/symbols/elf_tables.h"

namespace causal::symbols {

/// An open ELF file. It is read, never mapped, so that its truncation cannot kill us. What is damaged reads as empty.
class ElfFile {
 public:
  using Segment = ElfSegment;
  using Section = ElfSection;
  using Symbol = ElfSymbol;
  struct Dynamic {
    std::string soname;
    std::string rpath;
    std::string runpath;
    std::vector<std::string> needed;
  };

  /// Null if the file cannot be read or is not ELF.
  static std::unique_ptr<ElfFile> open(const std::string& path);
  static std::unique_ptr<ElfFile> adopt(int descriptor);
  static std::unique_ptr<ElfFile> of_bytes(std::string_view bytes);
  /// Ours, which is that of every 64-bit process on this kernel.
  static std::unique_ptr<ElfFile> open_vdso();

  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;
  ~ElfFile();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] bool is_64_bit() const { return headers_.is_64_bit; }
  [[nodiscard]] std::uint16_t machine() const { return headers_.machine; }
  /// Whether it is built for the processor and word size that we are.
  [[nodiscard]] bool is_native() const;
  [[nodiscard]] const std::vector<Segment>& segments() const { return headers_.segments; }
  [[nodiscard]] const Segment* segment(std::uint32_t type) const;
  [[nodiscard]] const Section* section(std::string_view name) const;
  [[nodiscard]] const std::vector<AddressRange>& code() const { return code_; }
  /// False also for the addresses near zero that linkers give to discarded code.
  [[nodiscard]] bool is_code(std::uint64_t address) const;

  [[nodiscard]] std::string read(std::uint64_t offset, std::uint64_t size) const;
  /// At most `size` bytes, up to the end of the segment.
  [[nodiscard]] std::string read_at_address(std::uint64_t address, std::uint64_t size) const;
  [[nodiscard]] std::string read_section(std::string_view name) const;

  /// The entries of `.symtab` or `.dynsym`, in order, named without their versions.
  [[nodiscard]] std::vector<Symbol> symbols(const std::string& table) const;
  [[nodiscard]] Dynamic dynamic() const;
  /// Hexadecimal; empty if the linker left none.
  [[nodiscard]] const std::string& build_id() const { return build_id_; }
  /// Whether it has got other content since it was opened, as from `cp`.
  [[nodiscard]] bool was_overwritten() const;

 private:
  explicit ElfFile(int descriptor) : descriptor_(descriptor) {}
  [[nodiscard]] std::vector<Symbol> loader_symbols() const;
  [[nodiscard]] std::string read_build_id() const;

  int descriptor_;
  std::uint64_t size_ = 0;
  std::int64_t modified_ = 0;
  std::string build_id_;
  ElfHeaders headers_;
  std::vector<AddressRange> code_;
};

}  // namespace causal::symbols
