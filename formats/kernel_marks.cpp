#include "formats/kernel_marks.h"

#include <algorithm>

namespace causal::formats {

bool is_kernel_module(std::string_view file_name) {
  return file_name.starts_with("[kernel") || file_name == "vmlinux" || file_name.starts_with("vmlinux-") ||
         file_name.ends_with(".ko") || file_name.find(".ko.") != std::string_view::npos;
}

bool has_kernel_marks(const Profile& profile) {
  return std::ranges::any_of(profile.stacks.frames(),
                             [](const Frame& frame) { return frame.function.ends_with(kKernelMark); });
}

void mark_kernel_frames(Profile& profile) {
  const auto is_kernel = [](const Frame& frame) { return frame.module == kKernelModule; };
  if (profile.origin == Origin::kImport || std::ranges::none_of(profile.stacks.frames(), is_kernel)) return;
  // All stay distinct, so they keep their ids.
  StackTable marked;
  for (Frame frame : profile.stacks.frames()) {
    if (is_kernel(frame)) frame.function += kKernelMark;
    marked.intern(frame);
  }
  for (const Stack& stack : profile.stacks.stacks()) marked.intern(stack);
  profile.stacks = std::move(marked);
}

}  // namespace causal::formats
