#include "wallclock/recording/late_names.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "libcausal/languages/languages.h"
#include "libcausal/process/proc_file.h"
#include "libcausal/profile/profile_encoder.h"
#include "libcausal/profile/profile_reader.h"

namespace causal::wallclock {

void store_late_names(StoredProfile& stored, const symbols::Scope& scope) {
  namespace fs = std::filesystem;
  if (!stored.digest || !languages::name_late(*stored.digest, scope)) return;
  std::error_code error;
  const fs::path path = fs::canonical(stored.path, error);
  if (!fs::is_regular_file(path, error)) return;
  Profile profile = decode_profile(process::read_whole(path), stored.path);
  languages::name_late(profile, scope);

  // The copy has the permissions of the file, and is refused if anything has its name.
  const fs::path draft = path.string() + ".part" + std::to_string(getpid());
  if (!fs::copy_file(path, draft, error)) return;
  std::ofstream file(draft, std::ios::binary);
  file << encode_profile(profile);
  file.close();
  if (file) fs::rename(draft, path, error);
  fs::remove(draft, error);
}

}  // namespace causal::wallclock
