#include "libcausal/process/process_tree.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>

#include <cstring>
#include <fstream>

#include "libcausal/base/clock.h"
#include "libcausal/base/error.h"
#include "libcausal/process/proc_file.h"
#include "libcausal/process/task_text.h"

namespace causal::process {
namespace {

const rlimit& first_open_file_limit() {
  static const rlimit limit = [] {
    rlimit found{};
    getrlimit(RLIMIT_NOFILE, &found);
    return found;
  }();
  return limit;
}

/// 0 if the process is gone.
int parent_of(int pid) { return parse_stat(read_whole(process_folder(pid) + "stat")).value_or(TaskStat{}).parent; }

/// The mask of the signals that wait for a process.
std::uint64_t pending_in(int pid) {
  std::ifstream status("/proc/" + std::to_string(pid) + "/status");
  for (std::string word; status >> word && word != "ShdPnd:";) continue;
  std::uint64_t mask = 0;
  status >> std::hex >> mask;
  return mask;
}

std::vector<std::string> environment_for(const LaunchOptions& options, const PreloadFolder* preload) {
  std::vector<std::string> variables;
  if (options.environment) {
    for (const auto& [name, value] : *options.environment) variables.push_back(name + '=' += value);
  } else {
    for (char** variable = environ; *variable != nullptr; ++variable) variables.emplace_back(*variable);
  }
  if (preload == nullptr) return variables;
  const std::string name = "LD_PRELOAD=";
  std::string ours = name + preload->preload_list();
  std::erase_if(variables, [&](const std::string& variable) {
    if (variable.starts_with(name) && variable != name) ours += ':' + variable.substr(name.size());
    return variable.starts_with(name);
  });
  variables.push_back(ours);
  return variables;
}

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

Descriptor open_stream(const std::string& path, int flags) {
  if (path.empty()) return Descriptor();
  Descriptor file(open(path.c_str(), flags | O_CLOEXEC));
  if (!file.is_open()) throw Error("cannot open " + path + " for the program: " + std::strerror(errno) + ".");
  return file;
}

pid_t fork_keeper(KeeperPlan& plan) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &plan.signal_mask);
  const pid_t keeper = _Fork();
  if (keeper == 0) run_keeper(plan);
  const int error = errno;
  pthread_sigmask(SIG_SETMASK, &plan.signal_mask, nullptr);
  if (keeper < 0) throw Error(std::string("cannot start a process: ") + std::strerror(error) + ".");
  return keeper;
}

void reap(pid_t child) {
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
}

}  // namespace

void raise_open_file_limit() {
  const rlimit raised{first_open_file_limit().rlim_max, first_open_file_limit().rlim_max};
  setrlimit(RLIMIT_NOFILE, &raised);
}

ProcessTree::ProcessTree(const LaunchOptions& options, const std::string& program, const PreloadFolder* preload) {
  const Descriptor input = open_stream(options.input, O_RDONLY);
  const Descriptor output = open_stream(options.quiet ? "/dev/null" : "", O_WRONLY);
  const std::vector<std::string> variables = environment_for(options, preload);
  const std::vector<char*> environment = pointers_to(variables);
  const std::vector<char*> arguments = pointers_to(options.command);
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw Error(std::string("cannot open a pipe: ") + std::strerror(errno) + ".");
  reports_ = Descriptor(ends[0]);
  {
    const Descriptor keepers_end(ends[1]);
    KeeperPlan plan{.program = program.c_str(),
                    .arguments = arguments.data(),
                    .environment = environment.data(),
                    .directory = options.directory.empty() ? nullptr : options.directory.c_str(),
                    .input = input.get(),
                    .output = output.get(),
                    .reports = keepers_end.get(),
                    .kept = preload == nullptr ? -1 : preload->lock(),
                    .open_files = first_open_file_limit(),
                    .is_embedded = !options.runtime.empty()};
    keeper_ = fork_keeper(plan);
  }
  const KeeperReport report = read_report();
  if (report.kind != KeeperReport::Kind::kStarted) {
    reap(keeper_);
    throw Error("cannot run " + program + ": " + std::strerror(report.value) + ".",
                report.value == ENOENT ? ExitStatus::kNotFound : ExitStatus::kCannotExecute);
  }
  first_ = report.value;
  started_ = Nanoseconds(report.time);
}

ProcessTree::~ProcessTree() {
  while (wait({})) {
    signal_all(SIGKILL);
    wait(std::chrono::milliseconds(10));
  }
  reap(keeper_);
}

KeeperReport ProcessTree::read_report() {
  KeeperReport report{};
  if (TEMP_FAILURE_RETRY(read(reports_.get(), &report, sizeof report)) == sizeof report) return report;
  return {KeeperReport::Kind::kAllEnded, ECHILD, monotonic_now().count()};  // Somebody killed the keeper.
}

bool ProcessTree::wait(Nanoseconds longest) {
  longest = std::max(longest, Nanoseconds{});
  timespec timeout{longest / std::chrono::seconds(1), (longest % std::chrono::seconds(1)).count()};
  for (pollfd ready{reports_.get(), POLLIN, 0}; is_running() && ppoll(&ready, 1, &timeout, nullptr) > 0; timeout = {}) {
    const KeeperReport report = read_report();
    if (report.kind == KeeperReport::Kind::kFirstEnded) wait_status_ = report.value;
    if (report.kind == KeeperReport::Kind::kAllEnded) ended_ = Nanoseconds(report.time);
  }
  return is_running();
}

void ProcessTree::release() {
  kill(keeper_, SIGKILL);
  ended_ = monotonic_now();
}

/// A signal does not say whether it was sent to the whole process group, but then it is pending in the keeper. It stays
/// so, and a second one is passed on in any case.
bool ProcessTree::went_to_group(int signal) {
  const std::uint64_t news = pending_in(keeper_) & ~group_signals_ & (1ULL << (signal - 1));
  group_signals_ |= news;
  return news != 0 && getpgid(first_) == getpgrp();
}

void ProcessTree::pass_on(SentSignal signal) {
  if (signal.number == 0) return;
  if (first_has_ended()) {
    if (!contains(signal.sender) && signal.sender != first_) signal_all(signal.number);
  } else if (!went_to_group(signal.number) && !contains(signal.sender)) {
    kill(first_, signal.number);
  }
}

void ProcessTree::signal_all(int signal) const {
  if (!is_running()) return;
  // Listed first, so that a parent's death does not hide its children from the search.
  std::vector<int> members;
  std::error_code ignored;
  for (std::filesystem::directory_iterator entry("/proc", ignored), end; entry != end; entry.increment(ignored)) {
    const int pid = std::atoi(entry->path().filename().c_str());
    if (contains(pid)) members.push_back(pid);
  }
  for (const int pid : members) kill(pid, signal);
}

bool ProcessTree::contains(int pid) const {
  while (pid > 1) {
    pid = parent_of(pid);
    if (pid == keeper_) return true;
  }
  return false;
}

int ProcessTree::fatal_signal() const {
  return wait_status_ && WIFSIGNALED(*wait_status_) ? WTERMSIG(*wait_status_) : 0;
}

int ProcessTree::status() const {
  constexpr int kSignalBase = 128;
  if (!wait_status_) return static_cast<int>(ExitStatus::kFailed);
  return fatal_signal() != 0 ? kSignalBase + fatal_signal() : WEXITSTATUS(*wait_status_);
}

}  // namespace causal::process
