#include "libcausal/profile/rotating_writer.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <iomanip>
#include <sstream>
#include <utility>

#include "libcausal/base/error.h"
#include "libcausal/base/figures.h"

namespace causal::inline profile {
namespace {

/// Names sort by time.
std::string part_name(std::chrono::sys_time<Nanoseconds> start) {
  const std::time_t seconds = std::chrono::system_clock::to_time_t(start);
  const auto microseconds = start.time_since_epoch() % std::chrono::seconds(1) / std::chrono::microseconds(1);
  std::tm parts{};
  std::ostringstream name;
  name << std::put_time(gmtime_r(&seconds, &parts), "%Y%m%dT%H%M%S.") << std::setfill('0') << std::setw(6)
       << microseconds << "Z-" << getpid() << ".causal";
  return name.str();
}

std::vector<std::filesystem::path> parts_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> parts;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    if (fnmatch("+([0-9])T+([0-9]).+([0-9])Z-+([0-9]).causal", entry->path().filename().c_str(), FNM_EXTMATCH) == 0) {
      parts.push_back(entry->path());
    }
  }
  std::ranges::sort(parts);
  return parts;
}

/// Spares a file that another recorder is still writing.
bool remove_part(const std::filesystem::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
  if (descriptor < 0) return errno == ENOENT;
  const bool in_use = ::flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  ::close(descriptor);
  return !in_use && ::unlink(path.c_str()) == 0;
}

}  // namespace

RotatingWriter::RotatingWriter(std::filesystem::path folder, Nanoseconds period, std::size_t keep)
    : folder_(std::move(folder)), period_(period), keep_(keep) {
  if (period.count() <= 0 || keep == 0) throw Error("--rotate and --keep must be more than zero.");
  std::error_code error;
  made_folder_ = std::filesystem::create_directories(folder_, error);
  if (error || ::access(folder_.c_str(), R_OK | W_OK | X_OK) != 0) {
    throw Error("cannot write a folder of profiles at " + folder_.string() + ": " +
                (error ? error.message() : std::strerror(errno)) + ".\n  Name another folder with --output.");
  }
  place_ = std::filesystem::absolute(folder_, error);
  permissions_ = std::filesystem::status(folder_, error).permissions();
  if (const std::size_t earlier = parts_in(folder_).size()) {
    notices_.push_back(folder_.string() + " already has " + std::to_string(earlier) +
                       " of an earlier recording's files; they count towards --keep, and the oldest go first");
  }
}

void RotatingWriter::flush(Profile& profile) {
  const bool period_ended = profile.elapsed / period_ > part_begin_ / period_;
  store(profile, period_ended ? Ending::kComplete : Ending::kMoreToCome);
}

void RotatingWriter::finish(Profile& profile) {
  // A file with nothing in it would push out one with something.
  const bool all_stored = !part_ && part_begin_.count() > 0 && profile.samples.empty() && profile.usage.empty() &&
                          profile.progress.empty() && profile.warnings.size() == warnings_stored_;
  if (!all_stored) store(profile, Ending::kComplete);
}

void RotatingWriter::store(Profile& profile, Ending ending) {
  if (part_ && part_->writer.was_removed()) {
    part_.reset();
    part_begin_ = last_flush_;
  }
  if (!part_) open_part(profile);
  if (part_) {
    Profile& part = part_->profile;
    part.origin = profile.origin;
    part.command = profile.command;
    part.labels = profile.labels;
    part.cores = profile.cores;
    part.started = profile.started + part_begin_;
    part.elapsed = profile.elapsed - part_begin_;
    part_->transfer.copy_events(profile, -part_begin_);
    ending == Ending::kComplete ? part_->writer.finish(part) : part_->writer.flush(part);
    if (!failure_) failure_ = part_->writer.failure();
    warnings_stored_ = profile.warnings.size();
  }
  if (!part_ || ending == Ending::kComplete) {
    part_.reset();
    part_begin_ = profile.elapsed;
  }
  last_flush_ = profile.elapsed;
  clear_events(profile);
}

void RotatingWriter::open_part(const Profile& profile) {
  make_room();
  try {
    part_ = std::make_unique<Part>(place_ / part_name(profile.started + part_begin_));
  } catch (const Error& error) {
    if (!failure_) failure_ = error.what();
    unstored_ += profile.elapsed - part_begin_;
    unstored_cause_ = error.what();
    return;
  }
  // Whoever reads the folder may never see what the recorder prints.
  if (const Nanoseconds gap = std::exchange(unstored_, {}); gap.count() > 0) {
    part_->profile.warn({figures::duration(to_seconds(gap)) + " of the recording are missing: " + unstored_cause_});
  }
}

void RotatingWriter::make_room() const {
  std::error_code shows_at_open;
  if (std::filesystem::create_directories(place_, shows_at_open))
    std::filesystem::permissions(place_, permissions_, shows_at_open);
  const std::vector<std::filesystem::path> parts = parts_in(place_);
  std::size_t left = parts.size();
  for (const std::filesystem::path& oldest : parts) {
    if (left >= keep_ && remove_part(oldest)) --left;
  }
}

void RotatingWriter::discard() {
  if (part_) part_->writer.discard();
  part_.reset();
  if (made_folder_) ::rmdir(place_.c_str());
}

}  // namespace causal::profile
