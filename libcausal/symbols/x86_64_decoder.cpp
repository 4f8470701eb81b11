#include "libcausal/symbols/x86_64_decoder.h"

#include <algorithm>
#include <span>

#include "libcausal/base/error.h"

namespace causal::symbols::x86_64 {
namespace {

constexpr x86_reg kOldRegisters[8][5] = {{X86_REG_RAX, X86_REG_EAX, X86_REG_AX, X86_REG_AL, X86_REG_AH},
                                         {X86_REG_RBX, X86_REG_EBX, X86_REG_BX, X86_REG_BL, X86_REG_BH},
                                         {X86_REG_RCX, X86_REG_ECX, X86_REG_CX, X86_REG_CL, X86_REG_CH},
                                         {X86_REG_RDX, X86_REG_EDX, X86_REG_DX, X86_REG_DL, X86_REG_DH},
                                         {X86_REG_RSI, X86_REG_ESI, X86_REG_SI, X86_REG_SIL},
                                         {X86_REG_RDI, X86_REG_EDI, X86_REG_DI, X86_REG_DIL},
                                         {X86_REG_RBP, X86_REG_EBP, X86_REG_BP, X86_REG_BPL},
                                         {X86_REG_RSP, X86_REG_ESP, X86_REG_SP, X86_REG_SPL}};

RegisterSet general_registers(std::span<const std::uint16_t> names) {
  RegisterSet set;
  for (const int name : names) {
    for (int i = 0; i < 8; ++i) {
      if (std::ranges::count(kOldRegisters[i], name) > 0) set.set(i);
      // Capstone numbers each width of r8 to r15 in a row.
      for (const int first : {X86_REG_R8, X86_REG_R8D, X86_REG_R8W, X86_REG_R8B}) {
        if (name == first + i) set.set(8 + i);
      }
    }
  }
  return set;
}

}  // namespace

Decoder::Decoder() {
  if (cs_open(CS_ARCH_X86, CS_MODE_64, &handle_) != CS_ERR_OK) throw Error("Capstone was built without x86.");
  cs_option(handle_, CS_OPT_DETAIL, CS_OPT_ON);
  decoded_ = cs_malloc(handle_);
}

Decoder::~Decoder() {
  cs_free(decoded_, 1);
  cs_close(&handle_);
}

std::optional<Instruction> Decoder::decode(std::string_view code, std::uint64_t address) {
  const auto* next = reinterpret_cast<const std::uint8_t*>(code.data());
  std::size_t size = code.size();
  if (!cs_disasm_iter(handle_, &next, &size, &address, decoded_)) return std::nullopt;
  const cs_x86& detail = decoded_->detail->x86;
  Instruction result{decoded_->address, code.substr(0, decoded_->size), decoded_->id, detail.encoding.modrm_offset};
  const bool branches = cs_insn_group(handle_, decoded_, CS_GRP_BRANCH_RELATIVE) ||
                        cs_insn_group(handle_, decoded_, CS_GRP_JUMP) || result.id == X86_INS_CALL;
  for (int i = 0; i < detail.op_count; ++i) {
    const cs_x86_op& operand = detail.operands[i];
    if (operand.type == X86_OP_IMM && branches) result.branch_target = operand.imm;
    if (operand.type != X86_OP_MEM) continue;
    if (operand.mem.base == X86_REG_RIP) result.data_target = result.end() + operand.mem.disp;
    if (operand.mem.base == X86_REG_EIP) return std::nullopt;  // No compiler writes this, and it cannot be moved.
    result.uses_stack_pointer |= operand.mem.base == X86_REG_RSP;
    if (result.id != X86_INS_LEA && result.id != X86_INS_NOP) result.memory_operand = i;
  }
  cs_regs read;
  cs_regs written;
  std::uint8_t read_count = 0;
  std::uint8_t written_count = 0;
  cs_regs_access(handle_, decoded_, read, &read_count, written, &written_count);
  result.reads = general_registers({read, read_count});
  result.writes = general_registers({written, written_count});
  return result;
}

std::vector<Instruction> Decoder::decode_all(const Code& code) {
  std::vector<Instruction> all;
  std::size_t offset = 0;
  while (const auto instruction = decode(std::string_view(code.bytes).substr(offset), code.address + offset)) {
    all.push_back(*instruction);
    offset += instruction->bytes.size();
  }
  return all;
}

}  // namespace causal::symbols::x86_64
