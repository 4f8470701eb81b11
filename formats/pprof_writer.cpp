#include <cmath>
#include <map>
#include <protozero/pbf_writer.hpp>

#include "formats/pprof.h"
#include "formats/pprof_counts.h"
#include "formats/pprof_fields.h"
#include "formats/sample_collector.h"
#include "libcausal/base/text.h"
#include "libcausal/profile/compression.h"
#include "libcausal/profile/process_names.h"

namespace causal::formats {
namespace {

using pprof::ValueType;
using protozero::pbf_writer;

ValueType value_type_of(const Profile& profile, View view) {
  if (profile.origin != Origin::kImport) {
    return view == View::kAlloc ? ValueType{"alloc_space", "bytes"}
                                : ValueType{std::string(view_name(view)), "nanoseconds"};
  }
  if (profile.import_unit == "bytes") return {"space", "bytes"};
  if (profile.import_unit.ends_with("seconds")) return {"cpu", profile.import_unit};
  return {profile.import_unit, "count"};
}

std::int64_t whole_value(double weight) { return std::llround(std::min(weight, 0x1p62)); }

class PprofWriter {
 public:
  PprofWriter(const Profile& profile, View view) : profile_(profile), view_(view) { text(""); }

  EncodedPprof encode() {
    namespace field = pprof::profile;
    const ValueType weight = value_type_of(profile_, view_);
    has_count_column_ = weight.type != "samples";
    if (has_count_column_) add_value_type(field::kSampleType, {"samples", "count"});
    add_value_type(field::kSampleType, weight);
    add_value_type(field::kPeriodType, weight);
    root_.add_int64(field::kDefaultSampleType, text(weight.type));
    root_.add_int64(field::kTime, profile_.started.time_since_epoch().count());
    root_.add_int64(field::kDuration, profile_.elapsed.count());
    // pprof takes the first mapping for the program.
    if (!profile_.modules.empty()) mapping(file_name(profile_.modules.front().path));
    add_samples();
    for (const Warning& warning : profile_.warnings) root_.add_int64(field::kComment, text(warning.message));
    for (const std::string& entry : strings_) root_.add_string(field::kString, entry);
    return {bytes_, samples_};
  }

 private:
  static std::string file_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

  /// Protocol Buffers libraries refuse strings that are not UTF-8.
  std::int64_t text(std::string_view entry) {
    const auto [known, is_new] = string_ids_.try_emplace(std::string(entry), std::ssize(strings_));
    if (is_new) strings_.push_back(escape_unsafe(entry));
    return known->second;
  }

  void add_value_type(std::uint32_t tag, const ValueType& type) {
    pbf_writer message(root_, tag);
    message.add_int64(pprof::value_type::kType, text(type.type));
    message.add_int64(pprof::value_type::kUnit, text(type.unit));
  }

  void add_samples() {
    std::map<Activity, SampleCollector> by_activity;
    for (const Sample& sample : profile_.samples) {
      if (in_view(profile_, sample, view_)) by_activity[sample.activity].add(sample);
    }
    // Each value makes up for the rounding of those before it, so that the total stays right.
    double total = 0;
    double written = 0;
    double count = 0;
    for (auto& [activity, collector] : by_activity) {
      for (const Sample& sample : collector.take()) {
        total += sample.weight;
        count += sample.count;
        const std::int64_t value =
            whole_value(sample.weight == std::floor(sample.weight) ? sample.weight : std::max(total - written, 0.0));
        written += static_cast<double>(value);
        add_sample(sample, value);
      }
    }
    root_.add_int64(pprof::profile::kPeriod, std::max<std::int64_t>(1, whole_value(total / std::max(count, 1.0))));
  }

  void add_sample(const Sample& sample, std::int64_t value) {
    ++samples_;
    const std::vector<std::uint64_t> ids = locations(profile_.stacks.stack(sample.stack));
    const std::int64_t values[] = {sample.count, value};
    pbf_writer message(root_, pprof::profile::kSample);
    message.add_packed_uint64(pprof::sample::kLocation, ids.rbegin(), ids.rend());
    message.add_packed_int64(pprof::sample::kValue, std::begin(values) + (has_count_column_ ? 0 : 1), std::end(values));

    const Thread& thread = profile_.threads[sample.thread];
    std::map<std::string, std::string> labels = profile_.labels;
    if (!thread.name.empty()) labels["thread_name"] = roots_[sample.thread];
    if (thread.process) labels.try_emplace("process", processes_[sample.thread]);
    if (profile_.origin != Origin::kImport) labels.try_emplace("activity", activity_label(sample.activity));
    for (const auto& [key, entry] : labels) add_label(message, key, pprof::label::kText, text(entry));
    // As numbers, which servers do not make a series of each.
    if (thread.pid != 0) add_label(message, "pid", pprof::label::kNumber, thread.pid);
    if (thread.tid != 0) add_label(message, "tid", pprof::label::kNumber, thread.tid);
  }

