#include "libcausal/protocol/preload_path.h"

#include <gtest/gtest.h>

#include <filesystem>

namespace causal::protocol {
namespace {

TEST(MemoryTicket, IsReadBackFromAPathThatStillLeadsToTheLibrary) {
  for (const MemoryTicket ticket : {MemoryTicket{0, false}, {32771, true}, {MemoryTicket::kNoMemory, true}}) {
    std::string steps(MemoryTicket::kSpelledSize, ' ');
    ticket.spell(steps.data());
    const std::string path = "/lib/" + steps + "libcausal.so";
    EXPECT_EQ(std::filesystem::path(path).lexically_normal(), "/lib/libcausal.so");
    const MemoryTicket read = MemoryTicket::read(path).value_or(MemoryTicket{-1});
    EXPECT_EQ(std::pair(read.id, read.is_standby), std::pair(ticket.id, ticket.is_standby));
  }
}

TEST(MemoryTicket, AnOrdinaryPathHasNone) {
  EXPECT_FALSE(MemoryTicket::read("/lib/libcausal.so"));
  EXPECT_FALSE(MemoryTicket::read("/" + std::string(80, 'a') + "/libcausal.so"));
}

}  // namespace
}  // namespace causal::protocol
