#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace causal::process {

/// How to start a program.
struct LaunchOptions {
  std::vector<std::string> command;
  std::optional<std::map<std::string, std::string>> environment;  ///< In place of our own.
  std::string directory;                                          ///< Empty for our own.
  std::string input;                                              ///< A file for standard input; empty for our own.
  bool quiet = false;                                             ///< Discards standard output and standard error.
  std::string runtime;  ///< The path of libcausal.so; empty for the one installed with the running executable.
};

}  // namespace causal::process
