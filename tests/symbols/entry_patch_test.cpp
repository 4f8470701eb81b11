#include <gtest/gtest.h>
#include <sys/mman.h>

#include <cstring>

#include "libcausal/symbols/x86_64.h"

#if defined(__x86_64__)

namespace causal::symbols {
namespace {

using namespace std::string_literals;

/// Runs machine code whose first `size` bytes are a function, once its entry has been moved to a stub.
class PatchedCode {
 public:
  PatchedCode(const std::string& code, std::size_t size) {
    std::memcpy(page_, code.data(), code.size());
    const protocol::EntryPatch patch =
        x86_64::plan_entry_patch({{0, code.substr(0, size)}}, code.substr(size)).patch.value();
    std::memcpy(page_ + kStub, patch.moved, patch.moved_size);
    for (std::uint32_t i = 0; i < patch.fixup_count; ++i) {
      store(kStub + patch.fixups[i].field, patch.fixups[i].target - kStub - patch.fixups[i].instruction_end);
    }
    std::memset(page_ + patch.address, 0xcc, patch.replaced_size);
    page_[patch.address] = '\xe9';
    store(patch.address + 1, kStub - patch.address - 5);
  }
  explicit PatchedCode(const std::string& code) : PatchedCode(code, code.size()) {}
  PatchedCode(const PatchedCode&) = delete;
  PatchedCode& operator=(const PatchedCode&) = delete;
  ~PatchedCode() { munmap(page_, kPage); }

  long operator()(long argument) const { return reinterpret_cast<long (*)(long)>(page_)(argument); }
  [[nodiscard]] long address() const { return reinterpret_cast<long>(page_); }

 private:
  static constexpr std::size_t kPage = 4096;
  static constexpr std::size_t kStub = 2048;

  void store(std::size_t offset, std::uint32_t value) { std::memcpy(page_ + offset, &value, sizeof value); }

  char* page_ =
      static_cast<char*>(mmap(nullptr, kPage, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
};

std::string refusal_of(const std::string& code) { return x86_64::plan_entry_patch({{0, code}}, "").refusal; }

TEST(EntryPatch, MovesARelativeOperandThatAnImmediateFollows) {
  // imul eax, [rip + 1], 3; ret; the number 14
  EXPECT_EQ(PatchedCode("\x6b\x05\x01\0\0\0\x03\xc3\x0e\0\0\0"s, 8)(0), 42);
}

TEST(EntryPatch, LengthensAShortBranch) {
  // test edi, edi; jz zero; lea eax, [rdi + 1]; ret; zero: mov eax, 9; ret
  const PatchedCode code("\x85\xff\x74\x04\x8d\x47\x01\xc3\xb8\x09\0\0\0\xc3"s);
  EXPECT_EQ(code(4), 5);
  EXPECT_EQ(code(0), 9);
}

TEST(EntryPatch, MakesACallReturnIntoTheFunction) {
  // call callee; ret; callee: mov rax, [rsp]; ret
  const PatchedCode direct("\xe8\x01\0\0\0\xc3\x48\x8b\x04\x24\xc3"s, 6);
  EXPECT_EQ(direct(0), direct.address() + 5);
  // mov rax, rdi; call rax; ret; callee
  const PatchedCode indirect("\x48\x89\xf8\xff\xd0\xc3\x48\x8b\x04\x24\xc3"s, 6);
  EXPECT_EQ(indirect(indirect.address() + 6), indirect.address() + 5);
}

TEST(EntryPatch, LeavesEndbr64InPlace) {
  const std::string code = "\xf3\x0f\x1e\xfa\xb8\x07\0\0\0\xc3"s;
  EXPECT_EQ(x86_64::plan_entry_patch({{0x1000, code}}, "").patch.value().address, 0x1004);
  EXPECT_EQ(PatchedCode(code)(0), 7);
}

TEST(EntryPatch, UsesThePaddingAfterAShortFunction) {
  // mov eax, edi; ret; nop
  EXPECT_EQ(PatchedCode("\x89\xf8\xc3\x0f\x1f\x40\0"s, 3)(6), 6);
  EXPECT_EQ(refusal_of("\x89\xf8\xc3"), "it is shorter than a jump");
}

TEST(EntryPatch, RefusesWhatWouldCrashOrMiscount) {
  // xor eax, eax; again: add eax, edi; dec edi; jnz again; ret
  EXPECT_EQ(refusal_of("\x31\xc0\x01\xf8\xff\xcf\x75\xfa\xc3"), "a branch lands in its first bytes");
  // again: add eax, edi; dec edi; nop; jnz again; ret
  EXPECT_EQ(refusal_of("\x01\xf8\xff\xcf\x90\x75\xf9\xc3"), "a branch lands in its first bytes");
  // call rdi; add eax, 1; ret
  EXPECT_EQ(refusal_of("\xff\xd7\x83\xc0\x01\xc3"), "a call returns into its first bytes");
  // jrcxz out; add eax, 1; out: ret
  EXPECT_EQ(refusal_of("\xe3\x03\x83\xc0\x01\xc3"), "it starts with a branch that has no long form");
}

TEST(EntryPatch, SeesBranchesFromAColdPartAndBeyondUnknownInstructions) {
  const std::string hot = "\x31\xc0\x01\xf8\xff\xcf\xc3";
  EXPECT_FALSE(x86_64::plan_entry_patch({{0, hot}, {0x10, "\xeb\xf0"}}, "").patch);
  EXPECT_FALSE(x86_64::plan_entry_patch({{0, hot + "\x06\xeb\xf8"}}, "").patch);
  EXPECT_TRUE(x86_64::plan_entry_patch({{0, hot + "\x06\xc3"}}, "").patch);
}

}  // namespace
}  // namespace causal::symbols

#endif
