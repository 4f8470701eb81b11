// The input serves as a line program, an unwind table, a name, a line of a perf map, and machine code.
#include <cstdlib>

#include "libcausal/symbols/line_program.h"
#include "libcausal/symbols/names.h"
#include "libcausal/symbols/perf_map.h"
#include "libcausal/symbols/symbol_table.h"
#include "libcausal/symbols/x86_64.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace causal;
  const std::string input(reinterpret_cast<const char*>(data), size);
  symbols::run_line_program(input, [](std::uint64_t address) { return address != 0; });
  symbols::parse_unwind_ranges(input, 4096);
  symbols::without_generics(input);
  symbols::PerfMap("").add_line(input);
  (void)symbols::NameQuery(input).similar({input});
  const auto patch =
      symbols::x86_64::plan_entry_patch({{4096, input.substr(0, size / 2)}}, input.substr(size / 2)).patch;
  if (patch && (patch->replaced_size < 5 || patch->replaced_size > protocol::EntryPatch::kMaxReplaced)) std::abort();
  return 0;
}
