#include "formats/csv.h"

#include <map>
#include <utility>

#include "formats/sample_collector.h"
#include "libcausal/base/text.h"
#include "libcausal/base/words.h"
#include "libcausal/profile/process_names.h"
#include "libcausal/profile/stack_view.h"

namespace causal::formats {

std::string csv_text(std::string_view text) {
  const bool is_formula = trim(text).find_first_of("=+-@") == 0;
  std::string cell = (is_formula ? "'" : "") + escape_unsafe(text);
  // Semicolons separate cells in some locales.
  if (cell.find_first_of("\",;") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

void write_csv_row(std::initializer_list<std::string> cells, std::ostream& out) {
  const char* separator = "";
  for (const std::string& cell : cells) out << std::exchange(separator, ",") << cell;
  out << '\n';
}

void write_stacks_csv(const Profile& profile, View view, std::ostream& out) {
  const ViewUnit unit = view_unit(profile, view);
  std::map<Activity, SampleCollector> by_activity;
  for (const Sample& sample : profile.samples) {
    if (in_view(profile, sample, view)) by_activity[sample.activity].add(sample);
  }
  out << "thread,pid,tid,activity,function,file,line,module,stack,samples,weight,unit,process\n";
  const std::vector<std::string> roots = stack_roots(profile);
  const std::vector<std::string> processes = process_names(profile);
  const auto unless_zero = [](int number) { return number == 0 ? "" : std::to_string(number); };
  for (auto& [activity, collector] : by_activity) {
    for (const Sample& sample : collector.take()) {
      const Thread& thread = profile.threads[sample.thread];
      const Stack& stack = profile.stacks.stack(sample.stack);
      const Frame innermost = stack.empty() ? Frame() : profile.stacks.frame(stack.back());
      std::string path;
      for (const FrameId frame : stack) path += (path.empty() ? "" : ";") + profile.stacks.frame(frame).function;
      write_csv_row(
          {csv_text(roots[sample.thread]), unless_zero(thread.pid), unless_zero(thread.tid),
           std::string(profile.origin == Origin::kImport ? "" : activity_label(activity)), csv_text(innermost.function),
           csv_text(innermost.file), unless_zero(innermost.line), csv_text(innermost.module), csv_text(path),
           std::to_string(sample.count), plain_number(sample.weight / unit.divisor), csv_text(unit.name),
           csv_text(processes[sample.thread])},
          out);
    }
  }
}

}  // namespace causal::formats
