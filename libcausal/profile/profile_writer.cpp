#include "libcausal/profile/profile_writer.h"

#include "libcausal/base/error.h"
#include "libcausal/profile/transfer.h"

namespace causal::inline profile {

ProfileWriter::ProfileWriter(const std::filesystem::path& path) : file_(path) {
  if (const std::error_code error = file_.append(ProfileEncoder::signature())) {
    file_.discard();
    throw Error("cannot write " + path.string() + ": " + error.message() + ".\n  Choose another place with --output.");
  }
}

void ProfileWriter::flush(Profile& profile) { append(profile, Ending::kMoreToCome); }

void ProfileWriter::finish(Profile& profile) {
  append(profile, Ending::kComplete);
  if (const std::error_code error = file_.was_removed() ? file_.restore() : std::error_code()) {
    failure_ = path().string() + " was removed during the run, and cannot be made again: " + error.message() + ".";
  }
}

void ProfileWriter::append(Profile& profile, Ending ending) {
  // Nothing follows a failed write: a file that ends early gives true rates, and one with a gap would not.
  if (!failure_) {
    if (const std::error_code error = file_.append(encoder_.next_block(profile, ending))) {
      failure_ = "cannot write all of " + path().string() + ": " + error.message() +
                 ". It holds what was measured until then.";
    }
  }
  clear_events(profile);
}

}  // namespace causal::profile
