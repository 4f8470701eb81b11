#pragma once

#include <string>

namespace causal::wallclock {

/// What decides whether one process may look into another.
struct AttachFacts {
  int pid = 0;
  bool same_user = true;
  bool is_dumpable = true;
  int ptrace_scope = 0;  ///< Yama's.
  bool under_seccomp = false;
};

/// Why a look was refused, and which setting would allow it.
std::string explain_refusal(const AttachFacts& facts);

/// The process that has `id` as its own id or a thread's. Throws `Error` unless we can read its stacks.
int check_attachable(int id);

}  // namespace causal::wallclock
