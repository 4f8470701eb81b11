#include "report/text/source_listing.h"

#include <algorithm>
#include <utility>

#include "libcausal/base/error.h"
#include "libcausal/base/figures.h"
#include "libcausal/base/text.h"
#include "report/findings/advice.h"

namespace causal::report {
namespace {

/// The lines of each function in each file.
using Listings = std::map<std::pair<std::string, std::string>, std::set<int>>;

Listings find_functions(const std::map<std::string, FileCosts>& files, const std::string& wanted) {
  Listings whole;
  Listings partial;
  for (const auto& [file, lines] : files) {
    for (const auto& [number, cost] : lines) {
      for (const std::string& function : cost.functions) {
        // In a script, the name is followed by a blank and its file.
        const std::string bare = function.substr(0, std::min(function.find('('), function.find(" (")));
        const bool is_whole =
            function == wanted || bare == wanted || bare.ends_with("::" + wanted) || bare.ends_with("." + wanted);
        if (is_whole || function.find(wanted) != std::string::npos) {
          (is_whole ? whole : partial)[{function, file}].insert(number);
        }
      }
    }
  }
  return whole.empty() ? partial : whole;
}

std::string no_such_function(const std::map<std::string, FileCosts>& files, const std::string& wanted) {
  constexpr std::size_t kSuggestions = 5;
  std::map<std::string, double> weights;
  for (const auto& [file, lines] : files) {
    for (const auto& [number, cost] : lines) {
      for (const std::string& function : cost.functions) weights[function] += cost.own_cpu + cost.own_wait;
    }
  }
  if (weights.empty()) {
    return "this profile names no functions with source lines, so there is nothing to list.\n"
           "  Build the program with -g and profile it again.";
  }
  std::string message = "no function named " + wanted + " has source lines in this profile. The costliest that do:";
  for (std::size_t count = 0; count < kSuggestions && !weights.empty(); ++count) {
    const auto heaviest = std::ranges::max_element(weights, {}, [](const auto& entry) { return entry.second; });
    message += "\n  " + heaviest->first;
    weights.erase(heaviest);
  }
  return message;
}

ColumnTable::Cell gain_cell(const TargetResult* result) {
  if (result == nullptr) return {};
  return {gain_text(result->headline.estimate) + " " + verdict_label(*result),
          pays(result->verdict) ? Ink::kGood : Ink::kFaint};
}

}  // namespace

void write_source_listing(std::ostream& out, const Profile& profile, const std::string& function,
                          const SourceReader& read, const TextStyle& style) {
  const std::map<std::string, FileCosts> files = source_costs(profile);
  const Listings listings = find_functions(files, function);
  if (listings.empty()) throw Error(no_such_function(files, function));
  const Analysis analysis = experiments::analyse(profile);
  const auto ranked = std::ranges::find_if(analysis.points, &PointResult::has_targets);
  const PointResult point = ranked == analysis.points.end() ? PointResult{} : *ranked;
  const std::string gain_heading =
      "gain at " + printable(point.point.name) + " if " + std::to_string(point.speedup) + "% faster";

  const char* separator = "";
  for (const auto& [place, numbers] : listings) {
    const auto& [name, file] = place;
    const std::vector<std::string> source = read(file);
    out << std::exchange(separator, "\n") << style.paint(printable(name), Ink::kStrong) << " in " << printable(file)
        << '\n';
    if (source.empty()) out << "  The file was not found. Run this from the folder that holds the source.\n";
    ColumnTable table("rrlrl", {profile.origin == Origin::kImport ? printable(profile.import_unit) : "CPU", "waiting",
                                gain_heading, "line", ""});
    int previous = 0;
    for (const int number : with_context(numbers, source.size())) {
      if (previous > 0 && number - 1 > previous && !source.empty()) table.add_row({{}, {}, {}, {"⋮", Ink::kFaint}});
      const LineCost cost = files.at(file).contains(number) ? files.at(file).at(number) : LineCost{};
      table.add_row({{describe_weight(profile, cost.cpu)},
                     {describe_weight(profile, cost.wait)},
                     gain_cell(result_at(point, file, number)),
                     {std::to_string(number), Ink::kFaint},
                     {std::cmp_greater(number, source.size()) ? "" : expand_tabs(source[number - 1])}});
      previous = number;
    }
    table.write(out, style);
  }
}

}  // namespace causal::report
