#include "libcausal/process/proc_file.h"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>

namespace causal::process {

std::string_view ProcFile::read(std::span<char> buffer) {
  const bool was_open = file_.is_open();
  if (!was_open) file_ = Descriptor(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  const ssize_t size = file_.is_open() ? pread(file_.get(), buffer.data(), buffer.size(), 0) : 0;
  if (!was_open && file_.get() > sysconf(_SC_OPEN_MAX) / 2) file_ = Descriptor();
  return {buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

std::string read_whole(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text;
  char buffer[4096];
  for (ssize_t size = 0; (size = read(file.get(), buffer, sizeof buffer)) > 0;) text.append(buffer, size);
  return text;
}

std::string process_folder(int pid) { return "/proc/" + std::to_string(pid) + "/"; }

std::string task_folder(int pid, int tid) { return process_folder(pid) + "task/" + std::to_string(tid) + "/"; }

std::string_view take_token(std::string_view& text) {
  const auto is_blank = [](char letter) { return letter == ' ' || letter == '\t' || letter == '\n'; };
  const char* begin = std::ranges::find_if_not(text, is_blank);
  const char* end = std::find_if(begin, text.end(), is_blank);
  text = {end, text.end()};
  return {begin, end};
}

std::uint64_t keyed_number(std::string_view text, std::string_view key, int base) {
  while (!text.empty()) {
    std::string_view line = take_field(text, '\n');
    if (line.starts_with(key) && take_token(line) == key) return leading_number(take_token(line), base);
  }
  return 0;
}

int allowed_cores(int pid) {
  cpu_set_t cores;
  return sched_getaffinity(pid, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                           : static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
}

}  // namespace causal::process
