#include "libcausal/process/task_list.h"

#include <filesystem>

#include "libcausal/process/proc_file.h"

namespace causal::process {

std::size_t count_tasks(int pid) {
  constexpr std::size_t kOwnLinks = 2;
  std::error_code error;
  const std::size_t links = std::filesystem::hard_link_count(process_folder(pid) + "task", error);
  return error || links < kOwnLinks ? 0 : links - kOwnLinks;
}

std::vector<int> list_tasks(int pid) {
  std::vector<int> tids;
  std::error_code ignored;
  for (std::filesystem::directory_iterator entry(process_folder(pid) + "task", ignored), end; entry != end;
       entry.increment(ignored)) {
    tids.push_back(leading_number<int>(entry->path().filename().native()));
  }
  return tids;
}

}  // namespace causal::process
