#include "libcausal/symbols/line_program.h"

#include <dwarf.h>

#include <algorithm>

#include "libcausal/symbols/byte_reader.h"

namespace causal::symbols {
namespace {

struct LineProgram {
  std::uint8_t instruction_length = 0;
  bool starts_as_statement = false;
  std::int8_t line_base = 0;
  std::uint8_t line_range = 0;
  std::uint8_t first_special = 0;
  std::string_view operand_counts;
  std::string_view opcodes;
};

LineProgram read_line_header(std::string_view bytes) {
  ByteReader section(bytes);
  const auto short_length = section.read<std::uint32_t>();
  const bool is_wide = short_length == UINT32_MAX;
  ByteReader unit(section.take(is_wide ? section.read<std::uint64_t>() : short_length));
  const auto version = unit.read<std::uint16_t>();
  if (version >= 5) unit.take(2);  // The sizes of an address and of a segment selector.
  ByteReader header(unit.take(is_wide ? unit.read<std::uint64_t>() : unit.read<std::uint32_t>()));

  LineProgram program;
  program.instruction_length = header.read<std::uint8_t>();
  if (version >= 4) header.take(1);  // Operations per instruction, for VLIW processors.
  program.starts_as_statement = header.read<std::uint8_t>() != 0;
  program.line_base = header.read<std::int8_t>();
  program.line_range = header.read<std::uint8_t>();
  program.first_special = header.read<std::uint8_t>();
  program.operand_counts = header.take(program.first_special - 1);
  const bool is_sound = program.line_range != 0 && program.operand_counts.size() + 1 == program.first_special;
  if (version >= 2 && version <= 5 && is_sound) program.opcodes = unit.take(unit.remaining());
  return program;
}

class LineMachine {
 public:
  explicit LineMachine(const LineProgram& program) : program_(program), opcodes_(program.opcodes) {}

  /// The rows up to the next end of a sequence; none if the program ends first.
  std::vector<LineRow> next_sequence() {
    state_ = {.is_statement = program_.starts_as_statement};
    rows_.clear();
    while (!opcodes_.done()) {
      const auto opcode = opcodes_.read<std::uint8_t>();
      if (opcode >= program_.first_special) {
        run_special(opcode);
      } else if (opcode != 0) {
        run_standard(opcode);
      } else if (run_extended() == DW_LNE_end_sequence) {
        return rows_;
      }
    }
    return {};
  }

  [[nodiscard]] bool done() const { return opcodes_.done(); }

 private:
  void advance(std::uint64_t instructions) { state_.begin += instructions * program_.instruction_length; }

  void close_row() {
    if (!rows_.empty()) rows_.back().end = std::max(rows_.back().begin, state_.begin);
  }

  void add_row() {
    close_row();
    rows_.push_back(state_);
  }

  void run_special(std::uint8_t opcode) {
    const int step = opcode - program_.first_special;
    advance(step / program_.line_range);
    state_.line += program_.line_base + step % program_.line_range;
    add_row();
  }

  void run_standard(std::uint8_t opcode) {
    switch (opcode) {
      case DW_LNS_copy:
        return add_row();
      case DW_LNS_advance_pc:
        return advance(opcodes_.uleb128());
      case DW_LNS_const_add_pc:
        return advance((UINT8_MAX - program_.first_special) / program_.line_range);
      case DW_LNS_fixed_advance_pc:
        state_.begin += opcodes_.read<std::uint16_t>();
        return;
      case DW_LNS_advance_line:
        state_.line += opcodes_.sleb128();
        return;
      case DW_LNS_set_file:
        state_.file = opcodes_.uleb128();
        return;
      case DW_LNS_set_column:
        state_.column = opcodes_.uleb128();
        return;
      case DW_LNS_negate_stmt:
        state_.is_statement = !state_.is_statement;
        return;
      default:
        for (auto left = static_cast<std::uint8_t>(program_.operand_counts[opcode - 1]); left > 0; --left) {
          opcodes_.uleb128();
        }
    }
  }

  std::uint8_t run_extended() {
    ByteReader operation(opcodes_.take(opcodes_.uleb128()));
    const auto opcode = operation.read<std::uint8_t>();
    if (opcode == DW_LNE_set_address) state_.begin = operation.read<std::uint64_t>();
    if (opcode == DW_LNE_end_sequence) close_row();
    return opcode;
  }

  LineProgram program_;
  ByteReader opcodes_;
  LineRow state_;
  std::vector<LineRow> rows_;
};

}  // namespace

std::vector<LineRow> run_line_program(std::string_view bytes, const std::function<bool(std::uint64_t)>& is_live) {
  std::vector<LineRow> rows;
  for (LineMachine machine(read_line_header(bytes)); !machine.done();) {
    std::vector<LineRow> sequence = machine.next_sequence();
    // Empty rows at the very end would seem to belong to the next function.
    while (!sequence.empty() && sequence.back().begin == sequence.back().end) sequence.pop_back();
    if (sequence.empty() || !is_live(sequence.front().begin)) continue;
    rows.insert(rows.end(), sequence.begin(), sequence.end());
  }
  std::stable_sort(rows.begin(), rows.end(), [](const LineRow& a, const LineRow& b) { return a.begin < b.begin; });
  return rows;
}

}  // namespace causal::symbols
