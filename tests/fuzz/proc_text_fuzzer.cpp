// A program chooses the thread names and paths that appear in these files.
#include "libcausal/process/mappings.h"
#include "libcausal/process/proc_file.h"
#include "libcausal/process/task_text.h"
#include "wallclock/sampler/thread_probe.h"
#include "wallclock/usage/throttle_meter.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  causal::process::parse_schedule(text);
  causal::process::parse_stat(text);
  causal::wallclock::parse_blocked_call(text);
  causal::process::parse_code_mappings(text);
  causal::wallclock::quota_files(text);
  causal::process::keyed_number(text, "Uid:");
  return 0;
}
