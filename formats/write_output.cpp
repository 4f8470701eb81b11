#include "formats/write_output.h"

#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "libcausal/base/error.h"
#include "libcausal/profile/profile_reader.h"

namespace causal::formats {
namespace {

[[noreturn]] void refuse_to_write(const std::string& path, const std::string& reason) {
  throw Error("cannot write " + path + ": " + reason + ".\n  Choose another place for the output.");
}

void protect_profiles(const std::string& path, const std::vector<ProfileSource>& inputs) {
  std::error_code ignored;
  if (std::ranges::any_of(inputs,
                          [&](const auto& input) { return std::filesystem::equivalent(input.path, path, ignored); })) {
    refuse_to_write(path, "it is also the input");
  }
  std::string head(16, '\0');
  head.resize(std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head)).gcount());
  if (!head.empty() && is_profile(head)) refuse_to_write(path, "it is a profile, which would be lost");
}

void write_whole(std::ofstream& file, const std::string& path, const std::function<void(std::ostream&)>& write) {
  if (file) write(file);
  if (file) file.close();
  if (!file) refuse_to_write(path, std::strerror(errno));
}

}  // namespace

void check_markup_output(const std::string& path) {
  std::error_code ignored;
  const std::string extension = boost::to_lower_copy(std::filesystem::path(path).extension().string());
  if (path == "-" || extension == ".html" || extension == ".svg" || !std::filesystem::is_regular_file(path, ignored))
    return;
  char first = '<';
  std::ifstream(path) >> first;
  if (first != '<') refuse_to_write(path, "it is not a page or a picture, and would be lost");
}

void write_output(const std::string& path, const std::vector<ProfileSource>& inputs, std::ostream& fallback,
                  const std::function<void(std::ostream&)>& write) {
  namespace fs = std::filesystem;
  if (path.empty() || path == "-") return write(fallback);
  std::error_code error;
  if (fs::is_regular_file(path, error)) protect_profiles(path, inputs);

  const fs::file_status existing = fs::symlink_status(path, error);
  const bool replaceable = !fs::exists(existing) || (fs::is_regular_file(existing) && access(path.c_str(), W_OK) == 0);
  const std::string draft = path + ".part" + std::to_string(getpid());
  std::ofstream file;
  if (replaceable) file.open(draft, std::ios::binary);
  if (!file.is_open()) {
    // A device, a link, or a file in a folder that is closed to us.
    file.open(path, std::ios::binary);
    return write_whole(file, path, write);
  }
  try {
    if (fs::exists(existing)) fs::permissions(draft, existing.permissions(), error);
    write_whole(file, path, write);
    fs::rename(draft, path, error);
    if (error) refuse_to_write(path, error.message());
  } catch (...) {
    fs::remove(draft, error);
    throw;
  }
}

}  // namespace causal::formats
