#include "commands/options/option.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>

#include "libcausal/base/error.h"
#include "libcausal/base/words.h"

namespace causal::commands {
namespace {

template <class Integer>
Integer whole_number(const std::string& text, const std::string& spelling) {
  const std::optional<Integer> number = parse_number<Integer>(text.starts_with('+') ? text.substr(1) : text);
  if (!number) throw Error(spelling + " takes a whole number, not '" + text + "'.");
  return *number;
}

}  // namespace

Value one_of(std::vector<std::string> choices) {
  return {boost::join(choices, "|"), "Literal[\"" + boost::join(choices, "\", \"") + "\"]", std::move(choices)};
}

void Option::take(const std::string& text, const std::string& spelling) const {
  const std::string chosen = value.choices.empty() ? text : boost::to_lower_copy(text);
  if (!value.choices.empty() && std::ranges::count(value.choices, chosen) == 0) {
    const std::string choices = boost::replace_last_copy(boost::join(value.choices, ", "), ", ", " or ");
    throw Error(spelling + " takes " + choices + ", not '" + text + "'.");
  }
  read_({chosen, spelling, value.name == kPercent.name});
}

std::string Option::keyword() const { return boost::replace_all_copy(name, "-", "_"); }

void Option::read(const Text& given, int& field) {
  field = whole_number<int>(given.is_percent ? plain_number(parse_percent(given.text, given.spelling)) : given.text,
                            given.spelling);
}

void Option::read(const Text& given, std::uint64_t& field) {
  field = whole_number<std::uint64_t>(given.text, given.spelling);
}

Options operator+(Options first, const Options& more) {
  first.insert(first.end(), more.begin(), more.end());
  return first;
}

}  // namespace causal::commands
