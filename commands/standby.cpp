#include "commands/standby.h"

#include <unistd.h>

#include <cstring>

#include "libcausal/base/error.h"
#include "libcausal/program/launched_processes.h"

namespace causal::commands {

Syntax syntax_of(StandbyOptions& /*options*/) {
  return {
      "causal standby -- PROGRAM [ARGS]\n\n"
      "Becomes the program, with the same process id and the runtime loaded but idle.\n"
      "`causal run --pid PID` then makes experiments on it, as often as wanted.",
      {},
      true};
}

void standby(const StandbyOptions& options, const std::function<void(const std::string&)>& warn) {
  const symbols::ProgramCheck check = program::check_launch({.command = options.command});
  // The service must start in any case.
  for (const symbols::ProgramProblem& problem : check.problems) {
    if (problem.prevents_preload()) warn(problem.message);
  }
  const process::PreloadFolder folder({process::installed_runtime()}, {.is_standby = true});
  if (program::tolerates_preload(check)) {
    const char* const others = std::getenv("LD_PRELOAD");
    const std::string rest = others == nullptr || *others == '\0' ? "" : std::string(":") + others;
    setenv("LD_PRELOAD", (folder.preload_list() + rest).c_str(), 1);
  }
  std::vector<char*> arguments(options.command.size() + 1);
  std::ranges::transform(options.command, arguments.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  execvp(check.path.c_str(), arguments.data());
  throw Error("cannot run " + check.path + ": " + std::strerror(errno) + ".", ExitStatus::kCannotExecute);
}

}  // namespace causal::commands
