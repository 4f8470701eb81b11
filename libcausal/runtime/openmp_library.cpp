#include "libcausal/runtime/openmp_library.h"

#include <atomic>
#include <cerrno>
#include <iterator>

#include "libcausal/runtime/late_function.h"

namespace causal::runtime {
namespace {

constexpr std::size_t kEntries = std::size(kOpenMpEntries);
/// The entry that every version of the library has.
constexpr const char* kOldestEntry = "GOMP_barrier";

constexpr std::size_t kMaxBindings = 256;

/// Each is null while it is free, and its own address while its row of `functions` is being filled.
std::atomic<void*> bound_modules[kMaxBindings];
void* functions[kMaxBindings][kEntries];

/// A module is known by its dynamic section. All code outside modules counts as one.
void* module_at(void* address) {
  dl_find_object object;
  return _dl_find_object(address, &object) == 0 ? static_cast<void*>(object.dlfo_link_map->l_ld) : _DYNAMIC;
}

void* const* functions_of(void* module) {
  for (std::size_t row = 0; row < kMaxBindings; ++row) {
    if (bound_modules[row].load(std::memory_order_acquire) == module) return functions[row];
  }
  return nullptr;
}

void add_binding(void* module, void* library) {
  for (std::size_t row = 0; row < kMaxBindings; ++row) {
    void* none = nullptr;
    if (!bound_modules[row].compare_exchange_strong(none, &bound_modules[row])) continue;
    for (std::size_t entry = 0; entry < kEntries; ++entry) {
      functions[row][entry] = find_for_caller(kOpenMpEntries[entry].data(), library);
    }
    return bound_modules[row].store(module, std::memory_order_release);
  }
}

void bind_module(void* module, void* library) {
  if (library == nullptr) return;
  // A tail call from a region's body seems to come from the library itself.
  for (void* const caller : {module, module_at(library)}) {
    if (functions_of(caller) == nullptr) add_binding(caller, library);
  }
}

bool needs_openmp(const link_map& module) {
  std::uintptr_t names = 0;
  for (const auto* tag = module.l_ld; tag->d_tag != DT_NULL; ++tag) {
    if (tag->d_tag == DT_STRTAB) names = tag->d_un.d_ptr;
  }
  if (names < module.l_addr) names += module.l_addr;  // The loader cannot relocate a section that is read-only.
  for (const auto* tag = module.l_ld; tag->d_tag != DT_NULL; ++tag) {
    if (tag->d_tag != DT_NEEDED) continue;
    const std::string_view name(reinterpret_cast<const char*>(names + tag->d_un.d_val));
    if (name.starts_with("libgomp") || name.starts_with("libomp") || name.starts_with("libiomp")) return true;
  }
  return false;
}

}  // namespace

void bind_openmp_at(void* address) {
  dl_find_object object;
  if (_dl_find_object(address, &object) != 0) return;
  void* const module = object.dlfo_link_map->l_ld;
  for (std::atomic<void*>& bound : bound_modules) {
    void* const known = bound.load();
    if (known == nullptr || known == &bound) continue;
    const bool was_unloaded = known == module || module_at(known) != known;
    if (was_unloaded) bound.store(nullptr);
  }
  if (needs_openmp(*object.dlfo_link_map)) bind_module(module, find_for_caller(kOldestEntry, address));
}

void* find_openmp(std::size_t entry, void* caller) {
  void* const module = module_at(caller);
  if (void* const* const known = functions_of(module); known != nullptr && known[entry] != nullptr) return known[entry];
  const int error = errno;
  bind_module(module, find_late(kOldestEntry, caller));
  void* const function = find_late(kOpenMpEntries[entry].data(), caller);
  errno = error;
  return function;
}

}  // namespace causal::runtime
