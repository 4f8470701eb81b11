#include "libcausal/languages/java/java.h"

#include <algorithm>

#include "libcausal/languages/java/compiled_methods.h"
#include "libcausal/languages/java/inside/hotspot_frames.h"
#include "libcausal/languages/jit/exports.h"
#include "libcausal/languages/jit/jit_language.h"
#include "libcausal/languages/jit/late_names.h"
#include "libcausal/unwind/processor.h"

namespace causal::languages {
namespace {

constexpr ModuleId kJavaModule = kFirstLanguageModule + 1;
constexpr const char* kJavaModuleName = "[java]";

class JavaProcess final : public JitProcess {
 public:
  JavaProcess(int pid, const process::Mapping& library, CodeMap& map)
      : JitProcess(pid, map), exports_(pid, library, {"gHotSpotVM"}) {}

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
      const bool is_compiled = module_of(address) == kNoModule;
      if (address == 0 || !(is_compiled || module_of(address) == unwind::kBytecodeModule)) continue;
      if (const std::optional<CodeAddress> own = address_of(address)) {
        address = *own;
      } else if (is_compiled && is_unreadable()) {
        address = stand_in_for(address);
      }
    }
  }

  std::vector<std::string> warnings() override {
    if (is_unreadable()) return has_perf_map() ? std::vector<std::string>{} : std::vector{explain_lack_of_names()};
    if (!jvm_) return {};
    std::vector<std::string> warnings;
    if (!jvm_->methods.are_tables_known()) {
      warnings.push_back("this JVM is newer than Java " + std::to_string(kNewestJava) +
                         ", so its methods have no lines, and those that it inlines count as part of their callers.\n"
                         "  To tell them apart, start it with -XX:-Inline.");
    } else if (lacks_places_) {
      warnings.emplace_back(
          "the JVM noted only at calls and safepoints what its compiled code stands for, so time may be shown at a "
          "nearby line, or in a method that is inlined nearby.\n"
          "  Start it under `causal`, or with -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints.");
    }
    if (resumes_virtual_threads_) {
      warnings.emplace_back(
          "once a virtual thread has waited, the JVM keeps its outer frames in the heap, where they are not seen. "
          "The times and gains of those methods are too low.\n"
          "  Go by the methods that they call.");
    }
    if (lacks_frame_pointers_) {
      warnings.emplace_back(
          "on this processor, Java's stacks are cut without frame pointers.\n"
          "  Start the JVM with -XX:+PreserveFramePointer.");
    }
    return warnings;
  }

 private:
  struct Jvm {
    Jvm(const VmStructs& structs, RemoteMemory& memory, CodeMap& map)
        : cache(structs),
          methods(structs, memory, map),
          compiled(structs, memory, methods, map),
          notes_all_places(structs.flag_address("DebugNonSafepoints")),
          keeps_frame_pointers(structs.flag_address("PreserveFramePointer")) {}

    CodeCache cache;
    JavaMethods methods;
    CompiledMethods compiled;
    // Each is the address of a `bool`.
    std::uint64_t notes_all_places;
    std::uint64_t keeps_frame_pointers;
  };

  bool is_understood() {
    if (!jvm_ && !is_closed_ && !exports_.empty()) {
      memory().forget();
      const VmStructs structs(memory().reader(), [&](const char* name) { return exports_.address_of(name); });
      is_closed_ = is_closed(exports_.address_of(kVmStructsSymbol));
      if (structs.is_ready()) jvm_.emplace(structs, memory(), map());
    }
    return jvm_ && jvm_->cache.is_understood() && jvm_->methods.is_understood();
  }

  /// A JVM that is still starting is neither this nor understood.
  bool is_unreadable() { return !is_understood() && (jvm_ || is_closed_ || exports_.empty()); }

  bool is_off(std::uint64_t flag) { return flag != 0 && memory().at<std::uint8_t>(flag) == 0; }

  [[nodiscard]] std::string explain_lack_of_names() const {
    return "Java methods have no names, since " +
           (is_closed_
                ? "the kernel does not let us read the JVM's memory"
                : "this JVM does not describe its code as HotSpot does in Java 8 to " + std::to_string(kNewestJava)) +
           ".\n  Start it with -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit. For "
           "experiments, run `jcmd PID Compiler.perfmap` once it is warm.";
  }

  CodeUnit read_unit(CodeAddress raw) override {
    if (!is_understood()) return {};
    if (module_of(raw) == unwind::kBytecodeModule) return read_bytecode(raw);
    const CodeBlob blob = jvm_->cache.blob_at(memory().reader(), raw);
    if (blob.header == 0) return {};
    CodeUnit unit = jvm_->compiled.read(blob);
    if (unit.rows.size() > 1) {
      lacks_places_ |= is_off(jvm_->notes_all_places);
      lacks_frame_pointers_ |= unwind::processor::kHasLinkRegister && is_off(jvm_->keeps_frame_pointers);
    }
    resumes_virtual_threads_ |= jvm_->compiled.serves_continuations(blob);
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

  [[nodiscard]] SourceFunction function_in_perf_map(std::string_view name) const override {
    return java_function_in_perf_map(name);
  }

  Exports exports_;
  std::optional<Jvm> jvm_;
  bool is_closed_ = false;
  bool lacks_places_ = false;
  bool resumes_virtual_threads_ = false;
  bool lacks_frame_pointers_ = false;
};

}  // namespace

std::unique_ptr<symbols::Language> make_java(const symbols::Symbolizer& symbolizer) {
  const auto open = [](int pid, const process::Mapping& library, CodeMap& map) {
    return std::make_unique<JavaProcess>(pid, library, map);
  };
  return make_jit_language({.module = kJavaModule, .name = kJavaModuleName, .library = "libjvm.so", .open = open},
                           symbolizer.scope());
}

bool name_java_late(Profile& profile, const symbols::Scope& scope) {
  CodeMap map(kJavaModule, kJavaModuleName, scope);
  return name_from_perf_maps(profile, map, java_function_in_perf_map);
}

}  // namespace causal::languages
