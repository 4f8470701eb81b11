#include "libcausal/languages/go/go_table.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>

#include "libcausal/languages/go/dependencies.h"
#include "libcausal/process/proc_file.h"
#include "libcausal/symbols/elf_file.h"
#include "libcausal/symbols/stack_walker.h"

namespace causal::languages::go {
namespace {

TEST(GoDependencies, AreTheStandardLibraryAndImportedModules) {
  const Dependencies plain("/usr/lib/go/src/runtime/proc.go", "/home/me/app/main.go");
  EXPECT_FALSE(plain.contain("/home/me/app/store/store.go"));
  EXPECT_TRUE(plain.contain("/usr/lib/go/src/net/http/server.go"));
  EXPECT_TRUE(plain.contain("/home/me/go/pkg/mod/example.com/lib@v1.2.0/lib.go"));
  EXPECT_TRUE(plain.contain("/home/me/app/vendor/example.com/lib/lib.go"));
  EXPECT_TRUE(plain.contain("_cgo_gotypes.go"));

  const Dependencies trimmed("runtime/proc.go", "app/main.go");
  EXPECT_FALSE(trimmed.contain("app/store/store.go"));
  EXPECT_TRUE(trimmed.contain("net/http/server.go"));

  const Dependencies installed("runtime/proc.go", "example.com/tool@v1.0.0/cmd/main.go");
  EXPECT_FALSE(installed.contain("example.com/tool@v1.0.0/store.go"));
  EXPECT_TRUE(installed.contain("example.com/lib@v1.2.0/lib.go"));
}

/// A stripped program, built by the `go` on the path.
class GoProgram : public testing::Test {
 protected:
  void SetUp() override {
    if (std::system("command -v go >/dev/null") != 0) GTEST_SKIP() << "needs Go";
    std::string name = std::filesystem::temp_directory_path() / "causal-go-XXXXXX";
    folder = mkdtemp(name.data());
    const std::string command = "cd '" + folder + "' && CGO_ENABLED=0 GOCACHE=${GOCACHE:-$PWD/cache} go build " +
                                "-ldflags='-s -w' -o program '" GO_PROGRAM "' && ./program >frames";
    ASSERT_EQ(std::system(command.c_str()), 0);
  }
  void TearDown() override {
    if (!folder.empty()) std::filesystem::remove_all(folder);
  }

  std::string folder;
};

TEST_F(GoProgram, HasTheFramesThatGoItselfGives) {
  const auto file = symbols::ElfFile::open(folder + "/program");
  const auto table = read_go_table(*file);
  ASSERT_NE(table, nullptr);
  std::ifstream told(folder + "/frames");
  int inlined = 0;
  std::string expected;
  for (std::uint64_t address = 0; told >> address >> std::ws && std::getline(told, expected);) {
    const std::vector<Frame> frames = table->frames_at(address);
    ASSERT_FALSE(frames.empty()) << expected;
    const Frame& inner = frames.front();
    ASSERT_EQ(inner.function + " " + inner.file + ":" + std::to_string(inner.line), expected);
    ASSERT_EQ(frames.back().inlined, false);
    inlined += inner.inlined ? 1 : 0;
  }
  EXPECT_GT(inlined, 100);
}

/// Names and unwinds from some addresses, on a stack of others.
void use_at_random(symbols::CodeTable& table, AddressRange code, std::mt19937_64& random) {
  const auto address = [&] { return code.begin + random() % (code.end - code.begin); };
  std::vector<std::uint64_t> words(256);
  std::ranges::generate(words, address);
  const std::span bytes = std::as_bytes(std::span(words));
  for (int trial = 0; trial < 50; ++trial) {
    for (const Frame& frame : table.frames_at(address())) (void)table.is_dependency(frame.file);
    process::StackMemory memory(4096, {bytes.begin(), bytes.end()});
    unwind::Registers registers{.pc = address(), .sp = 4096};
    symbols::StackWalker::Walk walk{getpid(), 0, 0, registers, memory};
    table.walker()->walk(walk);
    ASSERT_LE(walk.addresses.size(), 2 * words.size());
  }
}

TEST_F(GoProgram, ADamagedTableIsReadWithoutHarm) {
  const std::string whole = process::read_whole(folder + "/program");
  const auto sound = symbols::ElfFile::of_bytes(whole);
  const symbols::ElfFile::Section& section = *sound->section(".gopclntab");
  std::mt19937_64 random(1);
  int readable = 0;
  for (int trial = 0; trial < 60; ++trial) {
    std::string bytes = whole;
    // In turn its header, a little of it all, and much of its first half, which has no list that must be in order.
    const std::pair<std::uint64_t, int> damages[] = {{72, 1}, {section.size, 20}, {section.size / 2, 20000}};
    const auto [reach, count] = damages[trial % 3];
    for (int done = 0; done < count; ++done) bytes[section.offset + random() % reach] = static_cast<char>(random());
    const auto file = symbols::ElfFile::of_bytes(bytes);
    const auto table = read_go_table(*file);
    if (table == nullptr) continue;
    ++readable;
    use_at_random(*table, sound->code().front(), random);
  }
  EXPECT_GT(readable, 20);
}

TEST(GoTable, IsNotInOtherPrograms) { EXPECT_EQ(read_go_table(*symbols::ElfFile::open("/proc/self/exe")), nullptr); }

}  // namespace
}  // namespace causal::languages::go
