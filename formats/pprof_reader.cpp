#include <array>
#include <map>
#include <sstream>

#include "formats/event_choice.h"
#include "formats/pprof.h"
#include "formats/pprof_fields.h"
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
    choose_column();
    for (const std::string_view sample : samples_) read_sample(open_message(sample));
    profile_.samples = collector_.take();
    profile_.labels = common_labels_.value_or(Labels());
    if (dropped_ > 0) {
      profile_.warnings.push_back(
          {input_.name() + ": skipped " + figures::counted(dropped_, "sample") + " with a value below zero or none."});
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
      table[integers_of(open_message(bytes))[1]] = bytes;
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
      case field::kTime:
        profile_.started = decltype(profile_.started)(Nanoseconds(integer_field(message)));
        return;
      case field::kDuration:
        profile_.elapsed = Nanoseconds(integer_field(message));
        return;
      case field::kDefaultSampleType:
        default_type_ = integer_field(message);
        return;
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

  void choose_column() {
    std::vector<std::string> names;
    std::size_t usual = types_.size() - 1;
    for (const Integers& type : types_) {
      if (default_type_ != 0 && type[pprof::value_type::kType] == default_type_) usual = names.size();
      names.push_back(text(type[pprof::value_type::kType]));
    }
    if (const auto counts = std::ranges::find(names, "samples"); counts != names.end())
      count_column_ = counts - names.begin();
    // The number of samples beside their weight is no second event to tell of.
    std::vector<Warning> unsaid;
    const bool is_one_event = names.size() == 2 && count_column_;
    column_ = choose_event(names, usual, options_.event, input_.name(), is_one_event ? unsaid : profile_.warnings);
    const std::string unit = text(types_[column_][pprof::value_type::kUnit]);
    profile_.import_unit = unit == "count" || unit.empty() ? names[column_] : unit;
  }

  void read_sample(pbf_reader message) {
    std::vector<std::int64_t> locations;
    std::vector<std::int64_t> values;
    Labels labels;
    while (message.next()) {
      switch (message.tag()) {
        case pprof::sample::kLocation:
          repeated_field(message, locations, kMaxStackDepth);
          break;
        case pprof::sample::kValue:
          repeated_field(message, values, kMaxStackDepth);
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
                      .count = clamped_count(static_cast<double>(values[count_column_.value_or(column_)]))});
      if (!common_labels_) common_labels_ = labels;
      std::erase_if(*common_labels_, [&](const auto& label) { return labels[label.first] != label.second; });
    }
  }

  void read_label(const Integers& label, Labels& labels) {
    const std::int64_t value = label[pprof::label::kText];
    labels[text(label[pprof::label::kKey])] = value != 0 ? text(value) : std::to_string(label[pprof::label::kNumber]);
  }

  ThreadId take_thread(Labels& labels) {
    const auto take = [&](std::initializer_list<const char*> keys) {
      for (const char* key : keys) {
        if (const auto label = labels.extract(key)) return label.mapped();
      }
      return std::string();
    };
    const Thread thread{parse_number<int>(take({"pid"})).value_or(0),
                        parse_number<int>(take({"tid", "thread_id"})).value_or(0),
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
    const std::string module = path.substr(path.rfind('/') + 1);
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
  std::int64_t default_type_ = 0;

  Profile profile_;
  std::size_t column_ = 0;
  std::optional<std::size_t> count_column_;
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
  int fields = 0;
  try {
    for (pbf_reader message = open_message(head); fields < kEnoughFields && message.next(); ++fields) {
      const bool is_message = message.tag() <= pprof::profile::kString || message.tag() == pprof::profile::kPeriodType;
      if (message.tag() > pprof::profile::kDocUrl) return fields > 2;
      if (is_message && message.wire_type() != pbf_wire_type::length_delimited) return false;
      message.skip();
    }
  } catch (const protozero::end_of_buffer_exception&) {
    return true;
  } catch (const protozero::exception&) {
    return false;
  }
  return true;
}

Profile read_pprof(Input& input, const LoadOptions& options) {
  try {
    return PprofReader(input, options).read();
  } catch (const protozero::exception&) {
    throw Error("it starts as a pprof file does, but its messages are malformed.");
  }
}

}  // namespace causal::formats
