#include <gtest/gtest.h>

#include <string>

#include "libcausal/languages/python/inside/calls/counting_bytecode.h"
#include "libcausal/languages/python/names/function_name.h"

namespace causal::languages::python::calls {
namespace {

using namespace std::string_literals;

bool names_method(std::string_view typed) {
  return FunctionName::parse(typed).matches("Server.handle", "/srv/./shop/app.py", "shop.app");
}

TEST(FunctionName, TakesEveryWayToNameAMethod) {
  for (const char* typed :
       {"handle", "Server.handle", "app.py:handle", "./shop/app.py:Server.handle", "/srv/shop/app.py:handle",
        "app:handle", "shop.app:Server.handle", "shop.app.Server.handle", "Server.handle (app.py)",
        "Server.handle (shop/app.py)", "__main__:handle", "__main__.Server.handle"}) {
    EXPECT_TRUE(FunctionName::parse(typed).is_plausible() && names_method(typed)) << typed;
  }
}

TEST(FunctionName, ComparesWholeWords) {
  for (const char* typed :
       {"andle", "handl", "Server", "Client.handle", "ver.handle", "pp.py:handle", "shop:handle", "store.app:handle",
        "app.handle", "handle (app.py)", "libc.so.6:handle", "app:app.Server.handle"}) {
    EXPECT_FALSE(names_method(typed)) << typed;
  }
}

TEST(FunctionName, KnowsClosuresPackagesAndFrozenModules) {
  EXPECT_TRUE(FunctionName::parse("outer.inner").matches("outer.<locals>.inner", "a.py"));
  EXPECT_TRUE(FunctionName::parse("outer.<locals>.inner (a.py)").matches("outer.<locals>.inner", "a.py"));
  EXPECT_TRUE(FunctionName::parse("json.dumps").matches("dumps", "/usr/lib/python3.11/json/__init__.py"));
  EXPECT_TRUE(FunctionName::parse("posixpath:join").matches("join", "<frozen posixpath>"));
  EXPECT_FALSE(FunctionName::parse("__main__:run").matches("run", "/srv/jobs.py", "app.py"));
}

TEST(FunctionName, SeesThroughASlipOfTheFingers) {
  for (const char* typed : {"handle", "hnadle", "handel", "Handle", "handler", "hande", "_handle", "app.py:handles"})
    EXPECT_TRUE(FunctionName::parse(typed).resembles("Server.handle")) << typed;
  for (const char* typed : {"h", "hand", "candy", "Server", "handle_all"})
    EXPECT_FALSE(FunctionName::parse(typed).resembles("Server.handle")) << typed;
}

TEST(FunctionName, LeavesOtherLanguagesAlone) {
  for (const char* typed : {"", "ns::handle", "a.c:7", "handle(int)", "operator+", "app.py:"})
    EXPECT_FALSE(FunctionName::parse(typed).is_plausible()) << typed;
}

TEST(FunctionName, TellsWhoseCodeItIs) {
  EXPECT_EQ(provenance_of("/srv/shop/lib/app.py").origin, protocol::kOwnCode);
  EXPECT_EQ(provenance_of("<string>").origin, protocol::kOwnCode);
  EXPECT_EQ(provenance_of("/srv/shop/.venv/lib/python3.12/site-packages/flask/app.py").origin,
            protocol::kInstalledPackage);
  EXPECT_EQ(provenance_of("/usr/lib/python3/dist-packages/yaml/parser.py").origin, protocol::kInstalledPackage);
  EXPECT_EQ(provenance_of("/usr/lib64/python3.13/queue.py").origin, protocol::kStandardLibrary);
  EXPECT_EQ(provenance_of("/usr/lib/python3.11/json/decoder.py").path_in_library, "json/decoder.py");
  EXPECT_EQ(provenance_of("lib/python3.14/ast.py").origin, protocol::kStandardLibrary);
  EXPECT_EQ(provenance_of("/srv/mylib/python3/app.py").origin, protocol::kOwnCode);
  EXPECT_EQ(provenance_of("<frozen os>").origin, protocol::kStandardLibrary);
}

std::string rewritten(const CountingBytecode& plan, auto rewrite, const std::string& original) {
  ByteWriter measure;
  (plan.*rewrite)(original, measure);
  std::string result(measure.size, '?');
  ByteWriter writer{result.data()};
  (plan.*rewrite)(original, writer);
  return result;
}

// RETURN_GENERATOR, POP_TOP, RESUME, RETURN_VALUE.
const std::string kGenerator = "\x4b\0\x01\0\x97\0\x53\0"s;

TEST(CountingBytecode, CountsJustBeforeTheFirstResume) {
  const auto plan = CountingBytecode::plan(kGenerator, 0x102);
  ASSERT_TRUE(plan);
  EXPECT_EQ(rewritten(*plan, &CountingBytecode::write_instructions, kGenerator),
            "\x4b\0\x01\0\x90\x01\x64\x02\x0c\0\x01\0\x97\0\x53\0"s);
  EXPECT_EQ(rewritten(*plan, &CountingBytecode::write_locations, "\xe8\0\xf8\x80\0\xd8\x04\x08"s),
            "\xe8\0\xf8\xeb\0\x80\0\xd8\x04\x08"s);
}

TEST(CountingBytecode, MovesHandlersIntoLongerNumbers) {
  const auto plan = CountingBytecode::plan(kGenerator, 1);
  ASSERT_TRUE(plan);
  // From 62 for 1 to 63, then from 64 for 2 to 70.
  EXPECT_EQ(rewritten(*plan, &CountingBytecode::write_handlers, "\xbe\x01\x3f\x03\xc1\0\x02\x41\x06\0"s),
            "\xc1\x01\x01\x41\x02\x03\xc1\x03\x02\x41\x09\0"s);
}

TEST(CountingBytecode, RefusesCodeWithoutResume) { EXPECT_FALSE(CountingBytecode::plan("\x53\x97\x97"s, 0)); }

}  // namespace
}  // namespace causal::languages::python::calls
