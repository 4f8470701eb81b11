#include <array>
#include <map>
#include <sstream>

#include "formats/event_choice.h"
#include "formats/kernel_marks.h"
#include "formats/pprof.h"
#include "formats/pprof_counts.h"
#include "formats/pprof_fields.h"
#include "formats/pprof_pruning.h"
#include "formats/sample_collector.h"
#include "libcausal/base/figures.h"
#include "libcausal/base/words.h"
#include "libcausal/profile/protobuf_field.h"

namespace causal::formats {
namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;

pbf_reader open_message(std::string_view bytes) { return {bytes.data(), bytes.size()}; }

/// A small message's integers, by field number.
using Integers = std::array<std::int64_t, pprof::mapping::kHasInlines + 1>;

Integers integers_of(pbf_reader message) {
  Integers values{};
  while (message.next()) {
    if (message.tag() < values.size() && message.wire_type() == pbf_wire_type::varint) {
      const std::uint32_t tag = message.tag();
      values[tag] = message.get_int64();
    } else {
      message.skip();
    }
  }
  return values;
}

/// A message may refer to what comes after it, so all are found first and read afterwards.
class PprofReader {
 public:
  PprofReader(Input& input, const LoadOptions& options) : input_(input), options_(options), bytes_(input.read_all()) {}

  Profile read() {
    try {
      for (pbf_reader message = open_message(bytes_); message.next();) index_field(message);
    } catch (const protozero::end_of_buffer_exception&) {
      input_.note_cut_off();
    }
    // The end of a file that was cut between two fields shows only in what is missing.
    if (strings_.empty() || types_.empty()) input_.note_cut_off();
    if (types_.empty()) return std::move(profile_);
    read_times();
    choose_column();
    for (const std::string_view sample : samples_) read_sample(open_message(sample));
    profile_.samples = collector_.take();
    drop_frames();
    profile_.labels = common_labels_.value_or(Labels());
    if (dropped_ > 0) {
      profile_.warnings.push_back(
          {input_.name() + ": skipped " + figures::counted(dropped_, "sample") + " with a value below zero or none."});
    }
    if (!counter_.knows_counts() && !profile_.samples.empty()) {
      profile_.warnings.push_back({input_.name() + " does not say how many samples its values stand for. Intervals " +
                                   "take each record for one, so they may be too wide."});
    }
    return std::move(profile_);
  }

 private:
  using Labels = std::map<std::string, std::string>;

  void index_field(pbf_reader& message) {
    namespace field = pprof::profile;
    budget_.spend(sizeof(Integers));
    const auto by_id = [&](auto& table) {
      const std::string_view bytes = bytes_field(message);
      const std::int64_t id = integers_of(open_message(bytes))[1];
      if (!table.emplace(id, bytes).second && id != 0 && &table == &locations_) {
        throw Error("two of its locations have one id, as when pprof files are joined.\n  Name the files one by one.");
      }
    };
    switch (message.tag()) {
      case field::kSampleType:
        return types_.push_back(integers_of(message_field(message)));
      case field::kSample:
        return samples_.push_back(bytes_field(message));
      case field::kMapping:
        return by_id(mappings_);
      case field::kLocation:
        return by_id(locations_);
      case field::kFunction:
        return by_id(functions_);
      case field::kString:
        return strings_.push_back(bytes_field(message));
      case field::kPeriodType:
        period_type_ = integers_of(message_field(message));
        return;
      case field::kDropFrames:
      case field::kKeepFrames:
      case field::kTime:
      case field::kDuration:
      case field::kPeriod:
      case field::kDefaultSampleType: {
        const std::uint32_t tag = message.tag();
        numbers_[tag] = integer_field(message);
        return;
      }
      default:
        return message.skip();
    }
  }

  std::string text(std::int64_t index) {
    if (index < 0 || index >= std::ssize(strings_)) {
      input_.note_cut_off();
      return index == 0 ? "" : std::string(kUnknownName);
    }
    budget_.spend(strings_[index].size());
    return std::string(strings_[index]);
  }

  pbf_reader find(const std::unordered_map<std::int64_t, std::string_view>& table, std::int64_t id) {
    const auto found = table.find(id);
    if (found == table.end() && id != 0) input_.note_cut_off();
    return found == table.end() ? pbf_reader() : open_message(found->second);
  }

  /// The format calls these informational, and writers put other things there: microseconds, or a date for a duration.
  void read_times() {
    const Nanoseconds time(numbers_[pprof::profile::kTime]);
    const Nanoseconds duration(numbers_[pprof::profile::kDuration]);
    if (time > kMaxDuration && time <= Nanoseconds::max() / 2) profile_.started += time;
    if (duration.count() > 0 && duration < kMaxDuration) profile_.elapsed = duration;
  }

  pprof::ValueType value_type(const Integers& type) {
    return {text(type[pprof::value_type::kType]), text(type[pprof::value_type::kUnit])};
  }

