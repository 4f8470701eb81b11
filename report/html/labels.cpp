#include "report/html/labels.h"

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/replace.hpp>

#include "libcausal/base/text.h"

namespace causal::report {
namespace {

constexpr std::string_view kOperator = "operator";

/// The length of `operator<<` or the like at the start of `text`, whose brackets are not brackets.
std::size_t operator_length(std::string_view text) {
  if (!text.starts_with(kOperator)) return 0;
  if (text.substr(kOperator.size()).starts_with("()")) return kOperator.size() + 2;
  const std::size_t end = std::min(text.find_first_not_of("<>=-", kOperator.size()), text.size());
  // Template arguments may follow with no space.
  const bool opens_arguments = end < text.size() && text[end - 1] == '<' && text[end] != '(' && text[end] != ' ';
  return opens_arguments ? end - 1 : end;
}

/// The length of a name such as Python's `<module>` and `<lambda>` or Java's `<init>` at the start of `text`.
std::size_t pseudonym_length(std::string_view text) {
  const std::size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz", 1);
  const bool is_closed = text.starts_with('<') && end != std::string_view::npos && text[end] == '>';
  return is_closed && !text.substr(end + 1).starts_with(':') ? end + 1 : 0;
}

/// Keeps the receiver of a Go method, as in `http.(*Server).Serve`, and the type of Rust's `<T as Trait>::f`. Empty if
/// the brackets do not match.
std::string without_arguments(std::string_view function) {
  std::string name;
  int depth = 0;
  for (std::size_t index = 0; index < function.size(); ++index) {
    const std::string_view rest = function.substr(index);
    const bool starts_name = index == 0 || function[index - 1] == '.';
    if (const std::size_t length = operator_length(rest) + (starts_name ? pseudonym_length(rest) : 0); length > 0) {
      if (depth == 0) name += rest.substr(0, length);
      index += length - 1;
    } else if (rest[0] == '(' || rest[0] == '<') {
      const bool is_receiver = depth++ == 0 && (rest[0] == '(' ? name.ends_with('.') : index == 0);
      if (is_receiver) name += rest.substr(1, rest.find_first_of(" <>()", 1) - 1);
    } else if (rest[0] == ')' || rest[0] == '>') {
      if (--depth < 0) return "";
    } else if (depth == 0) {
      name += rest[0];
    }
  }
  boost::replace_all(name, " const::", "::");
  if (name.ends_with(" const")) boost::erase_last(name, " const");
  name.erase(name.find_last_not_of(' ') + 1);
  name.erase(0, name.find_first_not_of(':'));
  boost::erase_all(name, "<locals>.");
  return depth == 0 ? name : "";
}

/// A lambda, a call operator or a number says nothing without the scope before it.
bool stands_alone(std::string_view part) {
  return !part.empty() && !part.starts_with("operator()") && !part.starts_with('{') && !part.starts_with(':') &&
         !part.starts_with('<') && (part[0] < '0' || part[0] > '9');
}

/// Where the name would start without its first scope, without two, and so on. Dots part scopes in Java and Go, but
/// not in the name of a library or in a command line.
std::vector<std::size_t> scope_ends(std::string_view name) {
  const bool has_colons = name.find("::") != std::string_view::npos;
  if (!has_colons && name.find_first_of(" +[") != std::string_view::npos) return {};
  const std::string_view separator = has_colons ? "::" : ".";
  std::vector<std::size_t> ends;
  for (std::size_t at = 0; (at = name.find(separator, at)) != std::string_view::npos;) {
    at += separator.size();
    if (stands_alone(name.substr(at))) ends.push_back(at);
  }
  return ends;
}

}  // namespace

std::vector<std::string> shorter_names(std::string_view function) {
  const std::string name = without_arguments(function);
  std::vector<std::string> forms;
  if (!name.empty() && name != function) forms.push_back(name);
  const std::vector<std::size_t> ends = scope_ends(name);
  for (std::size_t index = ends.size() - std::min<std::size_t>(ends.size(), 2); index < ends.size(); ++index)
    forms.push_back(name.substr(ends[index]));
  return forms;
}

std::string fitting_name(std::string_view function, std::size_t width) {
  if (text_width(function) <= width) return std::string(function);
  const std::vector<std::string> forms = shorter_names(function);
  const auto fitting = std::ranges::find_if(forms, [&](const std::string& form) { return text_width(form) <= width; });
  return fitting != forms.end() ? *fitting : abridged(forms.empty() ? function : forms.back(), width);
}

}  // namespace causal::report
