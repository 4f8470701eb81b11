// The names, lines and bytecode of a JVM's methods.
#pragma once

#include <filesystem>
#include <optional>
#include <unordered_map>

#include "libcausal/languages/java/compressed_stream.h"
#include "libcausal/languages/java/inside/vm_structs.h"
#include "libcausal/languages/jit/code_map.h"
#include "libcausal/languages/jit/remote_memory.h"

namespace causal::languages {

/// `class_name` is as in a class file, such as `java/util/Map$Entry`. `source` is the bare name of a file, or empty.
SourceFunction java_function(std::string class_name, std::string_view method, std::string_view source);

/// For a name such as `long org.example.Queue.decode(int)`.
SourceFunction java_function_in_perf_map(std::string_view name);

/// A JVM describes where its tables lie, but not how they are packed. That is known up to this version.
constexpr int kNewestJava = 25;

class JavaMethods {
 public:
  struct Method {
    FunctionId function;
    AddressRange bytecode;
    std::vector<LineStart> lines;
    std::uint64_t pool;
    std::uint64_t name;  ///< The address of its symbol, which with `pool` tells it from a successor.

    /// An index before the first, as in a prologue, has the first line. 0 without a table.
    [[nodiscard]] int line_at(std::int64_t bytecode_index) const;
  };

  JavaMethods(const VmStructs& structs, RemoteMemory& memory, CodeMap& map);

  [[nodiscard]] bool is_understood() const { return is_understood_; }
  [[nodiscard]] bool are_tables_known() const { return version_ <= kNewestJava; }
  [[nodiscard]] CompressedStream stream_of(std::string_view bytes) const { return {bytes, version_ >= 20}; }

  /// Null if no `Method` is there. It lasts as long as this.
  const Method* at(std::uint64_t address);
  /// The one that has an instruction there.
  const Method* around(std::uint64_t bytecode);
  /// An address whose content changes when the method's place is given to another.
  [[nodiscard]] std::uint64_t witness_of(const Method& method) const {
    return method.bytecode.begin - header_size_ + pool_;
  }

 private:
  AddressRange bytecode_of(std::uint64_t body);
  const Method* with_body(std::uint64_t body);
  std::uint64_t symbol_in(std::uint64_t pool, std::uint16_t index);
  std::string text_of(std::uint64_t symbol);
  const std::string& path_of(const std::string& file);

  RemoteMemory& memory_;
  CodeMap& map_;

  // Of a `Method`, and of the `ConstMethod` that is its body.
  std::uint32_t body_;
  std::uint32_t header_size_;
  std::uint32_t pool_;
  std::uint32_t body_words_;
  std::uint32_t flags_;
  std::uint32_t code_size_;
  std::uint32_t name_index_;
  // Of a `ConstantPool`, a class and a `Symbol`.
  std::uint32_t pool_header_size_;
  std::uint32_t pool_class_;
  std::uint32_t pool_source_index_;  ///< From Java 15. Before, it is the class's.
  std::uint32_t class_source_index_;
  std::uint32_t class_pool_;
  std::uint32_t class_name_;
  std::uint32_t symbol_length_;
  std::uint32_t symbol_text_;
  int version_;
  bool is_understood_;

  std::unordered_map<std::uint64_t, Method> methods_;  ///< By their bodies.
  std::vector<std::filesystem::path> source_roots_;
  std::unordered_map<std::string, std::string> paths_;
};

}  // namespace causal::languages