  std::vector<pprof::Column> read_columns() {
    std::vector<pprof::Column> columns;
    columns.reserve(types_.size());
    for (const Integers& type : types_) columns.push_back({value_type(type)});
    for (const std::string_view sample : samples_) {
      const std::vector<std::int64_t> values = values_of(open_message(sample));
      for (std::size_t index = 0; values.size() == columns.size() && index < values.size(); ++index)
        columns[index].add(values[index]);
    }
    return columns;
  }

  static std::vector<std::int64_t> values_of(pbf_reader sample) {
    std::vector<std::int64_t> values;
    while (sample.next(pprof::sample::kValue)) repeated_field(sample, values, kMaxStackDepth);
    return values;
  }

  void choose_column() {
    const std::vector<pprof::Column> columns = read_columns();
    std::vector<std::string> names(columns.size());
    std::ranges::transform(columns, names.begin(), &pprof::Column::type);
    const std::string preferred = text(numbers_[pprof::profile::kDefaultSampleType]);
    const auto usual = preferred.empty() ? names.end() - 1 : std::find(names.begin(), names.end() - 1, preferred);
    // The number of samples beside their weight is no second event to tell of.
    std::vector<Warning> unsaid;
    const bool is_one_event = names.size() == 2 && columns.front().counts_samples();
    column_ = choose_event(names, usual - names.begin(), options_.event, input_.name(),
                           is_one_event ? unsaid : profile_.warnings);
    const std::string& unit = columns[column_].unit;
    profile_.import_unit = unit == "count" || unit.empty() ? names[column_] : unit;
    counter_ = {columns, column_, value_type(period_type_), static_cast<double>(numbers_[pprof::profile::kPeriod])};
  }

  void drop_frames() {
    const std::string drop = text(numbers_[pprof::profile::kDropFrames]);
    const std::string keep = text(numbers_[pprof::profile::kKeepFrames]);
    if (drop.empty()) return;
    try {
      const std::vector<bool> to_drop = pprof::frames_to_drop(profile_.stacks.frames(), drop, keep);
      for (Sample& sample : profile_.samples)
        sample.stack = profile_.stacks.intern(pprof::pruned(profile_.stacks.stack(sample.stack), to_drop));
    } catch (const std::runtime_error&) {
      profile_.warnings.push_back({input_.name() + " asks to leave out the frames that match " + excerpt(drop) +
                                   ", but that expression cannot be used, so all are shown."});
    }
  }

  void read_sample(pbf_reader message) {
    std::vector<std::int64_t> locations;
    const std::vector<std::int64_t> values = values_of(message);
    Labels labels;
    while (message.next()) {
      switch (message.tag()) {
        case pprof::sample::kLocation:
          repeated_field(message, locations, kMaxStackDepth);
          break;
        case pprof::sample::kLabel:
          read_label(integers_of(message_field(message)), labels);
          break;
        default:
          message.skip();
      }
    }
    if (values.size() != types_.size() || values[column_] < 0) {
      ++dropped_;
    } else if (values[column_] > 0) {
      // Reading the thread takes its labels away.
      const ThreadId thread = take_thread(labels);
      collector_.add({.thread = thread,
                      .stack = intern_stack(locations),
                      .weight = static_cast<double>(values[column_]),
                      .count = counter_.count(values)});
      if (!common_labels_) common_labels_ = labels;
      std::erase_if(*common_labels_, [&](const auto& label) { return labels[label.first] != label.second; });
    }
  }

  void read_label(const Integers& label, Labels& labels) {
    const std::int64_t value = label[pprof::label::kText];
    const std::int64_t number = label[pprof::label::kNumber];
    if (value == 0 && number == 0) return;  // An empty text looks the same as a zero.
    labels[text(label[pprof::label::kKey])] = value != 0 ? text(value) : std::to_string(number);
  }

  ThreadId take_thread(Labels& labels) {
    const auto take = [&](std::initializer_list<const char*> keys) {
      for (const char* key : keys) {
        if (const auto label = labels.extract(key)) return label.mapped();
      }
      return std::string();
    };
    const Thread thread{parse_number<int>(take({"pid"})).value_or(0),
                        parse_number<int>(take({"tid", "thread_id", "thread id"})).value_or(0),
                        take({"thread_name", "thread name", "thread", "comm"})};
    const auto [entry, is_new] = threads_.try_emplace({thread.pid, thread.tid, thread.name}, profile_.threads.size());
    if (is_new) profile_.threads.push_back(thread);
    return entry->second;
  }

  StackId intern_stack(const std::vector<std::int64_t>& locations) {
    Stack stack;
    for (const std::int64_t id : locations) {
      const auto [entry, is_new] = frames_.try_emplace(id);
      if (is_new) entry->second = read_location(find(locations_, id));
      stack.insert(stack.end(), entry->second.begin(), entry->second.end());
      if (stack.size() > kMaxStackDepth) throw Error("a stack is deeper than the limit of 100,000 frames.");
    }
    budget_.spend(sizeof(Sample) + stack.size() * sizeof(FrameId));
    std::ranges::reverse(stack);
    return profile_.stacks.intern(stack);
  }

