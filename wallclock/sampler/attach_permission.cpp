#include "wallclock/sampler/attach_permission.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "libcausal/base/error.h"
#include "libcausal/process/process_memory.h"
#include "libcausal/process/task_list.h"
#include "libcausal/process/task_text.h"
#include "wallclock/sampler/thread_probe.h"

namespace causal::wallclock {
namespace {

AttachFacts gather_facts(int pid, const std::string& status) {
  struct stat owner {};
  stat((process::process_folder(pid) + "mem").c_str(), &owner);
  return {.pid = pid,
          .same_user = process::keyed_number(status, "Uid:") == geteuid(),
          .is_dumpable = owner.st_uid == geteuid(),  // The files of a process that is not belong to root.
          .ptrace_scope = process::leading_number<int>(process::read_whole("/proc/sys/kernel/yama/ptrace_scope")),
          .under_seccomp = process::keyed_number(process::read_whole("/proc/self/status"), "Seccomp:") != 0};
}

/// Nothing is mapped at address 0, so with permission the read fails for that reason.
bool may_read_memory(int tid) {
  std::byte byte{};
  return process::read_object(tid, 0, byte) || (errno != EPERM && errno != ENOSYS && errno != EACCES);
}

}  // namespace

std::string explain_refusal(const AttachFacts& facts) {
  const std::string start = "cannot read the stacks of process " + std::to_string(facts.pid) + ": ";
  const std::string launch = "start the program with `causal record -- PROGRAM`.";
  if (!facts.same_user) {
    return start + "it belongs to another user.\n  Run causal as that user, or with CAP_SYS_PTRACE (as root, or with " +
           "`--cap-add SYS_PTRACE` in a container).";
  }
  if (!facts.is_dumpable) {
    return start + "it is not dumpable, as after a change of user or prctl(PR_SET_DUMPABLE, 0).\n  Run causal with " +
           "CAP_SYS_PTRACE.";
  }
  if (facts.ptrace_scope > 0) {
    return start + "kernel.yama.ptrace_scope is " + std::to_string(facts.ptrace_scope) +
           ".\n  Set it to 0 (`sudo sysctl kernel.yama.ptrace_scope=0`), run causal with CAP_SYS_PTRACE, or " + launch;
  }
  if (facts.under_seccomp) {
    return start + "a seccomp filter denies process_vm_readv.\n  Allow it and ptrace (in a container, `--cap-add " +
           "SYS_PTRACE`), or " + launch;
  }
  return start + "it has capabilities or a group that we lack, or a security module forbids ptrace.\n  Run causal " +
         "with CAP_SYS_PTRACE, or " + launch;
}

int check_attachable(int id) {
  const std::string name = std::to_string(id);
  const std::string status = id > 0 ? process::read_whole(process::process_folder(id) + "status") : "";
  if (status.empty()) throw Error("there is no process " + name + ".\n  `pidof NAME` finds a program's id.");
  const int pid = static_cast<int>(process::keyed_number(status, "Tgid:"));
  if (pid == getpid()) throw Error("process " + name + " is the profiler itself.\n  Give the id of another process.");
  for (const int tid : process::list_tasks(pid)) {
    const std::optional<process::TaskStat> stat =
        process::parse_stat(process::read_whole(process::task_folder(pid, tid) + "stat"));
    if (!stat || stat->has_ended()) continue;
    if (!may_read_memory(tid)) throw Error(explain_refusal(gather_facts(pid, status)));
    if (process::read_whole(process::process_folder(tid) + "maps").empty()) {
      throw Error("process " + name + " has no stacks to read: it is ending, or is a thread of the kernel.");
    }
    return pid;
  }
  throw Error("process " + name + " has ended, and only waits for its parent to notice.");
}

}  // namespace causal::wallclock
