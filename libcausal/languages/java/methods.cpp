#include "libcausal/languages/java/methods.h"

#include <algorithm>

#include "libcausal/base/text.h"
#include "libcausal/process/proc_file.h"

namespace causal::languages {
namespace {

/// Where Maven and Gradle keep sources, and where those lie that `java` was given to compile.
std::vector<std::filesystem::path> source_roots_of(int pid) {
  std::error_code ignored;
  const std::filesystem::path folder = std::filesystem::read_symlink(process::process_folder(pid) + "cwd", ignored);
  std::vector<std::filesystem::path> roots;
  const std::string command = process::read_whole(process::process_folder(pid) + "cmdline");
  for (std::string_view rest = command; !rest.empty();) {
    const std::string_view word = take_field(rest, '\0');
    if (word.ends_with(".java")) roots.push_back((folder / word).parent_path());
  }
  for (const char* const below : {"", "src", "src/main/java", "src/main/kotlin", "src/main/scala"})
    roots.push_back(folder / below);
  return roots;
}

int java_version(const VmStructs& structs, RemoteMemory& memory) {
  constexpr int kLastWithOneHeap = 8;  // Until then HotSpot had numbers of its own.
  return structs.has("CodeCache", "_heaps")
             ? memory.at<std::int32_t>(structs.address("Abstract_VM_Version", "_vm_major_version"))
             : kLastWithOneHeap;
}

}  // namespace

SourceFunction java_function(std::string class_name, std::string_view method, std::string_view source) {
  // The JVM makes classes for lambdas and method handles, with numbers in their names that differ from run to run.
  constexpr std::string_view kLambda = "$$Lambda";
  const std::size_t lambda = class_name.find(kLambda);
  const std::size_t end =
      lambda != std::string::npos ? lambda + kLambda.size() : std::min(class_name.find("+0x"), class_name.find("/0x"));
  const bool is_made_up = end != std::string::npos;
  if (is_made_up) class_name.resize(end);
  SourceFunction function;
  if (!source.empty()) function.file = class_name.substr(0, class_name.rfind('/') + 1).append(source);
  if (!is_made_up) function.origin = source.empty() ? class_name : function.file;
  std::ranges::replace(class_name, '/', '.');
  function.name = class_name.append(".").append(method);
  return function;
}

SourceFunction java_function_in_perf_map(std::string_view name) {
  const std::size_t parameters = name.find('(');
  const std::size_t start = name.find(' ') + 1;
  const std::size_t dot = name.rfind('.', parameters);
  if (parameters == std::string_view::npos || dot == std::string_view::npos || dot < start)
    return {.name = '[' + std::string(name) + ']'};
  std::string class_name(name.substr(start, dot - start));
  std::ranges::replace(class_name, '.', '/');
  return java_function(class_name, name.substr(dot + 1, parameters - dot - 1), "");
}

int JavaMethods::Method::line_at(std::int64_t bytecode_index) const {
  if (lines.empty()) return 0;
  const auto next = std::ranges::upper_bound(lines, bytecode_index, {},
                                             [](LineStart start) { return std::int64_t{start.bytecode_index}; });
  return (next == lines.begin() ? next : std::prev(next))->line;
}

JavaMethods::JavaMethods(const VmStructs& structs, RemoteMemory& memory, CodeMap& map)
    : memory_(memory),
      map_(map),
      body_(structs.offset("Method", "_constMethod")),
      header_size_(structs.size("ConstMethod")),
      pool_(structs.offset("ConstMethod", "_constants")),
      body_words_(structs.offset("ConstMethod", "_constMethod_size")),
      flags_(structs.offset("ConstMethod", "_flags") | structs.offset("ConstMethod", "_flags._flags")),
      code_size_(structs.offset("ConstMethod", "_code_size")),
      name_index_(structs.offset("ConstMethod", "_name_index")),
      pool_header_size_(structs.size("ConstantPool")),
      pool_class_(structs.offset("ConstantPool", "_pool_holder")),
      pool_source_index_(structs.offset("ConstantPool", "_source_file_name_index")),
      class_source_index_(structs.offset("InstanceKlass", "_source_file_name_index")),
      class_pool_(structs.offset("InstanceKlass", "_constants")),
      class_name_(structs.offset("Klass", "_name")),
      symbol_length_(structs.offset("Symbol", "_length")),
      symbol_text_(structs.offset("Symbol", "_body")),
      version_(java_version(structs, memory)),
      source_roots_(source_roots_of(memory.pid())) {
  const std::uint32_t needed[] = {body_,       header_size_,      pool_,       body_words_, flags_,      code_size_,
                                  name_index_, pool_header_size_, pool_class_, class_pool_, class_name_, symbol_text_};
  is_understood_ = std::ranges::count(needed, 0U) == 0;
}

const JavaMethods::Method* JavaMethods::at(std::uint64_t address) {
  return address % 8 == 0 ? with_body(memory_.at(address + body_)) : nullptr;
}

/// A native method has none, but its frames may point to where that would be.
AddressRange JavaMethods::bytecode_of(std::uint64_t body) {
  const std::uint64_t size = memory_.at<std::uint16_t>(body + code_size_);
  return {body + header_size_, body + header_size_ + std::max<std::uint64_t>(size, 1)};
}

const JavaMethods::Method* JavaMethods::around(std::uint64_t bytecode) {
  constexpr std::uint64_t kLongestCode = 1 << 16;
  for (std::uint64_t index = bytecode % 8; index < kLongestCode; index += 8) {
    const std::uint64_t body = bytecode - index - header_size_;
    if (bytecode_of(body).end <= bytecode) continue;
    if (const Method* const method = with_body(body)) return method;
  }
  return nullptr;
}

const JavaMethods::Method* JavaMethods::with_body(std::uint64_t body) {
  const std::uint64_t pool = memory_.at(body + pool_);
  if (pool == 0 || pool % 8 != 0 || module_of(pool) != kNoModule) return nullptr;
  const std::uint64_t holder = memory_.at(pool + pool_class_);
  // A class that was redefined has another pool by now, but that too leads back to it.
  if (holder == 0 || memory_.at(memory_.at(holder + class_pool_) + pool_class_) != holder) return nullptr;
  const std::uint64_t name = symbol_in(pool, memory_.at<std::uint16_t>(body + name_index_));
  const auto known = methods_.find(body);
  if (known != methods_.end() && known->second.pool == pool && known->second.name == name) return &known->second;

  const AddressRange bytecode = bytecode_of(body);
  const std::uint64_t end = body + 8ULL * memory_.at<std::uint32_t>(body + body_words_);
  const std::string method_name = text_of(name);
  if (method_name.empty() || end < bytecode.begin) return nullptr;
  const auto source =
      memory_.at<std::uint16_t>(pool_source_index_ != 0 ? pool + pool_source_index_ : holder + class_source_index_);
  SourceFunction function =
      java_function(text_of(memory_.at(holder + class_name_)), method_name, text_of(symbol_in(pool, source)));
  if (!function.file.empty()) function.file = path_of(function.file);
  constexpr std::uint8_t kHasLineTable = 1;
  const bool has_lines = are_tables_known() && (memory_.at<std::uint8_t>(body + flags_) & kHasLineTable) != 0;
  const std::string table = has_lines ? memory_.bytes(bytecode.end, end - bytecode.end) : "";
  return &(methods_[body] = {map_.add_function(function), bytecode, read_line_table(stream_of(table)), pool, name});
}

std::uint64_t JavaMethods::symbol_in(std::uint64_t pool, std::uint16_t index) {
  return index == 0 ? 0 : memory_.at(pool + pool_header_size_ + 8ULL * index) & ~1ULL;
}

std::string JavaMethods::text_of(std::uint64_t symbol) {
  return symbol == 0 ? "" : memory_.bytes(symbol + symbol_text_, memory_.at<std::uint16_t>(symbol + symbol_length_));
}

const std::string& JavaMethods::path_of(const std::string& file) {
  const auto [known, is_new] = paths_.try_emplace(file, file);
  if (!is_new || symbols::is_system_source(file)) return known->second;
  for (const std::filesystem::path& root : source_roots_) {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(root / file, ignored)) return known->second = (root / file).lexically_normal();
  }
  return known->second;
}

}  // namespace causal::languages
