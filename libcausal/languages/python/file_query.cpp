#include "libcausal/languages/python/file_query.h"

#include <filesystem>

#include "libcausal/languages/python/installed_files.h"

namespace causal::languages::python {

FileQuery::FileQuery(std::string_view typed) : suffix_(std::filesystem::path(typed).lexically_normal()) {
  std::error_code ignored;
  is_here_ =
      std::filesystem::exists(typed, ignored) && !path_in_library(std::filesystem::absolute(typed, ignored).native());
  while (suffix_.starts_with("../")) suffix_.erase(0, 3);
}

bool FileQuery::matches(const std::string& file) const {
  return ('/' + file).ends_with(suffix_.starts_with('/') ? suffix_ : '/' + suffix_) &&
         !(is_here_ && path_in_library(file));
}

}  // namespace causal::languages::python
