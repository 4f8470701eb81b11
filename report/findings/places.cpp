#include "report/findings/places.h"

#include <algorithm>

namespace causal::report {

bool is_c_library(const Frame& frame) {
  return frame.module.starts_with("libc.so") || frame.module.starts_with("libpthread") ||
         frame.module.starts_with("ld-") || frame.module.starts_with("linux-vdso");
}

bool is_nameless(const Frame& frame) { return frame.function.starts_with(frame.module + "+0x"); }

bool is_plumbing(const Frame& frame) {
  return is_c_library(frame) || frame.module.starts_with("libstdc++") || frame.function.starts_with("std::") ||
         frame.function.starts_with("__gthread") || is_nameless(frame) || (frame.inlined && !frame.in_scope);
}

namespace {

std::string source_of(const Frame& frame) {
  if (frame.file.empty()) return "";
  const std::string file = frame.file.substr(frame.file.rfind('/') + 1);
  return " (" + file + (frame.line > 0 ? ":" + std::to_string(frame.line) : "") + ")";
}

/// The part of `Queue.get (queue.py)` before its file; empty for a name of another shape.
std::string_view script_function(std::string_view function) {
  const std::size_t file = function.find(" (");
  const bool is_one_word = file != std::string_view::npos && function.find_first_of(" (:") == file;
  return is_one_word && function.ends_with(')') ? function.substr(0, file) : "";
}

bool is_script(const Frame* frame) { return is_of_script(*frame); }

std::string script_label(const Frame& frame) { return std::string(script_function(frame.function)) + source_of(frame); }

/// A script waits in the call that its own line makes. How the interpreter goes about that says nothing.
std::string script_wait_label(const std::vector<const Frame*>& path, Activity activity) {
  const auto innermost = std::ranges::find_if(path, is_script);
  auto own = std::find_if(innermost, path.end(), [](const Frame* frame) { return frame->in_scope; });
  if (own == path.end()) own = innermost;
  std::string line = is_script(*own) ? script_label(**own) : brief_name((*own)->function) + source_of(**own);
  if (activity == Activity::kInterpreterLock) return line;
  return brief_name((own == innermost ? path.front() : *(own - 1))->function) + " in " + line;
}

/// `path` is innermost first, and starts at the call that waits.
std::string wait_label(const std::vector<const Frame*>& path, Activity activity) {
  if (const auto script = std::ranges::find_if(path, is_script);
      script != path.end() && std::none_of(path.begin(), script, [](const Frame* frame) { return frame->in_scope; }))
    return script_wait_label(path, activity);
  std::string label = brief_name(path.front()->function);
  if (path.front()->in_scope && !path.front()->file.empty()) return label + source_of(*path.front());
  const auto callers = path.begin() + 1;
  auto own =
      std::find_if(callers, path.end(), [](const Frame* frame) { return frame->in_scope && !is_nameless(*frame); });
  if (own == path.end()) own = std::find_if(callers, path.end(), [](const Frame* frame) { return frame->in_scope; });
  const auto library = std::find_if(callers, own, [](const Frame* frame) { return !is_plumbing(*frame); });
  if (library != own) label += " in " + brief_name((*library)->function);
  if (own == path.end()) return label;
  return label + (library != own ? " from " : " in ") + brief_name((*own)->function) + source_of(**own);
}

}  // namespace

bool is_of_script(const Frame& frame) {
  return frame.module.starts_with('[') && !frame.file.empty() && !script_function(frame.function).empty();
}

std::string brief_name(std::string_view function) {
  if (const std::string_view script = script_function(function); !script.empty() && !script.starts_with('<')) {
    constexpr std::string_view kLocals = "<locals>.";
    const std::size_t inner = script.rfind(kLocals);
    const bool has_own_name =
        inner != std::string_view::npos && !script.substr(inner + kLocals.size()).starts_with('<');
    return std::string(has_own_name ? script.substr(inner + kLocals.size()) : script);
  }
  // Rust's `<T as Trait>::f`, operators and our own placeholders would lose their meaning.
  if (function.starts_with('<') || function.starts_with('[') || function.find("operator") != std::string_view::npos) {
    return std::string(function);
  }
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  std::string name;
  int depth = 0;
  for (std::size_t index = 0; index < function.size(); ++index) {
    const char letter = function[index];
    if (function.substr(index).starts_with(kAnonymous)) {
      index += kAnonymous.size() - 1;
    } else if (letter == '(' || letter == '<') {
      ++depth;
    } else if ((letter == ')' || letter == '>') && depth > 0) {
      --depth;
    } else if (depth == 0) {
      name += letter;
    }
  }
  if (name.ends_with(" const")) name.erase(name.rfind(' '));
  return depth == 0 && !name.empty() ? name : std::string(function);
}

std::string_view activity_name(Activity activity) {
  constexpr std::string_view kNames[] = {"running",    "running", "run queue",  "lock",  "condition",
                                         "disk",       "network", "pipe",       "sleep", "child",
                                         "page fault", "other",   "allocation", "GIL"};
  static_assert(std::size(kNames) == static_cast<std::size_t>(kLastActivity) + 1);
  return kNames[static_cast<std::size_t>(activity)];
}

Place describe_place(const StackTable& stacks, StackId stack, Activity activity) {
  return describe_place(stacks, stacks.stack(stack), activity);
}

Place describe_place(const StackTable& stacks, std::span<const FrameId> stack, Activity activity) {
  std::vector<const Frame*> path;
  for (const FrameId id : stack) path.push_back(&stacks.frame(id));
  std::ranges::reverse(path);
  Place place{.activity = is_blocked(activity) ? activity : Activity::kUser, .label = "[no stack]"};
  if (path.empty()) return place;

  if (is_blocked(activity)) {
    const auto caller = std::ranges::find_if(path, [](const Frame* frame) { return !is_c_library(*frame); });
    if (caller != path.begin() && caller != path.end()) path.erase(path.begin(), caller - 1);
    place.label = wait_label(path, activity);
  } else {
    const auto own = std::ranges::find_if(path, &Frame::in_scope);
    if (own != path.end()) path.erase(path.begin(), own);
    const auto caller = std::find_if(path.begin() + 1, path.end(), [&](const Frame* frame) {
      return frame->in_scope && frame->function != path.front()->function &&
             (!is_nameless(*frame) || is_nameless(*path.front()));
    });
    // A script's lines are as large as the functions of other code.
    place.label = is_script(path.front()) ? script_label(*path.front()) : brief_name(path.front()->function);
    if (caller != path.end() && !is_script(path.front()))
      place.label += " in " + brief_name((*caller)->function) + source_of(**caller);
  }
  for (auto frame = path.rbegin(); frame != path.rend(); ++frame) place.functions.push_back((*frame)->function);
  return place;
}

}  // namespace causal::report
