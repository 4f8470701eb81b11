#include "formats/firefox_tables.h"

#include "formats/kernel_marks.h"
#include "libcausal/base/text.h"
#include "libcausal/base/words.h"
#include "libcausal/profile/view.h"

namespace causal::formats::firefox {

using boost::json::value;

std::size_t Table::add(std::initializer_list<value> row) {
  for (std::size_t i = 0; i < columns_.size(); ++i) columns_[i].push_back(std::data(row)[i]);
  return size() - 1;
}

boost::json::object Table::take() {
  boost::json::object table{{"length", size()}};
  for (std::size_t i = 0; i < columns_.size(); ++i) table[names_[i]] = std::move(columns_[i]);
  return table;
}

boost::json::array categories() {
  // The viewer takes the grey one for its default, and can hide the one that is called Idle.
  constexpr std::pair<const char*, const char*> kCategories[] = {
      {"Other", "grey"},       {"Idle", "transparent"}, {"User", "yellow"}, {"Kernel", "orange"},
      {"Run queue", "purple"}, {"Lock", "red"},         {"I/O", "blue"},    {"Wait", "lightblue"}};
  boost::json::array list;
  for (const auto& [name, colour] : kCategories)
    list.push_back({{"name", name}, {"color", colour}, {"subcategories", boost::json::array(1, "Other")}});
  return list;
}

Category category_of(Activity activity, bool is_idle) {
  if (!is_off_cpu(activity)) return activity == Activity::kKernel ? kKernel : kUser;
  if (activity == Activity::kRunQueue) return kRunQueue;
  if (is_idle) return kIdle;
  if (is_lock(activity)) return kLock;
  const bool moves_data = activity == Activity::kDisk || activity == Activity::kNetwork ||
                          activity == Activity::kPipe || activity == Activity::kPageFault;
  return moves_data ? kInputOutput : kWait;
}

std::size_t SharedTables::text(std::string_view text) {
  if (const auto known = text_ids_.find(text); known != text_ids_.end()) return known->second;
  texts_.emplace_back(escape_unsafe(text));
  return text_ids_[std::string(text)] = texts_.size() - 1;
}

std::size_t SharedTables::resource(const std::string& module) {
  constexpr int kLibrary = 1;
  const auto [entry, is_new] = resource_ids_.try_emplace(module, resources_.size());
  if (!is_new) return entry->second;
  const std::string name = escape_unsafe(module);
  // With no id, the viewer asks no symbol server about it.
  libraries_.push_back({{"name", name},
                        {"path", name},
                        {"debugName", name},
                        {"debugPath", name},
                        {"arch", ""},
                        {"breakpadId", ""},
                        {"codeId", nullptr}});
  return resources_.add({libraries_.size() - 1, text(module), nullptr, kLibrary});
}

std::size_t SharedTables::source(const std::string& file) {
  const auto [entry, is_new] = source_ids_.try_emplace(file, sources_.size());
  return is_new ? sources_.add({nullptr, text(file)}) : entry->second;
}

std::size_t SharedTables::function(const Frame& frame) {
  const auto [entry, is_new] =
      function_ids_.try_emplace({text(frame.function), text(frame.module), text(frame.file)}, functions_.size());
  if (!is_new) return entry->second;
  return functions_.add({text(frame.function), false, false,
                         frame.module.empty() ? value(-1) : value(resource(frame.module)),
                         frame.file.empty() ? value() : value(source(frame.file)), nullptr, nullptr});
}

std::size_t SharedTables::call(std::optional<std::size_t> caller, const Frame& frame, Category category) {
  const std::size_t owner = function(frame);
  const auto [place, is_new_place] = frame_ids_.try_emplace({owner, frame.line, category}, frames_.size());
  if (is_new_place) {
    frames_.add(
        {owner, frame.line > 0 ? value(frame.line) : value(), int{category}, 0, -1, 0, nullptr, nullptr, nullptr});
  }
  const auto [entry, is_new] = call_ids_.try_emplace({caller, place->second}, calls_.size());
  if (is_new) calls_.add({place->second, caller ? value(*caller) : value()});
  return entry->second;
}

std::size_t SharedTables::stack_of(const Sample& sample) {
  const auto [entry, is_new] = stack_ids_.try_emplace({sample.stack, sample.activity, sample.idle});
  if (!is_new) return entry->second;
  const Stack& stack = stacks_.stack(sample.stack);
  const Category doing = category_of(sample.activity, sample.idle);
  std::optional<std::size_t> node;
  for (const FrameId& id : stack) {
    const Frame& frame = stacks_.frame(id);
    // A sample has the category of its innermost frame.
    const bool is_kernel = is_kernel_module(frame.module) || (&id == &stack.back() && doing == kKernel);
    node = call(node, frame, is_kernel ? kKernel : kUser);
  }
  if (is_off_cpu(sample.activity))
    node = call(node, {.function = "[" + std::string(activity_label(sample.activity)) + "]"}, doing);
  return entry->second = node ? *node : call({}, {.function = std::string(kUnknownName)}, doing);
}

boost::json::object SharedTables::take_shared() {
  boost::json::object shared;
  shared["stringArray"] = std::move(texts_);
  shared["sources"] = sources_.take();
  shared["resourceTable"] = resources_.take();
  shared["funcTable"] = functions_.take();
  shared["frameTable"] = frames_.take();
  shared["stackTable"] = calls_.take();
  shared["nativeSymbols"] = Table{"libIndex", "address", "name", "functionSize"}.take();
  return shared;
}

}  // namespace causal::formats::firefox
