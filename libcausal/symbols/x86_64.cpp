#include "libcausal/symbols/x86_64.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "libcausal/symbols/byte_reader.h"
#include "libcausal/symbols/x86_64_decoder.h"

namespace causal::symbols::x86_64 {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kEndBranch = "\xf3\x0f\x1e\xfa";
constexpr std::uint64_t kJumpSize = 5;

struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Rewrites instructions so that they do the same wherever they lie.
class Mover {
 public:
  explicit Mover(protocol::EntryPatch& patch) : patch_(patch) {}

  void move(const Instruction& instruction) {
    if (instruction.id == X86_INS_CALL) return move_call(instruction);
    if (!instruction.branch_target) return copy(instruction, instruction.bytes);
    if (instruction.id == X86_INS_JMP) return jump(*instruction.branch_target);
    // The condition is the low four bits of the opcode, in the short form as in the near one.
    const std::string_view bytes = instruction.bytes;
    const bool is_near = bytes.size() >= 6 && bytes[bytes.size() - 6] == '\x0f';
    const auto opcode = static_cast<std::uint8_t>(bytes[bytes.size() - (is_near ? 5 : 2)]);
    if ((opcode & 0xf0) != (is_near ? 0x80 : 0x70)) throw Refusal("it starts with a branch that has no long form");
    relative(std::string{'\x0f', static_cast<char>(0x80 | (opcode & 0x0f))}, *instruction.branch_target);
  }

  void jump(std::uint64_t target) { relative("\xe9", target); }

 private:
  /// The callee must return into the function, not into the stub, which no unwinder knows.
  void move_call(const Instruction& call) {
    if (call.end() < patch_.address + kJumpSize) throw Refusal("a call returns into its first bytes");
    if (call.uses_stack_pointer) throw Refusal("it starts with a call through the stack");
    append("\x50\x50");                    // push rax; push rax
    relative("\x48\x8d\x05", call.end());  // lea rax, [return address]
    append("\x48\x89\x44\x24\x08\x58"sv);  // mov [rsp + 8], rax; pop rax
    if (call.branch_target) return jump(*call.branch_target);
    std::string as_jump(call.bytes);
    as_jump[call.modrm_offset] ^= 0x30;  // From FF /2 to FF /4.
    copy(call, as_jump);
  }

  void copy(const Instruction& instruction, std::string_view bytes) {
    const std::uint32_t start = patch_.moved_size;
    append(bytes);
    if (!instruction.data_target) return;
    // A relative operand has no SIB byte, so its displacement follows ModRM.
    const std::uint32_t field = instruction.modrm_offset + 1;
    const auto displacement = ByteReader(bytes.substr(std::min<std::size_t>(field, bytes.size()))).read<std::int32_t>();
    if (field + 4 > bytes.size() || instruction.end() + displacement != *instruction.data_target) {
      throw Refusal("it starts with an instruction that cannot be moved");
    }
    add_fixup(start + field, *instruction.data_target);
  }

  void relative(std::string_view opcode, std::uint64_t target) {
    append(opcode);
    append("\0\0\0\0"sv);
    add_fixup(patch_.moved_size - 4, target);
  }

  void append(std::string_view bytes) {
    if (patch_.moved_size + bytes.size() > protocol::EntryPatch::kMaxMoved)
      throw Refusal("its first instructions are too long");
    std::memcpy(patch_.moved + patch_.moved_size, bytes.data(), bytes.size());
    patch_.moved_size += bytes.size();
  }

  void add_fixup(std::uint32_t field, std::uint64_t target) {
    static_assert(protocol::EntryPatch::kMaxFixups >= kJumpSize + 2,
                  "one for each instruction, a return address and the way back");
    patch_.fixups[patch_.fixup_count++] = {field, patch_.moved_size, target};
  }

