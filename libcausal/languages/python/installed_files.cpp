#include "libcausal/languages/python/installed_files.h"

#include <filesystem>

#include "libcausal/languages/python/names/function_name.h"

namespace causal::languages::python {
namespace {

/// What pip writes for a package's command, such as `venv/bin/gunicorn`.
bool is_installed_command(const std::filesystem::path& file) {
  std::error_code ignored;
  return !file.has_extension() && file.parent_path().filename() == "bin" &&
         exists(file.parent_path() / "python3", ignored);
}

}  // namespace

std::optional<std::string_view> path_in_library(std::string_view file) {
  if (const Provenance provenance = provenance_of(file); provenance.origin != protocol::kOwnCode)
    return provenance.path_in_library;
  if (file.starts_with('<') || is_installed_command(file)) return file.substr(file.rfind('/') + 1);
  return std::nullopt;
}

}  // namespace causal::languages::python
