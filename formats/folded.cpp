#include "formats/folded.h"

#include <cmath>

#include "formats/kernel_marks.h"
#include "formats/period_guess.h"
#include "formats/sample_collector.h"
#include "libcausal/base/error.h"
#include "libcausal/base/figures.h"
#include "libcausal/base/words.h"
#include "libcausal/profile/limits.h"

namespace causal::formats {
namespace {

struct FoldedLine {
  std::string_view stack;
  std::string_view last_word;
  std::optional<double> weight;
};

FoldedLine split_folded(std::string_view line) {
  while (!line.empty() && is_blank(line.back())) line.remove_suffix(1);
  const std::size_t gap = line.find_last_of(" \t");
  if (gap == std::string_view::npos) return {{}, line};
  const std::string_view word = line.substr(gap + 1);
  std::optional<double> weight = parse_number<double>(word.substr(word.starts_with('+') ? 1 : 0));
  if (weight && !(*weight >= 0 && *weight <= kMaxWeight)) weight.reset();
  return {trim(line.substr(0, gap)), word, weight};
}

/// A count is taken for that many samples, unless all are multiples of what can only be a sampling period.
void estimate_observations(std::vector<Sample>& samples) {
  PeriodGuess guess;
  for (const Sample& sample : samples) guess.add(sample.weight);
  for (Sample& sample : samples) {
    sample.count = clamped_count(std::ceil(sample.weight / guess.period().value_or(1)));
    sample.summed_doubt = {};
  }
}

/// Of a line that ends in a count. A thread's name may start with `#` too.
bool is_comment(std::string_view line) {
  return line.starts_with('#') && (line.find(';') == std::string_view::npos || is_blank(line[1]) || line[1] == '#');
}

class FoldedReader {
 public:
  explicit FoldedReader(Input& input) : input_(input) {}

  Profile read() {
    while (const auto line = input_.next_line()) read_line(*line);
    profile_.import_unit = "samples";
    profile_.threads.emplace_back();
    profile_.samples = samples_.take();
    estimate_observations(profile_.samples);
    if (commented_stacks_ > 0) {
      profile_.warnings.push_back({input_.name() + ": took " + figures::counted(commented_stacks_, "stack") +
                                   " for comments, because of the # in front."});
    }
    if (stacks_like_comments_ > 0) {
      profile_.warnings.push_back({input_.name() + ": counted " + figures::counted(stacks_like_comments_, "stack") +
                                   " whose first name starts with #. To leave one out, put a space after the #."});
    }
    if (stacks_ > 1 && stacks_with_two_counts_ == stacks_) {
      profile_.warnings.push_back({input_.name() + " has two numbers on each line, as a difference has. " +
                                   "The last was taken for the count, and the other for part of a name."});
    }
    return std::move(profile_);
  }

 private:
  void read_line(std::string_view line) {
    const std::string_view text = trim(line);
    if (text.empty()) return;
    const FoldedLine parts = split_folded(line);
    if (parts.weight ? is_comment(line) : text.starts_with('#')) {
      if (parts.weight && parts.stack.find(';') != std::string_view::npos) ++commented_stacks_;
    } else if (parts.weight) {
      samples_.add({.stack = intern(parts.stack), .weight = *parts.weight});
      ++stacks_;
      if (text.starts_with('#')) ++stacks_like_comments_;
      if (split_folded(parts.stack).weight) ++stacks_with_two_counts_;
    } else {
      input_.skip_line("it ends in " + excerpt(parts.last_word) + ", not in a space and a count such as 1234 or 2.5");
    }
  }

  StackId intern(std::string_view names) {
    stack_.clear();
    while (!names.empty()) {
      if (stack_.size() == kMaxStackDepth) {
        throw Error("line " + std::to_string(input_.line_number()) + " is deeper than the limit of 100,000 frames.");
      }
      const std::string_view name = take_field(names, ';');
      auto known = frames_.find(name);
      if (known == frames_.end()) {
        const Frame frame{.function = std::string(name), .module = name.ends_with(kKernelMark) ? kKernelModule : ""};
        known = frames_.emplace(name, profile_.stacks.intern(frame)).first;
      }
      stack_.push_back(known->second);
    }
    return profile_.stacks.intern(stack_);
  }

  Input& input_;
  Profile profile_;
  TextMap<FrameId> frames_;
  Stack stack_;
  SampleCollector samples_;
  std::uint64_t stacks_ = 0;
  std::uint64_t stacks_with_two_counts_ = 0;
  std::uint64_t commented_stacks_ = 0;
  std::uint64_t stacks_like_comments_ = 0;
};

}  // namespace

bool is_folded_line(std::string_view line) { return split_folded(line).weight.has_value(); }

Profile read_folded(Input& input) { return FoldedReader(input).read(); }

std::string folded_stack(const std::vector<std::string>& names, const std::vector<NameId>& stack) {
  if (stack.empty()) return std::string(kUnknownName);
  std::string line;
  for (const NameId name : stack) {
    const std::size_t start = line.size();
    line += names[name];
    for (char& letter : std::span(line).subspan(start)) {
      if (letter == ';') letter = ':';
      if (letter == '\n' || letter == '\r') letter = ' ';
    }
    line += ';';
  }
  line.pop_back();
  return is_comment(line) ? ' ' + line : line;
}

std::string folded_weight(double weight, Origin origin) {
  return plain_number(origin == Origin::kImport ? weight : std::round(weight));
}

void write_folded(const Profile& profile, View view, std::ostream& out) {
  const StackView folded = fold_stacks(profile, view);
  for (const WeightedStack& stack : folded.stacks) {
    out << folded_stack(folded.names, stack.names) << ' ' << folded_weight(stack.weight, profile.origin) << '\n';
  }
}

}  // namespace causal::formats
