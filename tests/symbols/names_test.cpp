#include "libcausal/symbols/names.h"

#include <gtest/gtest.h>

#include "libcausal/symbols/scope.h"

namespace causal::symbols {
namespace {

TEST(Names, AreReadable) {
  const std::pair<const char*, const char*> cases[] = {
      {"writen.constprop.0.isra.0", "writen"},
      {"parse.cold", "parse"},
      {"main.coldStart", "main.coldStart"},
      {"_Z3maxIiET_S0_S0_", "max<int>"},
      {"_ZN12_GLOBAL__N_14slowEv.part.0", "slow"},
      {"_ZNK5Table4nameB5cxx11Ev", "Table::name"},
      {"_ZN3KeyltERKS_", "Key::operator<"},
      {"_ZN4TaskclEi", "Task::operator()"},
      {"_ZZNK4Pool3runEiENKUlvE_clEv", "Pool::run::{lambda#1}"},
      {"_ZNSt8functionIFviEE4swapERS1_", "std::function<void (int)>::swap"},
      {"_ZN4core3fmt5write17h0123456789abcdefE.llvm.123", "core::fmt::write"},
      {"_RNvNtCs1234_7mycrate3foo3bar", "mycrate::foo::bar"},
      {"_Znonsense", "_Znonsense"},
  };
  for (const auto& [symbol, name] : cases) EXPECT_EQ(readable_name(symbol), name);
}

/// The mangling of `Both<T, T>`, `depth` times over, which refers back to T. `earlier` names may be referred to
/// already.
std::string doubled_type(int depth, int earlier) {
  const auto reference = [](int index) {
    return index == 0 ? "S_" : std::string{'S', "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[index - 1], '_'};
  };
  std::string type = "4BothI";
  for (int level = 1; level < depth; ++level) type += reference(earlier) + "I";
  type += "iiE";
  for (int level = 1; level < depth; ++level) type += reference(earlier + level) + "E";
  return type;
}

TEST(Names, LoseTemplateArgumentsThatWouldFillPages) {
  EXPECT_EQ(readable_name("_Z8evaluateI" + doubled_type(2, 1) + "Evv"),
            "evaluate<Both<Both<int, int>, Both<int, int> > >");
  EXPECT_EQ(readable_name("_Z8evaluateI" + doubled_type(33, 1) + "Evv"), "evaluate<...>");
  EXPECT_EQ(readable_name("_ZNK6ParserI" + doubled_type(33, 1) + "E3runEv"), "Parser<...>::run");
  EXPECT_EQ(readable_name("_ZZ4walk" + doubled_type(33, 0) + "ENKUlvE_clEv"), "walk::{lambda#1}");
}

TEST(Names, AreDemangledHoweverLongOrDeep) {
  EXPECT_EQ(readable_name("_ZN5Table3addE" + std::string(100'000, 'i')), "Table::add");
  const std::string name(2000, 'x');
  EXPECT_EQ(readable_name("_ZN3RowI2000" + name + "E4sizeEv"), "Row<" + name + ">::size");
  EXPECT_EQ(readable_name("_Z4deepI" + std::string(200'000, 'P') + "iEvv"), "deep<...>");
}

TEST(Names, AnswerToWhatAUserWouldType) {
  for (const char* typed : {"hash_key", "Table::hash_value", "hash_value", "hash_key | Table::hash_value"}) {
    EXPECT_TRUE(answers_to("app:hash_key | Table::hash_value", typed)) << typed;
  }
  EXPECT_FALSE(answers_to("app:hash_key | Table::hash_value", "key"));
  EXPECT_TRUE(answers_to("libz.so.1+0x4b10 [under deflate]", "libz.so.1+0x4b10"));
  EXPECT_TRUE(answers_to("libz.so.1:libz.so.1+0x4b10", "libz.so.1+0x4b10 [under deflate]"));
  EXPECT_FALSE(answers_to("libz.so.1+0x4b10 [under Zip::deflate]", "deflate"));
}

TEST(Names, LoseTheirGenerics) {
  EXPECT_EQ(without_generics("std::map<int, std::vector<int> >::operator[]"), "std::map::operator[]");
  EXPECT_EQ(without_generics("Ptr<int>::operator->"), "Ptr::operator->");
  EXPECT_EQ(without_generics("<app::Queue<T> as core::Drop>::drop"), "app::Queue::drop");
  EXPECT_EQ(without_generics("app::sum::<u32>"), "app::sum");
}

const Scope::Code kOwnLine{"/home/a/app/bin/app", true, "/home/a/app/src/main.cpp", true};
const Scope::Code kVendoredLine{"/home/a/app/bin/app", true, "/home/a/app/vendor/json.h", true};
const Scope::Code kHeaderLine{"/home/a/app/bin/app", true, "/usr/include/c++/12/bits/stl_algo.h", true};
const Scope::Code kLinkedWithoutLines{"/home/a/app/bin/app", true, "", true};
const Scope::Code kStrippedProgram{"/usr/bin/redis-server", true, "", false};
const Scope::Code kZlib{"/lib/x86_64-linux-gnu/libz.so.1", false, "", false};
const Scope::Code kLibcLine{"/lib/x86_64-linux-gnu/libc.so.6", false, "malloc/malloc.c", true};

std::string members(const Scope& scope) {
  std::string marks;
  for (const auto& code :
       {kOwnLine, kVendoredLine, kHeaderLine, kLinkedWithoutLines, kStrippedProgram, kZlib, kLibcLine}) {
    marks += scope.contains(code) ? 'x' : '-';
  }
  return marks;
}

TEST(Scope, HoldsTheUsersOwnCode) { EXPECT_EQ(members({}), "xx--x--"); }

TEST(Scope, LosesWhatIsExcluded) {
  EXPECT_EQ(members({{}, {"vendor"}}), "x---x--");
  EXPECT_EQ(members({{}, {"./vendor/"}}), "x---x--");
  EXPECT_EQ(members({{}, {"*.h", "redis-server"}}), "x------");
  EXPECT_EQ(members({{"*"}, {"*"}}), "-------");
}

TEST(Scope, NarrowsToIncludedSources) {
  EXPECT_EQ(members({{"src/*"}, {}}), "x------");
  EXPECT_EQ(members({{"*.h"}, {}}), "-x-----");
}

TEST(Scope, WidensToIncludedLibrariesAndSystemHeaders) {
  for (const char* glob : {"libz", "libz*", "*libz.so*", "libz.so"})
    EXPECT_EQ(members({{glob}, {}}), "xx--xx-") << glob;
  EXPECT_EQ(members({{"/usr/include/*", "libc.so.6"}, {}}), "xxx-x-x");
}

}  // namespace
}  // namespace causal::symbols
