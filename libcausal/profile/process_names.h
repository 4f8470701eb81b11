// What reports call processes and their threads.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "libcausal/profile/profile.h"

namespace causal::inline profile {

/// The whole command line of the thread's process, less secrets. Where the profile has none, it is the thread's name.
std::string command_line(const Profile& profile, ThreadId thread);

/// For each thread, the short name of its process: `cc1 parser.c`, `postgres: walwriter`. Steps that would have the
/// same name get a word that tells them apart.
std::vector<std::string> process_names(const Profile& profile);

/// For each thread, what to call it: its own name, or among several programs its process's, if it has none of its own.
std::vector<std::string> thread_labels(const Profile& profile);

/// The same, but one for all the processes of a server that do one job, whose titles have their client or status.
std::vector<std::string> thread_groups(const Profile& profile);

/// As those, but a name changes only if different steps share it. So stacks of two runs of a program still line up.
std::vector<std::string> stack_roots(const Profile& profile);

/// The words with a NUL between them, as the kernel keeps them.
std::string kernel_line(const std::vector<std::string>& command);

/// The reverse, less secrets.
std::vector<std::string> command_of(std::string_view line);

}  // namespace causal::profile