  void add_label(pbf_writer& sample, std::string_view key, std::uint32_t tag, std::int64_t value) {
    pbf_writer label(sample, pprof::sample::kLabel);
    label.add_int64(pprof::label::kKey, text(key));
    label.add_int64(tag, value);
  }

  /// A location is a function with all that is inlined into it.
  std::vector<std::uint64_t> locations(const Stack& stack) {
    std::vector<std::uint64_t> ids;
    for (auto begin = stack.begin(); begin != stack.end();) {
      const auto end =
          std::find_if(begin + 1, stack.end(), [&](FrameId id) { return !profile_.stacks.frame(id).inlined; });
      const auto [known, is_new] = location_ids_.try_emplace(Stack(begin, end), location_ids_.size() + 1);
      if (is_new) add_location(known->second, known->first);
      ids.push_back(known->second);
      begin = end;
    }
    return ids;
  }

  void add_location(std::uint64_t id, const Stack& frames) {
    // Functions and mappings are added to the root meanwhile, which cannot be while it has a message open.
    std::string bytes;
    pbf_writer message(bytes);
    message.add_uint64(pprof::location::kId, id);
    message.add_uint64(pprof::location::kMapping, mapping(profile_.stacks.frame(frames.front()).module));
    for (auto frame_id = frames.rbegin(); frame_id != frames.rend(); ++frame_id) {
      const Frame& frame = profile_.stacks.frame(*frame_id);
      pbf_writer line(message, pprof::location::kLine);
      line.add_uint64(pprof::line::kFunction, function(frame));
      line.add_int64(pprof::line::kLine, frame.line);
    }
    root_.add_message(pprof::profile::kLocation, bytes);
  }

  std::uint64_t function(const Frame& frame) {
    const auto [known, is_new] =
        function_ids_.try_emplace({text(frame.function), text(frame.file)}, function_ids_.size() + 1);
    if (is_new) {
      // With a system name that is the same, pprof would strip the name of its templates and parameters.
      pbf_writer message(root_, pprof::profile::kFunction);
      message.add_uint64(pprof::function::kId, known->second);
      message.add_int64(pprof::function::kName, known->first.first);
      message.add_int64(pprof::function::kFile, known->first.second);
    }
    return known->second;
  }

  std::uint64_t mapping(const std::string& module) {
    const auto [known, is_new] = mapping_ids_.try_emplace(module, mapping_ids_.size() + 1);
    if (!is_new) return known->second;
    const auto info =
        std::ranges::find(profile_.modules, module, [](const ModuleInfo& one) { return file_name(one.path); });
    const bool found = info != profile_.modules.end();
    pbf_writer message(root_, pprof::profile::kMapping);
    message.add_uint64(pprof::mapping::kId, known->second);
    message.add_int64(pprof::mapping::kFile, text(found ? info->path : module));
    message.add_int64(pprof::mapping::kBuildId, text(found ? info->build_id : ""));
    // So that no tool goes looking for the binary.
    for (std::uint32_t tag = pprof::mapping::kHasFunctions; tag <= pprof::mapping::kHasInlines; ++tag)
      message.add_bool(tag, true);
    return known->second;
  }

  const Profile& profile_;
  const std::vector<std::string> roots_ = stack_roots(profile_);
  const std::vector<std::string> processes_ = process_names(profile_);
  View view_;
  bool has_count_column_ = false;
  std::size_t samples_ = 0;
  std::string bytes_;
  pbf_writer root_{bytes_};
  std::vector<std::string> strings_;
  TextMap<std::int64_t> string_ids_;
  std::map<Stack, std::uint64_t> location_ids_;
  std::map<std::pair<std::int64_t, std::int64_t>, std::uint64_t> function_ids_;
  std::map<std::string, std::uint64_t> mapping_ids_;
};

}  // namespace

EncodedPprof encode_pprof(const Profile& profile, View view) { return PprofWriter(profile, view).encode(); }

void write_pprof(const Profile& profile, View view, std::ostream& out) {
  out << gzip(encode_pprof(profile, view).bytes);
}

}  // namespace causal::formats
