// All that the symbols need to know of x86-64 machine code.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "libcausal/symbols/matches.h"

namespace causal::symbols::x86_64 {

struct Code {
  std::uint64_t address;
  std::string bytes;
};

/// The slot of the global offset table that a linkage stub jumps through; 0 if it is not such a stub.
std::uint64_t stub_slot(std::string_view stub, std::uint64_t address);

/// Where the code calls or jumps to, outside itself, as far as it can be decoded.
std::vector<std::uint64_t> direct_callees(const Code& code);

/// The loops that do nothing but wait for another thread to change memory.
std::vector<AddressRange> spin_loops(const Code& code);

/// `parts` are a function, then its cold parts. `gap` is what lies between the first part and the next function.
EntryPlan plan_entry_patch(const std::vector<Code>& parts, std::string_view gap);

}  // namespace causal::symbols::x86_64
