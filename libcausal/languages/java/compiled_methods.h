// What each instruction of a compiled method stands for: a line, within the calls that were inlined.
#pragma once

#include "libcausal/languages/java/inside/code_cache.h"
#include "libcausal/languages/java/methods.h"

namespace causal::languages {

class CompiledMethods {
 public:
  CompiledMethods(const VmStructs& structs, RemoteMemory& memory, JavaMethods& methods, CodeMap& map);

  /// Without `is_current`. A blob that is no method has its own name.
  CodeUnit read(const CodeBlob& blob);
  bool serves_continuations(const CodeBlob& blob) { return name_of(blob).find("continuation") != std::string::npos; }
  /// An address whose content differs from one compilation to the next.
  [[nodiscard]] std::uint64_t witness_of(const CodeBlob& blob) const { return blob.header + compile_id_; }

 private:
  struct Tables {
    std::uint64_t methods;  ///< The address of an array.
    std::string scopes;     ///< Each is its caller's offset, an index into `methods`, and one into the bytecode.
    std::string places;     ///< `PcDesc`s: where some instructions end, and the offset of their scope.
    std::unordered_map<std::uint32_t, SiteId> sites;
  };

  Tables tables_of(std::uint64_t blob);
  SiteId site_of(Tables& tables, std::uint32_t scope);
  std::string name_of(const CodeBlob& blob);

  RemoteMemory& memory_;
  JavaMethods& methods_;
  CodeMap& map_;

  std::uint32_t name_;
  std::uint32_t method_;
  std::uint32_t compile_id_;
  std::uint32_t place_size_;
  std::uint32_t place_scope_;
  std::uint32_t places_offset_;
  std::uint32_t methods_offset_;
  std::uint32_t scopes_offset_;
  // Until Java 22, the tables follow the code.
  std::uint32_t scopes_pointer_;
  std::uint32_t dependencies_offset_;
  // From Java 23 most lie apart, and from Java 25 all.
  std::uint32_t immutable_data_;
  std::uint32_t immutable_size_;
  std::uint32_t data_offset_;
  std::uint32_t mutable_data_;
  std::uint32_t relocation_size_;
};

}  // namespace causal::languages
