#include "formats/pprof_pruning.h"

#include <algorithm>
#include <boost/regex.hpp>

namespace causal::formats::pprof {
namespace {

/// The expressions are written for names without parameters.
std::string without_parameters(const std::string& name) {
  for (std::size_t open = name.find('('); open != std::string::npos; open = name.find('(', open + 1)) {
    const std::string_view before = std::string_view(name).substr(0, open);
    if (!before.ends_with("operator") && !std::string_view(name).substr(open).starts_with("(anonymous namespace)"))
      return std::string(before);
  }
  return name;
}

}  // namespace

std::vector<bool> frames_to_drop(const std::vector<Frame>& frames, const std::string& drop, const std::string& keep) {
  // Unlike libc's and the standard library's, Boost's expressions bound their time and their stack.
  const boost::regex dropped(drop);
  const boost::regex kept(keep);
  std::vector<bool> result;
  for (const Frame& frame : frames) {
    const std::string name = without_parameters(frame.function);
    result.push_back(boost::regex_match(name, dropped) && !boost::regex_match(name, kept));
  }
  return result;
}

Stack pruned(Stack stack, const std::vector<bool>& to_drop) {
  const auto is_dropped = [&](FrameId frame) { return to_drop[frame]; };
  stack.erase(std::find_if(std::ranges::find_if_not(stack, is_dropped), stack.end(), is_dropped), stack.end());
  return stack;
}

}  // namespace causal::formats::pprof
