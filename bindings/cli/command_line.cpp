#include "bindings/cli/command_line.h"

#include <boost/program_options.hpp>
#include <iostream>

#include "libcausal/base/error.h"

namespace causal::cli {
namespace {

using namespace commands;

namespace po = boost::program_options;

po::options_description describe(const Options& table) {
  po::options_description options("Options");
  auto add = options.add_options();
  for (const Option& option : table) {
    if (option.value.name.empty()) {
      add(option.names.c_str(), option.help.c_str());
    } else if (option.repeats) {
      add(option.names.c_str(), po::value<Arguments>()->value_name(option.value.name),
          (option.help + "; repeatable").c_str());
    } else {
      add(option.names.c_str(), po::value<std::string>()->value_name(option.value.name), option.help.c_str());
    }
  }
  add("help,h", "show this help");
  return options;
}

/// Puts `--` before the program's name if it is not there, so that the dashes of its arguments are not read as ours.
Arguments with_program_set_apart(Arguments words, const po::options_description& options) {
  for (auto word = words.begin(); word != words.end() && *word != "--"; ++word) {
    if (!word->starts_with('-')) {
      words.insert(word, "--");
      break;
    }
    const auto* const option = options.find_nothrow(word->starts_with("--") ? word->substr(2) : *word, false);
    if (option != nullptr && option->semantic()->min_tokens() > 0 && word + 1 != words.end()) ++word;
  }
  return words;
}

}  // namespace

std::optional<Arguments> parse(const Syntax& syntax, const Arguments& arguments) {
  const po::options_description options = describe(syntax.options);
  try {
    po::command_line_parser parser(syntax.takes_program ? with_program_set_apart(arguments, options) : arguments);
    // An abbreviation that works today could become ambiguous when an option is added.
    parser.options(options).style(po::command_line_style::unix_style ^ po::command_line_style::allow_guessing);

    const po::parsed_options parsed = parser.run();
    po::variables_map values;
    po::store(parsed, values);
    if (values.count("help") != 0) {
      std::cout << "Usage: " << syntax.usage << "\n\n" << options;
      return std::nullopt;
    }
    for (const po::option& given : parsed.options) {
      const auto option = std::ranges::find(syntax.options, given.string_key, &Option::name);
      if (option != syntax.options.end())
        option->take(given.value.empty() ? "" : given.value.front(), "--" + option->name);
    }
    return po::collect_unrecognized(parsed.options, po::include_positional);
  } catch (const po::error& error) {
    throw Error(std::string(error.what()) + ".\n  Add --help to see the options.");
  }
}

}  // namespace causal::cli
