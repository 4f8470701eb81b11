#include "libcausal/languages/python/installed_files.h"

#include <filesystem>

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
  for (const std::string_view folder : {"/site-packages/", "/dist-packages/"}) {
    if (const std::size_t at = file.rfind(folder); at != std::string_view::npos) return file.substr(at + folder.size());
  }
  for (const std::string_view start : {"/lib/python3", "/lib64/python3"}) {
    const std::size_t at = file.rfind(start);
    const std::size_t end =
        at == std::string_view::npos ? at : file.find_first_not_of(".0123456789", at + start.size());
    if (end != std::string_view::npos && file[end] == '/') return file.substr(end + 1);
  }
  if (file.starts_with('<') || is_installed_command(file)) return file.substr(file.rfind('/') + 1);
  return std::nullopt;
}

}  // namespace causal::languages::python
