#include "libcausal/runtime/command_line.h"

#include <utility>

#include "libcausal/base/process_glob.h"
#include "libcausal/runtime/runtime.h"

extern "C" void* __libc_stack_end;

namespace causal::runtime {
namespace {

/// Where the kernel put the arguments. The environment and the program's path follow them.
std::string_view argument_area;
std::uint64_t sent_fingerprint;
/// Its lowest bit is the answer, and the rest what was asked.
std::atomic<std::uint64_t> last_match;

/// As /proc/PID/cmdline gives it: a title that is longer than the arguments runs on over the environment.
std::string_view own_line() {
  const bool runs_on = !argument_area.empty() && argument_area.back() != '\0';
  const std::string_view line = runs_on ? std::string_view(argument_area.data()) : argument_area;
  return {line.data(), std::min<std::size_t>(line.size(), protocol::kMaxCommandBytes)};
}

/// A title is written from the start, so a little of the line shows whether it has changed.
std::uint64_t fingerprint() {
  std::uint64_t words[8] = {};
  const std::string_view line = own_line();
  __builtin_memcpy(words, line.data(), std::min(sizeof words, line.size()));
  std::uint64_t hash = 0;
  for (const std::uint64_t word : words) hash = protocol::mix(hash, word);
  return hash;
}

}  // namespace

void find_command_line() {
  // The stack begins with the number of arguments, and a pointer to each.
  char* const* argument = static_cast<char* const*>(__libc_stack_end) + 1;
  const char* const begin = *argument;
  const char* end = begin;
  for (; end != nullptr && *argument == end; ++argument) end += __builtin_strlen(end) + 1;
  argument_area = {begin, end};
}

void send_command_line(protocol::LineSource source) {
  const Nanos time = now();
  if (argument_area.empty() || is_abandoned(time)) return;
  const std::uint64_t current = fingerprint();
  if (std::exchange(sent_fingerprint, current) == current && source == protocol::LineSource::kTitle) return;
  // It is sent from where it lies, since a copy would not fit a small stack.
  constexpr std::size_t kWord = sizeof(std::uint64_t);
  const std::string_view line = own_line();
  const std::uint8_t offset = reinterpret_cast<std::uintptr_t>(line.data()) % kWord;
  send({.kind = protocol::RecordKind::kCommandLine,
        .flags = static_cast<std::uint8_t>(source),
        .detail = offset,
        .tid = static_cast<int>(kernel(SYS_getppid)),
        .time = time,
        .value = static_cast<std::int64_t>(line.size())},
       {reinterpret_cast<const std::uint64_t*>(line.data() - offset), (offset + line.size() + kWord - 1) / kWord});
}

bool is_selected_process(const protocol::TargetRanges& target, std::uint32_t identity) {
  if (target.processes[0] == '\0' || argument_area.empty()) return false;
  const std::uint64_t question = protocol::mix(fingerprint(), identity) << 1;
  if (const std::uint64_t known = last_match.load(kRelaxed); (known ^ question) <= 1) return known != question;
  bool matches = false;
  for (std::string_view globs(target.processes, sizeof target.processes); !matches && globs.front() != '\0';) {
    const std::string_view glob = command::before_first(globs, '\0');
    matches = command::matches_process(glob, own_line());
    if (glob.size() + 1 >= globs.size()) break;
    globs.remove_prefix(glob.size() + 1);
  }
  last_match.store(question | (matches ? 1 : 0), kRelaxed);
  return matches;
}

}  // namespace causal::runtime
