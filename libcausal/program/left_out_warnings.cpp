#include "libcausal/program/left_out_warnings.h"

#include <algorithm>
#include <filesystem>
#include <span>

#include "libcausal/base/figures.h"
#include "libcausal/symbols/program_check.h"

namespace causal::program {
namespace {

using protocol::Obstacle;

/// Less changes no conclusion. /proc counts in steps of 10 ms.
bool is_notable(Nanoseconds cpu, Nanoseconds total) {
  return cpu >= std::chrono::milliseconds(10) && cpu >= total / 50;
}

std::optional<std::string> cause_in_file(const std::string& program) try {
  using Kind = symbols::ProgramProblem::Kind;
  for (const symbols::ProgramProblem& problem : symbols::check_program(program).problems) {
    if (problem.kind == Kind::kStatic) return "statically linked.\n  Link without -static.";
    if (problem.kind == Kind::kPrivileged)
      return "setuid, setgid or given capabilities.\n  Run a plain copy, made with cp.";
    if (problem.kind == Kind::kForeign) return "built for 32 bits or another processor.\n  Rebuild for this machine.";
    if (problem.kind == Kind::kGo)
      return "written in Go.\n  That can have no experiments. `causal record` watches it from outside, from about 0.1 "
             "s after its start.";
  }
  return std::nullopt;
} catch (const std::exception&) {
  return std::nullopt;  // The file is gone, or was on a PATH of the program's own.
}

std::string explain(const Culprit& culprit) {
  const std::string attach = "\n  Try `causal record --pid`, which needs no runtime.";
  if (!culprit.is_thread && !culprit.name.empty()) {
    if (const auto cause = cause_in_file(culprit.name)) return *cause;
  }
  switch (culprit.obstacle) {
    case Obstacle::kOtherUser:
      return "run as another user.\n  Start causal as that user.";
    case Obstacle::kOtherRoot:
      return "run where the runtime's file is not visible.\n  Start causal inside the chroot or container.";
    case Obstacle::kPidNamespace:
      return "run in another PID namespace.\n  Start causal inside it.";
    case Obstacle::kIpcNamespace:
      return "run in another IPC namespace.\n  Start causal inside it.";
    case Obstacle::kNoPreload:
      return "started by libc after the program had removed LD_PRELOAD.\n  Keep that variable.";
    case Obstacle::kMemoryLimit:
      return "probably short of address space for the runtime.\n  Raise `ulimit -v` (RLIMIT_AS).";
    case Obstacle::kNoTimer:
      return "refused a timer.\n  Raise `ulimit -i` (RLIMIT_SIGPENDING), or allow timer_create.";
    case Obstacle::kNone:
      break;
  }
  if (culprit.is_thread) return "started past the wrappers, by a bare clone, under dlmopen or by libc itself." + attach;
  if (culprit.name.empty())
    return "started past the wrappers, by a bare system call or by a program with no runtime." + attach;
  return "the runtime did not start there." + attach;
}

std::string shown_name(const Culprit& culprit) {
  if (culprit.is_thread) return "thread " + culprit.name;
  return culprit.name.empty() ? "a child process" : std::filesystem::path(culprit.name).filename().string();
}

/// The heaviest first.
std::string list_of(const std::map<std::string, Nanoseconds>& by_name) {
  constexpr std::size_t kMostNames = 3;
  std::vector<std::pair<std::string, Nanoseconds>> names(by_name.begin(), by_name.end());
  std::ranges::stable_sort(names, std::greater{}, [](const auto& entry) { return entry.second; });
  std::string list;
  for (const auto& [name, cpu] : std::span(names).first(std::min(names.size(), kMostNames)))
    list += (list.empty() ? "" : ", ") + name;
  return names.size() > kMostNames ? list + " and " + std::to_string(names.size() - kMostNames) + " more" : list;
}

}  // namespace

const std::string& LeftOutWarnings::cause_of(const Culprit& culprit) {
  const auto [entry, is_new] = causes_.try_emplace(culprit);
  if (is_new) entry->second = explain(culprit);
  return entry->second;
}

std::vector<std::string> LeftOutWarnings::of(const std::map<Culprit, Nanoseconds>& charges, Nanoseconds total) {
  const auto sum_of = [](const auto& times) {
    Nanoseconds sum{};
    for (const auto& [key, cpu] : times) sum += cpu;
    return sum;
  };
  total = std::max(total, sum_of(charges));
  if (!is_notable(sum_of(charges), total)) return {};
  std::map<std::string, std::map<std::string, Nanoseconds>> by_cause;
  for (const auto& [culprit, cpu] : charges) by_cause[cause_of(culprit)][shown_name(culprit)] += cpu;
  std::vector<std::string> warnings;
  for (const auto& [cause, by_name] : by_cause) {
    const Nanoseconds cpu = sum_of(by_name);
    if (!is_notable(cpu, total) || !given_.insert(cause).second) continue;
    warnings.push_back("the runtime missed " + figures::percent(100 * to_seconds(cpu) / to_seconds(total), 0) +
                       " of the CPU time, in " + list_of(by_name) + ": " + cause);
  }
  return warnings;
}

}  // namespace causal::program
