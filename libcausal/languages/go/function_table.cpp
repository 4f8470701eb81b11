#include "libcausal/languages/go/function_table.h"

#include <algorithm>

#include "libcausal/languages/go/table_search.h"
#include "libcausal/symbols/byte_reader.h"

namespace causal::languages::go {
namespace {

// Offsets in a function's record. Its flags are followed by a list of runs, and then by a list of other data.
constexpr std::uint32_t kNameField = 4;
constexpr std::uint32_t kFrameSizesField = 16;
constexpr std::uint32_t kFilesField = 20;
constexpr std::uint32_t kLinesField = 24;
constexpr std::uint32_t kRunCountField = 28;
constexpr std::uint32_t kUnitField = 32;

constexpr std::uint32_t kInlinedIndexRuns = 2;
constexpr std::uint32_t kInlinedCallsData = 3;
constexpr std::uint32_t kNoOffset = ~0U;
constexpr std::uint64_t kWordSize = sizeof(std::uint32_t);

/// As in Go's own tracebacks, a generic function's arguments are left out: they are shapes, and can fill a screen.
std::string without_type_arguments(std::string_view name) {
  const std::size_t open = name.find('[');
  const std::size_t close = name.rfind(']');
  if (close == std::string_view::npos || close < open || name.starts_with("type:") || name.starts_with("type."))
    return std::string(name);
  return std::string(name.substr(0, open)) + "[...]" + std::string(name.substr(close + 1));
}

}  // namespace

std::optional<FunctionTable> FunctionTable::read(const symbols::ElfFile& file) {
  std::optional<FoundTable> found = find_table(file);
  if (!found) return std::nullopt;
  FunctionTable table(file, std::move(found->bytes));
  if (!table.read_entries(found->text)) return std::nullopt;
  table.inlined_calls_ = table.find_inlined_calls(found->data_candidates);
  return table;
}

FunctionTable::FunctionTable(const symbols::ElfFile& file, std::string bytes)
    : file_(&file),
      bytes_(std::move(bytes)),
      header_(symbols::ByteReader(bytes_).read<Header>()),
      layout_(header_.magic == kMagicOfGo118 ? Layout{37, 20, 12, 16} : Layout{41, 16, 4, 8}) {}

bool FunctionTable::read_entries(std::uint64_t text) {
  if (header_.instruction_size == 0 || header_.pointer_size != sizeof text) return false;
  if (header_.function_count >= bytes_from(header_.functions).size() / (2 * kWordSize)) return false;
  for (std::uint64_t index = 0; index <= header_.function_count; ++index)
    entries_.push_back(text + word_at(header_.functions + 2 * kWordSize * index));
  return std::ranges::is_sorted(entries_);
}

/// The field that has their address moves between versions which share a format, so it is known by its effect.
std::uint64_t FunctionTable::find_inlined_calls(const std::vector<std::uint64_t>& candidates) const {
  constexpr std::size_t kWitnesses = 32;
  std::vector<Function> witnesses;
  for (std::size_t index = 0; index < size() && witnesses.size() < kWitnesses; ++index) {
    if (const Function witness = function(index); inlined_calls_of(witness)) witnesses.push_back(witness);
  }
  const auto found = std::ranges::find_if(candidates, [&](std::uint64_t base) {
    return std::ranges::all_of(witnesses, [&](const Function& witness) { return is_plausible(witness, base); });
  });
  return found == candidates.end() ? 0 : *found;
}

/// A function's first inlined call has a name, and is made by the function itself.
bool FunctionTable::is_plausible(const Function& function, std::uint64_t base) const {
  const std::optional<InlinedCall> call = inlined_call(function, 0, base);
  if (!call || header_.names + call->name >= header_.units) return false;
  const bool starts_name = call->name == 0 ? call->site != function.range.begin  // Or it is all zeros.
                                           : bytes_from(header_.names + call->name - 1).starts_with('\0');
  return starts_name && inlined_index(function, call->site) < 0;
}

std::string_view FunctionTable::bytes_from(std::uint64_t offset) const {
  return std::string_view(bytes_).substr(std::min<std::uint64_t>(offset, bytes_.size()));
}

std::uint32_t FunctionTable::word_at(std::uint64_t offset) const {
  return symbols::ByteReader(bytes_from(offset)).read<std::uint32_t>();
}

std::string_view FunctionTable::text_at(std::uint64_t offset) const {
  return symbols::ByteReader(bytes_from(offset)).c_string();
}

FunctionTable::Function FunctionTable::function(std::size_t index) const {
  const std::uint64_t record = header_.functions + word_at(header_.functions + (2 * index + 1) * kWordSize);
  const auto flags = symbols::ByteReader(bytes_from(record + layout_.flags)).read<std::uint8_t>();
  return {.index = index,
          .range = {entries_[index], entries_[index + 1]},
          .name = text_at(header_.names + word_at(record + kNameField)),
          .is_outermost = (flags & 1) != 0,
          .writes_sp = (flags & 2) != 0,
          .is_assembly = (flags & 4) != 0,
          .record = record};
}

std::optional<FunctionTable::Function> FunctionTable::function_at(std::uint64_t address) const {
  const auto next = std::ranges::upper_bound(entries_, address);
  if (next == entries_.begin() || next == entries_.end()) return std::nullopt;
  return function(next - entries_.begin() - 1);
}

std::optional<FunctionTable::Function> FunctionTable::function_named(std::string_view name) const {
  for (std::size_t index = 0; index < size(); ++index) {
    if (const Function found = function(index); found.name == name) return found;
  }
  return std::nullopt;
}

/// Each run is a change of the value, with its sign in the lowest bit, and the length of code that has the new one.
std::optional<int> FunctionTable::value_at(std::uint32_t runs, const Function& function, std::uint64_t address) const {
  if (runs == 0) return std::nullopt;
  symbols::ByteReader reader(bytes_from(header_.runs + runs));
  std::uint64_t value = -1;
  for (std::uint64_t end = function.range.begin; !reader.done();) {
    const std::uint64_t change = reader.uleb128();
    if (change == 0 && end != function.range.begin) break;
    value += (change >> 1) ^ -(change & 1);
    end += reader.uleb128() * header_.instruction_size;
    if (address < end) return static_cast<int>(value);
  }
  return std::nullopt;
}

std::optional<int> FunctionTable::frame_size(const Function& function, std::uint64_t address) const {
  return value_at(word_at(function.record + kFrameSizesField), function, address);
}

std::optional<std::uint32_t> FunctionTable::inlined_calls_of(const Function& function) const {
  const std::uint64_t lists = function.record + layout_.flags + 3;
  if (symbols::ByteReader(bytes_from(lists - 1)).read<std::uint8_t>() <= kInlinedCallsData) return std::nullopt;
  const std::uint64_t run_count = word_at(function.record + kRunCountField);
  const std::uint32_t offset = word_at(lists + (run_count + kInlinedCallsData) * kWordSize);
  return offset == kNoOffset ? std::nullopt : std::optional(offset);
}

/// Negative in the function's own code.
int FunctionTable::inlined_index(const Function& function, std::uint64_t address) const {
  if (word_at(function.record + kRunCountField) <= kInlinedIndexRuns) return -1;
  const std::uint64_t lists = function.record + layout_.flags + 3;
  return value_at(word_at(lists + kInlinedIndexRuns * kWordSize), function, address).value_or(-1);
}

std::optional<FunctionTable::InlinedCall> FunctionTable::inlined_call(const Function& function, int index,
                                                                      std::uint64_t base) const {
  const std::optional<std::uint32_t> calls = inlined_calls_of(function);
  if (!calls || index < 0 || base == 0) return std::nullopt;
  const std::uint64_t size = layout_.inlined_call_size;
  const std::string bytes = file_->read_at_address(base + *calls + index * size, size);
  if (bytes.size() < size) return std::nullopt;
  const auto field = [&](std::uint32_t offset) {
    return symbols::ByteReader(std::string_view(bytes).substr(offset)).read<std::uint32_t>();
  };
  const InlinedCall call{field(layout_.inlined_name), function.range.begin + field(layout_.inlined_site)};
  return function.range.contains(call.site) ? std::optional(call) : std::nullopt;
}

Frame FunctionTable::frame_at(std::string_view name, const Function& function, std::uint64_t address) const {
  Frame frame{.function = without_type_arguments(name)};
  const int file = value_at(word_at(function.record + kFilesField), function, address).value_or(-1);
  const int line = value_at(word_at(function.record + kLinesField), function, address).value_or(0);
  if (file < 0 || line <= 0) return frame;
  const std::uint64_t unit = word_at(function.record + kUnitField);
  const std::uint32_t path = word_at(header_.units + (unit + file) * kWordSize);
  if (path == kNoOffset) return frame;
  frame.file = text_at(header_.files + path);
  frame.line = line;
  return frame;
}

std::vector<Frame> FunctionTable::frames_at(const Function& function, std::uint64_t address) const {
  std::vector<Frame> frames;
  int index = inlined_index(function, address);
  while (const std::optional<InlinedCall> call = inlined_call(function, index, inlined_calls_)) {
    frames.push_back(frame_at(text_at(header_.names + call->name), function, address));
    frames.back().inlined = true;
    address = call->site;
    // A caller is listed before its callees, so even a damaged list ends.
    index = std::min(inlined_index(function, address), index - 1);
  }
  frames.push_back(frame_at(function.name, function, address));
  return frames;
}

}  // namespace causal::languages::go
