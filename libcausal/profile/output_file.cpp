#include "libcausal/profile/output_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "libcausal/base/error.h"

namespace causal::inline profile {
namespace {

namespace fs = std::filesystem;

/// Holds back the signals that a failed write raises, and forgets them.
class WriteSignalsIgnored {
 public:
  WriteSignalsIgnored() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGPIPE);
    sigaddset(&signals_, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals_, &before_);
  }

  ~WriteSignalsIgnored() {
    const timespec no_wait{};
    while (sigtimedwait(&signals_, nullptr, &no_wait) > 0) continue;
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

 private:
  sigset_t signals_{};
  sigset_t before_{};
};

[[noreturn]] void refuse_output(const fs::path& path, const std::string& reason) {
  throw Error("cannot write " + path.string() + ": " + reason + ".\n  Choose another place with --output.");
}

/// `profile.causal` becomes `profile.2.causal`.
fs::path numbered(fs::path path, int number) {
  return path.replace_extension("." + std::to_string(number) + path.extension().string());
}

}  // namespace

OutputFile::OutputFile(const fs::path& path) : path_(path) {
  if (path == "-") refuse_output(path, "standard output is the program's");
  int number = 1;
  for (Claim outcome = claim(); outcome != Claim::kOurs; outcome = claim()) {
    close();
    if (outcome != Claim::kBusy) continue;
    path_ = numbered(path, ++number);
    backup_.clear();
  }
  if (number > 1)
    notices_.push_back("another run is writing " + path.string() + ", so this one writes " + path_.string());
}

OutputFile::~OutputFile() { close(); }

OutputFile::Claim OutputFile::claim() {
  existed_ = ::access(path_.c_str(), F_OK) == 0;
  descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY, 0666);
  struct stat opened {};
  if (descriptor_ < 0 || ::fstat(descriptor_, &opened) != 0) refuse_output(path_, std::strerror(errno));
  if (!S_ISREG(opened.st_mode)) return Claim::kOurs;
  // The lock lasts as long as the run. A file system without locks cannot tell us of other runs.
  if (::flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return Claim::kBusy;

  struct stat locked {};
  if (::stat(path_.c_str(), &locked) != 0 || locked.st_ino != opened.st_ino) return Claim::kTryAgain;
  std::error_code nameless;
  target_ = fs::canonical(path_, nameless);
  if (locked.st_size == 0) return Claim::kOurs;
  back_up();
  return Claim::kTryAgain;
}

void OutputFile::back_up() {
  std::error_code error;
  std::string suffix = ".old";
  for (int number = 2; fs::exists(fs::symlink_status(target_.string() + suffix, error)); ++number) {
    suffix = ".old." + std::to_string(number);
  }
  backup_ = target_.string() + suffix;
  fs::rename(target_, backup_, error);
  if (error) {
    close();
    refuse_output(path_, "it exists and cannot be moved aside (" + error.message() + ")");
  }
  const std::string shown = fs::is_symlink(path_, error) ? backup_.string() : path_.string() + suffix;
  notices_.push_back("the earlier " + path_.string() + " is kept as " + shown);
}

std::error_code OutputFile::append(std::string_view bytes) const {
  const WriteSignalsIgnored guard;
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return {errno, std::generic_category()};
    if (written > 0) bytes.remove_prefix(written);
  }
  return {};
}

bool OutputFile::was_removed() const {
  struct stat file {};
  return !target_.empty() && ::fstat(descriptor_, &file) == 0 && file.st_nlink == 0;
}

std::error_code OutputFile::restore() const {
  const WriteSignalsIgnored guard;
  std::error_code error;
  fs::create_directories(target_.parent_path(), error);
  if (!error) fs::copy_file("/proc/self/fd/" + std::to_string(descriptor_), target_, error);
  return error;
}

void OutputFile::discard() {
  std::error_code ignored;
  if (descriptor_ >= 0 && !target_.empty()) {
    if (!backup_.empty()) {
      fs::rename(backup_, target_, ignored);
    } else if (existed_) {
      fs::resize_file(target_, 0, ignored);
    } else {
      fs::remove(target_, ignored);
    }
  }
  close();
}

void OutputFile::close() {
  if (descriptor_ >= 0) ::close(descriptor_);
  descriptor_ = -1;
}

}  // namespace causal::profile
