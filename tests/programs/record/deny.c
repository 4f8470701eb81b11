/* deny CALL[,CALL...] PROGRAM [ARGS]: runs a program for which those system calls fail, as in a container. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static int deny(unsigned number) {
  struct sock_filter filter[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
                                 BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
                                 BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                                 BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const struct sock_fprog program = {sizeof filter / sizeof filter[0], filter};
  return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

int main(int argc, char** argv) {
  if (argc < 3 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) return 2;
  if (strstr(argv[1], "perf_event_open") && deny(SYS_perf_event_open) != 0) return 2;
  if (strstr(argv[1], "process_vm_readv") && deny(SYS_process_vm_readv) != 0) return 2;
  if (strstr(argv[1], "ptrace") && deny(SYS_ptrace) != 0) return 2;
  if (strstr(argv[1], "prctl") && deny(SYS_prctl) != 0) return 2;
  execvp(argv[2], argv + 2);
  return 127;
}
