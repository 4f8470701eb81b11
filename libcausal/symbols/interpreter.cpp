#include "libcausal/symbols/interpreter.h"

#include <algorithm>
#include <string>

#include "libcausal/symbols/elf_file.h"

namespace causal::symbols {
namespace {

bool needs_library(const ElfFile& file, std::string_view stem) {
  return std::ranges::any_of(file.dynamic().needed, [&](const std::string& name) { return name.starts_with(stem); });
}

/// Many a program of the user's own is called `node`.
bool is_node(const ElfFile& file) {
  return needs_library(file, "libnode.") ||
         std::ranges::count(file.symbols(".dynsym"), "v8dbg_SmiTag", &ElfFile::Symbol::name) > 0;
}

}  // namespace

Interpreter interpreter_in(std::string_view path, const ElfFile* file) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  if (name == "python" || name.starts_with("python3") || name.starts_with("libpython3")) return Interpreter::kPython;
  if (name == "libjvm.so" || name == "libjli.so") return Interpreter::kJava;
  if (name.starts_with("libnode.")) return Interpreter::kNode;
  if (file == nullptr) return Interpreter::kNone;
  if ((name == "node" || name == "nodejs") && is_node(*file)) return Interpreter::kNode;
  // The JDK's launchers and native libraries, wherever it lies. Those of the user's have no need of these.
  const bool is_of_jdk = name == "libjava.so" || name == "libjimage.so" || needs_library(*file, "libjli.so") ||
                         needs_library(*file, "libjava.so");
  return is_of_jdk ? Interpreter::kJava : Interpreter::kNone;
}

Interpreter interpreter_for(std::string_view source) {
  const auto ends_with_any = [&](std::initializer_list<std::string_view> endings) {
    return std::ranges::any_of(endings, [&](std::string_view ending) { return source.ends_with(ending); });
  };
  if (ends_with_any({".py"})) return Interpreter::kPython;
  if (ends_with_any({".java", ".kt", ".scala", ".groovy", ".clj"})) return Interpreter::kJava;
  return ends_with_any({".js", ".mjs", ".cjs", ".ts", ".mts", ".cts"}) ? Interpreter::kNode : Interpreter::kNone;
}

}  // namespace causal::symbols
