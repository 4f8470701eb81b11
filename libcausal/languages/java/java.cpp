#include "libcausal/languages/java/java.h"

#include <algorithm>

#include "libcausal/languages/java/compiled_methods.h"
#include "libcausal/languages/java/inside/hotspot_frames.h"
#include "libcausal/languages/jit/exports.h"
#include "libcausal/languages/jit/jit_language.h"

namespace causal::languages {
namespace {

class JavaProcess final : public JitProcess {
 public:
  JavaProcess(int pid, const process::Mapping& library, CodeMap& map)
      : JitProcess(pid, map), exports_(pid, library, "gHotSpotVM") {}

  unwind::JitFrame jit_frame(unwind::Registers& registers, const unwind::CodeReader& stack) override {
    if (!is_understood()) return {};
    age_memory();
    const HotSpotFrames frames{jvm_->cache, memory().reader(), memory().reader(), stack};
    if (const unwind::JitFrame frame = frames.at(registers); frame.rule.kind != unwind::Rule::Kind::kNone) return frame;
    memory().forget();  // The code may be newer than what we have kept.
    return frames.at(registers);
  }

  void adopt(std::vector<CodeAddress>& stack) override {
    for (CodeAddress& address : stack) {
      if (module_of(address) == kNoModule || module_of(address) == unwind::kBytecodeModule)
        address = address_of(address).value_or(address);
    }
  }

  std::vector<std::string> warnings() override {
    if (is_closed_) {
      if (has_perf_map_names()) return {};
      return {
          "Java methods have no names, since the kernel does not let us read the JVM's memory.\n"
          "  Start it under `causal`, or run `jcmd PID Compiler.perfmap` once it is warm."};
    }
    if (jvm_ && !is_understood()) {
      return {
          "this JVM does not describe its code as those of Java 8 to 25 do, so stacks may be cut and unnamed.\n"
          "  Start it with -XX:+PreserveFramePointer, and run `jcmd PID Compiler.perfmap` once it is warm."};
    }
    if (!lacks_places_) return {};
    return {
        "the JVM noted only at calls and safepoints what its compiled code stands for, so time may be shown at a "
        "nearby line, or in the method that another was inlined into.\n"
        "  Start it under `causal`, or with -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints."};
  }

 private:
  struct Jvm {
    Jvm(const VmStructs& structs, RemoteMemory& memory, CodeMap& map)
        : cache(structs),
          methods(structs, memory, map),
          compiled(structs, memory, methods, map),
          notes_all_places(structs.flag_address("DebugNonSafepoints")) {}

    CodeCache cache;
    JavaMethods methods;
    CompiledMethods compiled;
    std::uint64_t notes_all_places;  ///< The address of a `bool`.
  };

  bool is_understood() {
    if (!jvm_ && !is_closed_) {
      memory().forget();
      const VmStructs structs(memory().reader(), [&](const char* name) { return exports_.address_of(name); });
      is_closed_ = is_closed(exports_.address_of(kVmStructsSymbol));
      if (structs.is_ready()) jvm_.emplace(structs, memory(), map());
    }
    return jvm_ && jvm_->cache.is_understood() && jvm_->methods.is_understood();
  }

  CodeUnit read_unit(CodeAddress raw) override {
    if (!is_understood()) return {};
    if (module_of(raw) == unwind::kBytecodeModule) return read_bytecode(raw);
    const CodeBlob blob = jvm_->cache.blob_at(memory().reader(), raw);
    if (blob.header == 0) return {};
    CodeUnit unit = jvm_->compiled.read(blob);
    const bool is_method = unit.rows.size() > 1;
    lacks_places_ |= is_method && jvm_->notes_all_places != 0 && memory().at<std::uint8_t>(jvm_->notes_all_places) == 0;
    unit.is_current = while_unchanged({blob.in_use, jvm_->compiled.witness_of(blob)});
    return unit;
  }

  CodeUnit read_bytecode(CodeAddress raw) {
    JavaMethods& methods = jvm_->methods;
    if (const JavaMethods::Method* const native = methods.at(offset_of(raw)))
      return CodeUnit::of({raw, raw + 1}, map().add_site(native->function, 0),
                          while_unchanged({methods.witness_of(*native)}));
    const JavaMethods::Method* const method = methods.around(offset_of(raw));
    if (method == nullptr) return {};
    const CodeAddress begin = code_address(unwind::kBytecodeModule, method->bytecode.begin);
    CodeUnit unit = CodeUnit::of({begin, code_address(unwind::kBytecodeModule, method->bytecode.end)},
                                 map().add_site(method->function, method->line_at(0)),
                                 while_unchanged({methods.witness_of(*method)}));
    for (const auto& [index, line] : method->lines) unit.add(begin + index, map().add_site(method->function, line));
    return unit;
  }

  /// Such as `long org.example.Queue.decode(int)`.
  [[nodiscard]] SourceFunction function_in_perf_map(std::string_view name) const override {
    const std::size_t parameters = name.find('(');
    const std::size_t start = name.find(' ') + 1;
    const std::size_t dot = name.rfind('.', parameters);
    if (parameters == std::string_view::npos || dot == std::string_view::npos || dot < start)
      return {.name = '[' + std::string(name) + ']'};
    std::string class_name(name.substr(start, dot - start));
    std::ranges::replace(class_name, '.', '/');
    return java_function(class_name, name.substr(dot + 1, parameters - dot - 1), "");
  }

  Exports exports_;
  std::optional<Jvm> jvm_;
  bool is_closed_ = false;
  bool lacks_places_ = false;
};

}  // namespace

std::unique_ptr<symbols::Language> make_java(const symbols::Symbolizer& symbolizer) {
  const auto open = [](int pid, const process::Mapping& library, CodeMap& map) {
    return std::make_unique<JavaProcess>(pid, library, map);
  };
  return make_jit_language({.module = kFirstLanguageModule + 1, .name = "[java]", .library = "libjvm.so", .open = open},
                           symbolizer.scope());
}

}  // namespace causal::languages
