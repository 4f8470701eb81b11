// A program chooses the thread names and paths that appear in these files.
// links: causal_wallclock
#include "wallclock/mappings.h"
#include "wallclock/proc_file.h"
#include "wallclock/task_text.h"
#include "wallclock/throttle_meter.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  causal::parse_schedule(text);
  causal::parse_stat(text);
  causal::parse_blocked_call(text);
  causal::parse_code_mappings(text);
  causal::quota_files(text);
  causal::keyed_number(text, "Uid:");
  return 0;
}
