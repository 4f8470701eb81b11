#include "libcausal/runtime/sampling/jit_frames.h"

#include <dlfcn.h>

#include <atomic>

#include "libcausal/languages/java/inside/hotspot_frames.h"
#include "libcausal/languages/javascript/inside/v8_frames.h"
#include "libcausal/runtime/loading/linkage.h"
#include "libcausal/runtime/runtime.h"

namespace causal::runtime {
namespace {

// The loader's lock guards the writes. Each flag tells handlers that what follows it is filled in.
const link_map* jvm;
const void* jvm_dynamic_section;
std::atomic<bool> has_code_cache;
constinit languages::CodeCache code_cache;
std::atomic<bool> has_v8;
constinit languages::V8Frames v8_frames;

bool read_unchecked(std::uint64_t address, std::uint64_t& word) {
  word = *reinterpret_cast<const volatile std::uint64_t*>(address);
  return true;
}

constinit auto* unchecked_reader = &read_unchecked;

/// The JVM's tables are filled in by its constructors. It loads further libraries before it compiles anything.
void learn_jvm() {
  const languages::VmStructs structs(unwind::CodeReader::through(unchecked_reader),
                                     [](const char* name) { return Linkage(*jvm).definition_of(name); });
  if (!structs.is_ready()) return;
  code_cache = languages::CodeCache(structs);
  has_code_cache.store(code_cache.is_understood(), std::memory_order_release);
  // Otherwise the compiler notes only at calls and safepoints which line and inlined method its code is for. The code
  // itself stays the same.
  const std::uint64_t flag = structs.flag_address("DebugNonSafepoints");
  if (flag != 0 && code_cache.is_understood()) *reinterpret_cast<bool*>(flag) = true;
}

}  // namespace

void look_for_jit(const link_map& module) {
  if (process.settings.mode == protocol::Mode::kCount) return;
  if (jvm != nullptr && !has_code_cache.load()) learn_jvm();
  const Linkage linkage(module);
  if (jvm == nullptr && linkage.definition_of(languages::kVmStructsSymbol) != 0) {
    jvm = &module;
    jvm_dynamic_section = module.l_ld;
  }
  if (has_v8.load()) return;
  v8_frames = languages::V8Frames::described_by([&](const char* name) {
    const std::uintptr_t address = linkage.definition_of(name);
    return address == 0 ? 0 : *reinterpret_cast<const std::int32_t*>(address);
  });
  has_v8.store(v8_frames.is_understood(), std::memory_order_release);
}

void forget_unloaded_jit() {
  dl_find_object object;
  if (jvm == nullptr || _dl_find_object(const_cast<void*>(jvm_dynamic_section), &object) == 0) return;
  has_code_cache.store(false);
  jvm = nullptr;
}

unwind::JitFrame jit_frame_at(unwind::Registers& registers, const unwind::CodeReader& memory,
                              const unwind::CodeReader& stack) {
  unwind::JitFrame frame;
  if (has_code_cache.load(std::memory_order_acquire)) {
    frame = languages::HotSpotFrames{code_cache, unwind::CodeReader::through(unchecked_reader), memory, stack}.at(
        registers);
  }
  return frame.is_known || !has_v8.load(std::memory_order_acquire) ? frame : v8_frames.at(registers, memory, stack);
}

}  // namespace causal::runtime
