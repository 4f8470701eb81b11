#include <unistd.h>

#include <iostream>

#include "bindings/cli/process_input.h"
#include "commands/stacks.h"

namespace causal::cli {

int stacks_main(const Arguments& arguments) {
  std::string pid;
  po::options_description options("Options");
  options.add_options()("pid,p", po::value(&pid)->value_name("PID"), "another way to name the process");
  const auto words = parse({"causal stacks PID\n\nPrints every thread's stack once, with what it waits for and any "
                            "deadlock.\nBlocked threads are neither stopped nor woken."},
                           options, arguments);
  if (!words) return 0;
  write_stacks(only_pid(pid, *words, "causal stacks PID"), std::cout, TextStyle::of_descriptor(STDOUT_FILENO));
  return 0;
}

}  // namespace causal::cli