  /// Innermost first.
  std::vector<FrameId> read_location(pbf_reader message) {
    const Integers location = integers_of(message);
    const Integers mapping = integers_of(find(mappings_, location[pprof::location::kMapping]));
    const std::string path = text(mapping[pprof::mapping::kFile]);
    const std::string file_name = path.substr(path.rfind('/') + 1);
    const std::string module = is_kernel_module(file_name) ? kKernelModule : file_name;
    std::vector<Frame> frames;
    while (message.next(pprof::location::kLine)) {
      budget_.spend(sizeof(Frame) + module.size());
      const Integers line = integers_of(message_field(message));
      const Integers function = integers_of(find(functions_, line[pprof::line::kFunction]));
      const std::int64_t name = function[pprof::function::kName];
      frames.push_back({text(name != 0 ? name : function[pprof::function::kSystemName]),
                        text(function[pprof::function::kFile]), static_cast<int>(line[pprof::line::kLine]), module,
                        true});
    }
    if (frames.empty()) frames.push_back({.module = module});
    frames.back().inlined = false;
    std::vector<FrameId> ids;
    for (Frame& frame : frames) {
      if (frame.function.empty()) frame.function = name_of_address(location, mapping, module);
      ids.push_back(profile_.stacks.intern(frame));
    }
    return ids;
  }

  static std::string name_of_address(const Integers& location, const Integers& mapping, const std::string& module) {
    const auto address = static_cast<std::uint64_t>(location[pprof::location::kAddress]);
    if (address == 0) return std::string(kUnknownName);
    std::ostringstream name;
    if (module.empty()) {
      name << "0x" << std::hex << address;
    } else {
      name << module << "+0x" << std::hex
           << address - mapping[pprof::mapping::kStart] + mapping[pprof::mapping::kOffset];
    }
    return name.str();
  }

  Input& input_;
  const LoadOptions& options_;
  const std::string bytes_;
  MemoryBudget budget_;
  std::vector<Integers> types_;
  std::vector<std::string_view> samples_;
  std::vector<std::string_view> strings_;
  std::unordered_map<std::int64_t, std::string_view> mappings_;
  std::unordered_map<std::int64_t, std::string_view> locations_;
  std::unordered_map<std::int64_t, std::string_view> functions_;
  Integers period_type_{};
  std::array<std::int64_t, pprof::profile::kDocUrl> numbers_{};  ///< By field.

  Profile profile_;
  std::size_t column_ = 0;
  pprof::SampleCounter counter_;
  SampleCollector collector_;
  std::unordered_map<std::int64_t, std::vector<FrameId>> frames_;
  std::map<std::tuple<int, int, std::string>, ThreadId> threads_;
  std::optional<Labels> common_labels_;
  std::uint64_t dropped_ = 0;
};

}  // namespace

bool is_pprof(std::string_view head) {
  // The format has no signature. Text can pass for a few of its fields, but lacks the bytes that open their parts.
  if (std::ranges::none_of(head.substr(0, 512), [](char byte) { return static_cast<unsigned char>(byte) < '\t'; }))
    return false;
  constexpr int kEnoughFields = 20;
  int known = 0;
  int unknown = 0;
  try {
    for (pbf_reader message = open_message(head); known < kEnoughFields && message.next(); message.skip()) {
      const bool is_message = message.tag() <= pprof::profile::kString || message.tag() == pprof::profile::kPeriodType;
      if (is_message && message.wire_type() != pbf_wire_type::length_delimited) return false;
      ++(message.tag() <= pprof::profile::kDocUrl ? known : unknown);
    }
  } catch (const protozero::end_of_buffer_exception&) {  // The head ends within a field.
  } catch (const protozero::exception&) {
    return false;
  }
  return unknown * 2 <= known;
}

bool is_legacy_pprof(std::string_view head) {
  using namespace std::string_view_literals;
  // The binary CPU profile of gperftools starts with the words 0 and 3.
  if (head.starts_with("\0\0\0\0\0\0\0\0\3\0\0\0"sv) || head.starts_with("\0\0\0\0\3\0\0\0"sv)) return true;
  const std::string_view title = trim(take_field(head, '\n'));
  if (title.find(';') != std::string_view::npos) return false;
  const auto starts_title = [&](std::string_view start) { return title.starts_with(start); };
  return title.find(" profile: total ") != std::string_view::npos ||
         std::ranges::any_of(std::array{"heap profile: ", "heap_v2/", "--- heapz", "--- threadz", "--- contention",
                                        "--- mutex:", "--- symbol"},
                             starts_title);
}

Profile read_pprof(Input& input, const LoadOptions& options) {
  try {
    return PprofReader(input, options).read();
  } catch (const protozero::exception&) {
    throw Error("it starts as a pprof file does, but its messages are malformed.");
  }
}

}  // namespace causal::formats
