#include <unistd.h>

#include <iostream>

#include "bindings/cli/program_input.h"
#include "bindings/cli/terminal_control.h"
#include "commands/doctor.h"
#include "commands/option_values.h"

namespace causal::cli {

int doctor_main(const Arguments& arguments) {
  DoctorOptions settings;
  std::string trial;
  bool no_trial = false;
  po::options_description options("Options");
  auto add = options.add_options();
  add("trial", po::value(&trial)->value_name("TIME"), "end each trial run after this long (2s)");
  add("no-trial", po::bool_switch(&no_trial), "check the program without running it");
  add_program_options(options, settings.program);
  add_scope_options(options, settings.program);
  const auto command = parse({.usage = "causal doctor [options] [PROGRAM [ARGS]]\n\n"
                                       "Checks what this machine and the program allow. Runs the program briefly, up\n"
                                       "to twice, to suggest progress points. Exits with 1 if it cannot be profiled.",
                              .takes_program = true},
                             options, arguments);
  if (!command) return 0;
  settings.program.launch.command = *command;
  if (!trial.empty()) settings.trial = parse_duration(trial, "--trial");
  if (no_trial) settings.trial = {};
  const Diagnosis diagnosis = doctor(settings, terminal_control());
  write_diagnosis(std::cout, diagnosis, TextStyle::of_descriptor(STDOUT_FILENO));
  return diagnosis.is_blocked() ? 1 : 0;
}

}  // namespace causal::cli
