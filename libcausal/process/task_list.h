// The threads that /proc lists for a process.
#pragma once

#include <vector>

namespace causal::process {

/// Much cheaper than listing them. 0 if the process is gone.
std::size_t count_tasks(int pid);
std::vector<int> list_tasks(int pid);

}  // namespace causal::process
