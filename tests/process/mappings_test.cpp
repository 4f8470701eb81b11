#include "libcausal/process/mappings.h"

#include <gmock/gmock.h>

namespace causal::process {
namespace {

/// The file and header of each piece of code.
std::vector<std::pair<std::string, std::uint64_t>> origins_in(std::string_view maps) {
  std::vector<std::pair<std::string, std::uint64_t>> origins;
  for (const CodeMapping& mapping : parse_code_mappings(maps)) origins.emplace_back(mapping.path, mapping.header);
  return origins;
}

TEST(MovedCode, KeepsItsFile) {
  EXPECT_THAT(origins_in("100000-101000 r--p 00000000 fe:00 42 /app\n"
                         "101000-200000 r-xp 00001000 fe:00 42 /app\n"
                         "200000-400000 r-xp 00000000 00:0f 77 /anon_hugepage (deleted)\n"
                         "400000-600000 r-xp 00000000 00:00 0\n"
                         "600000-601000 rw-p 00500000 fe:00 42 /app\n"),
              testing::ElementsAre(testing::Pair("/app", 0x100000), testing::Pair("/app", 0x100000),
                                   testing::Pair("/app", 0x100000)));
}

TEST(MovedCode, MayHoldTheHeader) {
  EXPECT_THAT(origins_in("200000-400000 r-xp 00000000 00:00 0\n"
                         "400000-401000 rw-p 00200000 fe:00 42 /app\n"),
              testing::ElementsAre(testing::Pair("/app", 0x200000)));
}

TEST(MovedCode, IsNotWhatAJitPutsBesideAFile) {
  EXPECT_THAT(origins_in("1000-2000 r-xp 00000000 fe:00 42 /lib\n"
                         "2000-3000 rw-p 00001000 fe:00 42 /lib\n"
                         "3000-4000 r-xp 00000000 00:00 0\n"
                         "4000-5000 r--p 00001000 fe:00 42 /lib\n"),
              testing::ElementsAre(testing::Pair("/lib", 0x1000), testing::Pair("", 0)));
}

TEST(Neighbours, OfOneNameHaveAHeaderEach) {
  EXPECT_THAT(origins_in("1000-2000 r-xp 00000000 00:01 42 /memfd:lib (deleted)\n"
                         "2000-3000 r-xp 00000000 00:01 43 /memfd:lib (deleted)\n"
                         "3000-4000 rw-p 00001000 00:01 43 /memfd:lib (deleted)\n"
                         "4000-5000 r-xp 00000000 00:01 43 /memfd:lib (deleted)\n"),
              testing::ElementsAre(testing::Pair("/memfd:lib", 0x1000), testing::Pair("/memfd:lib", 0x2000),
                                   testing::Pair("/memfd:lib", 0x4000)));
}

}  // namespace
}  // namespace causal::process
