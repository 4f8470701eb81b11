#include "report/html/code_tables.h"

#include <algorithm>
#include <unordered_map>

#include "report/html/labels.h"
#include "report/json/fields.h"

namespace causal::report {
namespace {

/// Stacks that share their beginnings. Node 0 is the empty stack.
class StackTree {
 public:
  std::uint32_t add(const Stack& stack) {
    std::uint32_t node = 0;
    for (const FrameId frame : stack) {
      const auto [child, is_new] = children_.try_emplace(std::uint64_t{node} << 32 | frame, nodes_.size());
      if (is_new) nodes_.push_back({child->second - node, frame});
      node = child->second;
    }
    return node;
  }

  void pack(PackedTables& tables) const {
    tables.add_column("nodes", "parentBefore", nodes_, [](const Node& node) { return node.parent_before; });
    tables.add_column("nodes", "frame", nodes_, [](const Node& node) { return node.frame; });
  }

 private:
  struct Node {
    std::uint32_t parent_before = 0;  ///< Mostly 1, which packs well.
    FrameId frame = 0;
  };

  std::vector<Node> nodes_{1};
  std::unordered_map<std::uint64_t, std::uint32_t> children_;
};

void pack_frames(const std::vector<Frame>& frames, PackedTables& tables) {
  boost::json::array functions;
  boost::json::array files;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> function_numbers;
  std::map<std::string_view, std::size_t> file_numbers;
  tables.add_column("frames", "function", frames, [&](const Frame& frame) {
    const auto [entry, is_new] = function_numbers.try_emplace({frame.function, frame.module}, functions.size());
    if (is_new) {
      boost::json::array names{json_text(frame.module), json_text(frame.function)};
      for (const std::string& name : shorter_names(frame.function)) names.emplace_back(json_text(name));
      functions.emplace_back(std::move(names));
    }
    return entry->second;
  });
  tables.add_column("frames", "file", frames, [&](const Frame& frame) {
    const auto [entry, is_new] = file_numbers.try_emplace(frame.file, files.size());
    if (is_new) files.emplace_back(json_text(frame.file));
    return entry->second;
  });
  tables.add_column("frames", "line", frames, [](const Frame& frame) { return frame.line; });
  tables.add_column("frames", "isOwn", frames, [](const Frame& frame) { return frame.in_scope; });
  tables.json()["functions"] = std::move(functions);
  tables.json()["files"] = std::move(files);
  tables.json()["kernelModule"] = kKernelModule;
}

}  // namespace

std::uint32_t Doings::of(ThreadId thread, StackId stack, Activity activity, bool is_idle) {
  const auto place = is_blocked(activity) ? static_cast<std::int64_t>(places_.visit(thread, stack, activity)) : -1;
  return number({stack, activity, is_idle, place});
}

std::uint32_t Doings::of(const Cause& cause) {
  const auto place = static_cast<std::int64_t>(places_.visit(cause.thread, cause.stack, cause.activity));
  return number({cause.stack, cause.activity, false, place});
}

std::uint32_t Doings::number(const Doing& doing) {
  const auto [entry, is_new] = numbers_.try_emplace(doing, doings_.size() + 1);
  if (is_new) doings_.push_back(doing);
  return entry->second;
}

void Doings::pack(PackedTables& tables) const {
  StackTree tree;
  std::vector<std::pair<std::uint32_t, Doing>> rows(1);
  boost::json::array labels;
  for (const Doing& doing : doings_) {
    rows.emplace_back(tree.add(profile_.stacks.stack(doing.stack)), doing);
    while (std::ssize(labels) <= doing.place) labels.emplace_back(json_text(places_.place(labels.size()).label));
  }
  tables.add_column(
      "doings", "node", rows, [](const auto& row) { return row.first; }, PackedTables::Coding::kDifferences);
  tables.add_column("doings", "activity", rows, [](const auto& row) { return row.second.activity; });
  tables.add_column("doings", "isIdle", rows, [](const auto& row) { return row.second.is_idle; });
  tables.add_column("doings", "place", rows, [](const auto& row) { return row.second.place; });
  tables.json()["places"] = std::move(labels);
  tree.pack(tables);
  pack_frames(profile_.stacks.frames(), tables);
}

}  // namespace causal::report
