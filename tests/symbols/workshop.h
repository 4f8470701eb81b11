#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "libcausal/symbols/source_file.h"

namespace causal::symbols {

/// A test that builds programs in a folder of its own, from copies of the subjects.
class Workshop : public testing::Test {
 protected:
  Workshop() {
    std::string name = std::filesystem::temp_directory_path() / "causal-symbols-XXXXXX";
    folder_ = std::filesystem::canonical(mkdtemp(name.data()));
    std::filesystem::copy(SUBJECTS, folder_ / "src");
  }
  ~Workshop() override { std::filesystem::remove_all(folder_); }

  [[nodiscard]] std::string path(const std::string& name) const { return folder_ / name; }
  [[nodiscard]] bool shell(const std::string& command) const {
    return std::system(("cd '" + folder_.string() + "' && " + command).c_str()) == 0;
  }
  [[nodiscard]] bool has_tool(const std::string& name) const { return shell(name + " --version >/dev/null 2>&1"); }

  std::string write(const std::string& name, const std::string& content) const {
    std::ofstream(path(name)) << content;
    std::filesystem::permissions(path(name), std::filesystem::perms::owner_all);
    return path(name);
  }

  static int line_of(const std::string& mark, const std::string& subject = "shapes.cpp") {
    const std::vector<std::string> lines = read_source(SUBJECTS "/" + subject);
    for (std::size_t i = 0; i < lines.size(); ++i) {
      if (lines[i].ends_with("// [" + mark + "]")) return static_cast<int>(i) + 1;
    }
    throw std::invalid_argument("no line is marked " + mark);
  }

 private:
  std::filesystem::path folder_;
};

}  // namespace causal::symbols
