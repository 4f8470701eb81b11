#include "libcausal/unwind/x86_64_instruction.h"

namespace causal::unwind::x86_64 {
namespace {

// What follows each opcode:
//   . nothing   m ModRM   b, w, d 1, 2, 4 bytes   z 2 or 4 bytes   v 2, 4 or 8   a an address
//   B, Z ModRM and then b, z   t, T ModRM, and b, z for `test`   p it is a prefix   r REX   x nothing runs after it
constexpr char kOneByte[] =
    "mmmmbzxxmmmmbzxx"
    "mmmmbzxxmmmmbzxx"
    "mmmmbzpxmmmmbzpx"
    "mmmmbzpxmmmmbzpx"
    "rrrrrrrrrrrrrrrr"
    "................"
    "xxxmppppzZbB...."
    "bbbbbbbbbbbbbbbb"
    "BZxBmmmmmmmmmmmm"
    "..........x....."
    "aaaa....bz......"
    "bbbbbbbbvvvvvvvv"
    "BBw.xxBZx.xxxbxx"
    "mmmmxxx.mmmmmmmm"
    "bbbbbbbbddxb...."
    "pxppx.tT......mm";
constexpr char kAfterEscape[] =
    "mmmmx.....xxxm.x"
    "mmmmmmmmmmmmmmmm"
    "mmmmxxxxmmmmmmmm"
    "......x.xxxxxxxx"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm"
    "BBBBmmm.mmmmmmmm"
    "dddddddddddddddd"
    "mmmmmmmmmmmmmmmm"
    "...mBmxx...mBmmm"
    "mmmmmmmmmxBmmmmm"
    "mmBmBBBm........"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmx";

class Decoder {
 public:
  Decoder(const CodeReader& code, std::uint64_t address) : size_(code.read(address, bytes_, sizeof bytes_)) {}

  Instruction decode() {
    const char form = read_opcode(read_prefixes());
    if (form == 'm' || form == 'B' || form == 'Z' || form == 't' || form == 'T') read_operands();
    result_.immediate = number(immediate_size(form));
    if (form == 'x' || next_ > size_) return {};
    result_.length = next_;
    return result_;
  }

 private:
  enum Rex : std::uint8_t { kBase = 1, kIndex = 2, kReg = 4, kWide = 8 };

  std::uint8_t byte() { return next_++ < size_ ? bytes_[next_ - 1] : 0; }

  /// Only the low half of one that has 8 bytes.
  std::int32_t number(unsigned size) {
    std::uint64_t value = 0;
    for (unsigned index = 0; index < size; ++index) value |= std::uint64_t{byte()} << (8 * index);
    return size == 1 ? static_cast<std::int8_t>(value) : static_cast<std::int32_t>(value);
  }

  [[nodiscard]] std::uint8_t extended(unsigned field, Rex bit) const {
    return (field & 7) | ((rex_ & bit) != 0 ? 8 : 0);
  }

  /// Returns the byte after them.
  std::uint8_t read_prefixes() {
    std::uint8_t first = byte();
    for (; kOneByte[first] == 'p' || kOneByte[first] == 'r'; first = byte()) {
      rex_ = kOneByte[first] == 'r' ? first : 0;
      has_short_data_ = has_short_data_ || first == 0x66;
      has_short_address_ = has_short_address_ || first == 0x67;
    }
    result_.is_wide = (rex_ & kWide) != 0;
    return first;
  }

  char read_opcode(std::uint8_t first) {
    result_.opcode = Instruction::kOther;
    if (first == 0xc5 || first == 0xc4 || first == 0x62) return read_vector_opcode(first);
    if (first != 0x0f) {
      result_.opcode = first;
      result_.reg = extended(first, kBase);
      return kOneByte[first];
    }
    const std::uint8_t second = byte();
    if (second == 0x38 || second == 0x3a) return form_in_map(second == 0x38 ? 2 : 3, byte());
    result_.opcode = Instruction::kTwoBytes | second;
    return kAfterEscape[second];
  }

  /// After VEX of two or three bytes, or EVEX.
  char read_vector_opcode(std::uint8_t first) {
    const std::uint8_t second = byte();
    if (first == 0xc5) return form_in_map(1, byte());
    next_ += first == 0xc4 ? 1 : 2;
    return form_in_map(second & (first == 0xc4 ? 0x1f : 0x07), byte());
  }

  static char form_in_map(unsigned map, std::uint8_t opcode) {
    if (map == 1) return kAfterEscape[opcode];
    if (map == 3) return 'B';
    return map == 2 || map == 5 || map == 6 ? 'm' : 'x';
  }

  void read_operands() {
    const std::uint8_t modrm = byte();
    const unsigned mode = modrm >> 6;
    result_.reg = extended(modrm >> 3, kReg);
    result_.base = extended(modrm, kBase);
    result_.is_memory = mode != 3;
    if (!result_.is_memory) return;
    const bool has_sib = (modrm & 7) == 4;
    const std::uint8_t sib = has_sib ? byte() : 0;
    if (has_sib) result_.base = extended(sib, kBase);
    const bool has_no_base = mode == 0 && (result_.base & 7) == 5;
    const bool has_index = has_sib && extended(sib >> 3, kIndex) != 4;
    result_.is_pc_relative = has_no_base && !has_sib;
    if (has_no_base || has_index) result_.base = Instruction::kNoBase;
    result_.displacement = number(mode == 2 || has_no_base ? 4 : mode);
  }

  [[nodiscard]] unsigned immediate_size(char form) const {
    const unsigned usual = has_short_data_ && !result_.is_wide ? 2 : 4;
    const bool is_test = (result_.reg & 7) < 2;
    if (form == 'b' || form == 'B' || (form == 't' && is_test)) return 1;
    if (form == 'z' || form == 'Z' || (form == 'T' && is_test)) return usual;
    if (form == 'v') return result_.is_wide ? 8 : usual;
    if (form == 'a') return has_short_address_ ? 4 : 8;
    if (form == 'w') return 2;
    return form == 'd' ? 4 : 0;
  }

  std::uint8_t bytes_[15] = {};
  std::size_t size_;
  std::size_t next_ = 0;
  std::uint8_t rex_ = 0;
  bool has_short_data_ = false;
  bool has_short_address_ = false;
  Instruction result_;
};

}  // namespace

Instruction decode(const CodeReader& code, std::uint64_t address) { return Decoder(code, address).decode(); }

}  // namespace causal::unwind::x86_64
