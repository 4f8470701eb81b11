// What the subcommands share: each parses its options and calls one function of `commands`.
#pragma once

#include <boost/program_options.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace causal::cli {

namespace po = boost::program_options;

using Arguments = std::vector<std::string>;

struct Syntax {
  std::string_view usage;  ///< Such as `causal run [options] -- PROGRAM [ARGS]`, then a sentence or two.
  /// Whether the first word that is not an option, and all after it, is a program's command line.
  bool takes_program = false;
};

/// Stores the options' values and returns the other words, or prints the help and returns nothing.
/// Throws `Error` for a bad option.
std::optional<Arguments> parse(const Syntax& syntax, po::options_description& options, const Arguments& arguments);

}  // namespace causal::cli
