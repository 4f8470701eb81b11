#include "libcausal/process/process_tree.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <cstring>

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

/// Returns our end and the keeper's.
std::pair<Descriptor, Descriptor> open_channel(auto open_ends) {
  int ends[2];
  if (open_ends(ends) != 0) throw Error(std::string("cannot open a pipe: ") + std::strerror(errno) + ".");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

class AllSignalsBlocked {
 public:
  AllSignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before_);
  }
  ~AllSignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

  [[nodiscard]] const sigset_t& before() const { return before_; }

 private:
  sigset_t before_{};
};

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
  {
    auto [reports, keepers_reports] = open_channel([](int* ends) { return pipe2(ends, O_CLOEXEC); });
    auto [relay, keepers_relay] =
        open_channel([](int* ends) { return socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends); });
    reports_ = std::move(reports);
    relay_ = std::move(relay);
    KeeperPlan plan{.program = program.c_str(),
                    .arguments = arguments.data(),
                    .environment = environment.data(),
                    .directory = options.directory.empty() ? nullptr : options.directory.c_str(),
                    .input = input.get(),
                    .output = output.get(),
                    .reports = keepers_reports.get(),
                    .relayed = keepers_relay.get(),
                    .kept = preload == nullptr ? -1 : preload->lock(),
                    .open_files = first_open_file_limit(),
                    .ignored_signals = inherited_signals().ignored,
                    .is_embedded = !options.runtime.empty()};
    const AllSignalsBlocked blocked;
    sigorset(&plan.signal_mask, &blocked.before(), &inherited_signals().blocked);
    keeper_ = _Fork();
    if (keeper_ == 0) run_keeper(plan);
    if (keeper_ < 0) throw Error(std::string("cannot start a process: ") + std::strerror(errno) + ".");
    if (!plan.is_embedded) route_.emplace(relay_.get(), keeper_);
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
    cpu_ = Nanoseconds(report.cpu);
    if (report.kind == KeeperReport::Kind::kReaped) reaped_.push_back({report.value, Nanoseconds(report.time)});
    if (report.kind == KeeperReport::Kind::kFirstEnded) wait_status_ = report.value;
    if (report.kind == KeeperReport::Kind::kSignalForRest) signal_all_but(report.signal, report.value);
    if (report.kind == KeeperReport::Kind::kAllEnded) ended_ = Nanoseconds(report.time);
  }
  return is_running();
}

void ProcessTree::release() {
  kill(keeper_, SIGKILL);
  ended_ = monotonic_now();
}

void ProcessTree::pass_on(const SentSignal& signal) const {
  if (signal.number != 0) send_to_keeper(relay_.get(), {signal});
}

void ProcessTree::signal_all_but(const SentSignal& signal, pid_t spared_group) const {
  if (!is_running()) return;
  // Listed first, so that a parent's death does not hide its children from the search.
  std::vector<int> members;
  std::error_code ignored;
  for (std::filesystem::directory_iterator entry("/proc", ignored), end; entry != end; entry.increment(ignored)) {
    const int pid = std::atoi(entry->path().filename().c_str());
    if (contains(pid) && (spared_group == 0 || getpgid(pid) != spared_group)) members.push_back(pid);
  }
  for (const int pid : members) send_signal(pid, signal);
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
