#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstring>
#include <memory>

#include "libcausal/languages/python/functions.h"
#include "libcausal/languages/python/installed_files.h"
#include "libcausal/languages/python/objects/code.h"

namespace causal::languages::python {
namespace {

using namespace std::string_view_literals;
using testing::ElementsAre;

/// What CPython 3.11 made of a function with a loop, a call over two lines, a handler, and 200 blank lines.
constexpr std::string_view kLineTable =
    "\x80\x00\xd8\x08\x09\x88\x41\x89\x05\x80\x41\xdd\x0d\x12\x90\x31\x89\x58\x8c\x58\xf0\x00\x05\x05\x11\xf0\x00\x05"
    "\x05\x11\x88\x01\xf0\x02\x04\x09\x11\xdd\x0c\x0d\x88\x61\xd8\x0e\x0f\xf1\x03\x01\x0d\x11\xf4\x00\x01\x0d\x11\xf0"
    "\x00\x01\x0d\x11\xf0\x00\x01\x0d\x11\xf8\xe5\x0f\x10\xf0\x00\x01\x09\x11\xf0\x00\x01\x09\x11\xf0\x00\x01\x09\x11"
    "\xd8\x0c\x10\x88\x44\xf0\x03\x01\x09\x11\xf8\xf8\xf8\xf0\x54\x06\x00\x0c\x0d\x80\x48"sv;

std::uint32_t add_function(Functions& functions, const std::string& name, const std::string& file) {
  const Description::Head head{1, static_cast<std::uint16_t>(name.size()), static_cast<std::uint16_t>(file.size())};
  const std::string bytes =
      std::string(reinterpret_cast<const char*>(&head), sizeof head) + name + file + std::string(kLineTable);
  return functions.add(std::hash<std::string>()(bytes), bytes);
}

/// Any bytes, at the addresses from `kBegin`.
struct Garbage {
  static constexpr std::uint64_t kBegin = 4096;
  std::vector<std::uint64_t> words;

  bool read(std::uint64_t address, void* bytes, std::size_t size) const {
    const std::uint64_t length = words.size() * sizeof words[0];
    if (address - kBegin >= length || size > length - (address - kBegin)) return false;
    std::memcpy(bytes, reinterpret_cast<const char*>(words.data()) + (address - kBegin), size);
    return true;
  }
  bool frame_word(std::uint64_t address, std::uint64_t& word) const { return read(address, &word, sizeof word); }
};

TEST(PythonLines, AreThoseThatTheInterpreterGives) {
  const std::vector<LineRow> rows{{1, 1},  {6, 2},  {23, 3}, {24, 4}, {31, 5},  {32, 6},
                                  {42, 5}, {51, 7}, {53, 8}, {57, 7}, {59, 209}};
  EXPECT_EQ(decode_line_table(kLineTable, 1), rows);
}

TEST(PythonLines, AnyBytesGiveRowsInOrder) {
  EXPECT_TRUE(rc::check([](const std::string& table, int first_line) {
    std::uint32_t end = 0;
    for (const LineRow& row : decode_line_table(table, first_line)) {
      RC_ASSERT(row.end > std::exchange(end, row.end));
      RC_ASSERT(row.line > 0);
    }
  }));
}

TEST(PythonFrames, AWalkThroughGarbageEndsWithinItsRoom) {
  EXPECT_TRUE(rc::check([](const std::vector<std::uint8_t>& links) {
    Garbage memory;
    for (const std::uint8_t link : links) memory.words.push_back(Garbage::kBegin + 8 * (link % links.size()));
    const Layout& layout = kLayouts[links.size() % std::size(kLayouts)];
    protocol::ScriptFrame frames[8];
    RC_ASSERT(read_frames(memory, layout, Garbage::kBegin, frames) <= std::size(frames));
  }));
}

TEST(PythonFrames, TakeThePlaceOfTheNativeFrameThatRunsThem) {
  const std::vector<CodeAddress> native{1, 2, 3, 4, 5};
  const std::vector<std::uint64_t> stack_pointers{100, 200, 300, 400, 500};
  const std::vector<protocol::ScriptFrame> script{{10, 0, 250}, {11, 0, 250}, {12, 0, 400}};
  std::vector<CodeAddress> woven;
  protocol::weave(native, stack_pointers, script, [&](CodeAddress frame) { woven.push_back(frame); });
  EXPECT_THAT(woven, ElementsAre(1, 10, 11, 3, 12, 5));
}

TEST(PythonFunctions, NamesakesGetFoldersAndAPackageYieldsToTheUsersFile) {
  Functions functions({}, nullptr);
  const std::uint32_t own = add_function(functions, "Shop.load", "/srv/shop/utils.py");
  const std::uint32_t installed = add_function(functions, "Shop.load", "/v/lib/python3.12/site-packages/kit/utils.py");
  const Frame frame = functions.frames_at(address_of(own, 31)).front();
  EXPECT_EQ(frame, (Frame{"Shop.load (utils.py)", "/srv/shop/utils.py", 6, "[python]", false, true}));
  EXPECT_EQ(functions.frames_at(address_of(installed, 0)).front().function, "Shop.load (kit/utils.py)");
  EXPECT_FALSE(functions.frames_at(address_of(installed, 0)).front().in_scope);
  EXPECT_THAT(functions.function_ranges("load").names, ElementsAre("Shop.load (utils.py)"));
  EXPECT_THAT(functions.function_ranges("kit.utils:load").names, ElementsAre("Shop.load (kit/utils.py)"));
  const std::vector<AddressRange> line{{address_of(own, 24), address_of(own, 31)},
                                       {address_of(own, 32), address_of(own, 42)}};
  EXPECT_EQ(functions.line_ranges("utils.py", 5).ranges, line);
}

TEST(PythonFunctions, AnIncludeBringsAPackageIntoScope) {
  Functions functions(symbols::Scope({"kit"}, {}), nullptr);
  const auto is_in_scope = [&](const std::string& file) {
    return functions.frames_at(address_of(add_function(functions, "f", file), 0)).front().in_scope;
  };
  EXPECT_TRUE(is_in_scope("/v/lib/python3.12/site-packages/kit/utils.py"));
  EXPECT_FALSE(is_in_scope("/v/lib/python3.12/site-packages/other/utils.py"));
}

TEST(PythonFunctions, TheLibraryIsKnownByItsFolder) {
  EXPECT_EQ(path_in_library("/usr/lib/python3.11/json/encoder.py"), "json/encoder.py");
  EXPECT_EQ(path_in_library("/usr/lib/python3/dist-packages/flask/app.py"), "flask/app.py");
  EXPECT_EQ(path_in_library("/home/me/lib/python3-tools/app.py"), std::nullopt);
}

TEST(ScriptTable, GivesAFunctionOneNumberUntilItIsFull) {
  const auto table = std::make_unique<protocol::ScriptTable>();
  const auto fill = [](std::span<char> bytes) { std::ranges::fill(bytes, 'x'); };
  const std::uint32_t first = table->intern(7, 3, fill);
  EXPECT_NE(table->intern(7 + protocol::ScriptTable::kCapacity, 1, fill), first);
  EXPECT_EQ(table->intern(7, 3, fill), first);
  EXPECT_THAT(table->description(first), ElementsAre('x', 'x', 'x'));
  EXPECT_EQ(table->intern(9, protocol::ScriptTable::kTextBytes, fill), protocol::ScriptTable::kFull);
}

}  // namespace
}  // namespace causal::languages::python