  protocol::EntryPatch& patch_;
};

/// Whether any run of bytes in `code` would, read as a jump, land in `range`.
bool may_jump_into(std::string_view code, std::uint64_t address, AddressRange range) {
  for (std::size_t i = 0; i < code.size(); ++i) {
    const auto opcode = static_cast<std::uint8_t>(code[i]);
    const bool is_short = (opcode & 0xf0) == 0x70 || opcode == 0xeb;
    const bool is_near = opcode == 0xe9 || ((opcode & 0xf0) == 0x80 && i > 0 && code[i - 1] == '\x0f');
    ByteReader operand(code.substr(i + 1));
    const std::uint64_t target =
        address + i +
        (is_short ? 2 + std::int64_t{operand.read<std::int8_t>()} : 5 + std::int64_t{operand.read<std::int32_t>()});
    if ((is_short || is_near) && target >= range.begin && target < range.end) return true;
  }
  return false;
}

/// A jump into the replaced bytes would crash, and one to their start would count a loop's turns as calls.
bool jumps_into(Decoder& decoder, const Code& part, AddressRange replaced) {
  for (std::size_t offset = 0; offset < part.bytes.size();) {
    const std::string_view rest = std::string_view(part.bytes).substr(offset);
    const auto instruction = decoder.decode(rest, part.address + offset);
    if (!instruction) return may_jump_into(rest, part.address + offset, replaced);  // It is newer than the decoder.
    const std::uint64_t target = instruction->branch_target.value_or(replaced.end);
    const bool is_recursion = instruction->id == X86_INS_CALL && target == replaced.begin;
    if (target >= replaced.begin && target < replaced.end && !is_recursion) return true;
    offset += instruction->bytes.size();
  }
  return false;
}

protocol::EntryPatch patch_for(const std::vector<Code>& parts, std::string_view gap) {
  const Code& function = parts.front();
  // An indirect call must still land on endbr64.
  const std::size_t kept = function.bytes.starts_with(kEndBranch) ? kEndBranch.size() : 0;
  const std::string code = function.bytes.substr(kept) + std::string(gap);
  const std::uint64_t function_end = function.address + function.bytes.size();
  protocol::EntryPatch patch{.address = function.address + kept};
  Decoder decoder;
  Mover mover(patch);
  bool flows_on = true;
  while (patch.replaced_size < kJumpSize) {
    const std::uint64_t address = patch.address + patch.replaced_size;
    const auto instruction = decoder.decode(std::string_view(code).substr(patch.replaced_size), address);
    const bool is_padding = instruction && (instruction->id == X86_INS_NOP || instruction->id == X86_INS_INT3);
    if (address >= function_end && (flows_on || !is_padding)) throw Refusal("it is shorter than a jump");
    if (!instruction) throw Refusal("its first instructions cannot be decoded");
    if (!flows_on && !is_padding) throw Refusal("a branch lands in its first bytes");
    if (flows_on) mover.move(*instruction);
    flows_on = flows_on && !instruction->ends_flow();
    if (patch.replaced_size == 0) patch.first_size = instruction->bytes.size();
    patch.replaced_size += instruction->bytes.size();
  }
  const AddressRange replaced{patch.address, patch.address + patch.replaced_size};
  if (std::ranges::any_of(parts, [&](const Code& part) { return jumps_into(decoder, part, replaced); })) {
    throw Refusal("a branch lands in its first bytes");
  }
  mover.jump(replaced.end);
  std::memcpy(patch.replaced, code.data(), patch.replaced_size);
  return patch;
}

}  // namespace

std::uint64_t stub_slot(std::string_view stub, std::uint64_t address) {
  const std::size_t jump = stub.find("\xff\x25");
  if (jump == std::string_view::npos) return 0;
  return address + jump + 6 + ByteReader(stub.substr(jump + 2)).read<std::int32_t>();
}

std::vector<std::uint64_t> direct_callees(const Code& code) {
  std::vector<std::uint64_t> callees;
  for (const Instruction& instruction : Decoder().decode_all(code)) {
    const std::uint64_t target = instruction.branch_target.value_or(code.address);
    if (target - code.address >= code.bytes.size()) callees.push_back(target);
  }
  return callees;
}

EntryPlan plan_entry_patch(const std::vector<Code>& parts, std::string_view gap) {
  try {
    return {.patch = patch_for(parts, gap)};
  } catch (const Refusal& refusal) {
    return {.refusal = refusal.what()};
  }
}

}  // namespace causal::symbols::x86_64
