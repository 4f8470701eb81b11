#include "libcausal/runtime/loading/library_bindings.h"

#include <atomic>
#include <cerrno>
#include <initializer_list>
#include <iterator>

#include "libcausal/runtime/loading/late_function.h"

namespace causal::runtime {
namespace {

constexpr std::size_t kEntries = std::size(kLibraryEntries);
constexpr std::size_t kMaxBindings = 256;

/// Each is null while it is free, and its own address while its row of `functions` is being filled.
std::atomic<void*> bound_modules[kMaxBindings];
void* functions[kMaxBindings][kEntries];

/// A module is known by its dynamic section. All code outside modules counts as one.
void* module_at(void* address) {
  dl_find_object object;
  return _dl_find_object(address, &object) == 0 ? static_cast<void*>(object.dlfo_link_map->l_ld) : _DYNAMIC;
}

void** functions_of(void* module) {
  for (std::size_t row = 0; row < kMaxBindings; ++row) {
    if (bound_modules[row].load(std::memory_order_acquire) == module) return functions[row];
  }
  return nullptr;
}

void add_binding(void* module) {
  for (std::size_t row = 0; row < kMaxBindings; ++row) {
    void* none = nullptr;
    if (!bound_modules[row].compare_exchange_strong(none, &bound_modules[row])) continue;
    for (std::size_t entry = 0; entry < kEntries; ++entry) {
      functions[row][entry] = find_for_caller(kLibraryEntries[entry].data(), module);
    }
    return bound_modules[row].store(module, std::memory_order_release);
  }
}

void bind_module(void* module) {
  if (functions_of(module) != nullptr) return;
  add_binding(module);
  // A tail call from a region's body seems to come from the library itself.
  void* const* const known = functions_of(module);
  void* const openmp = known == nullptr ? nullptr : known[library_entry("GOMP_barrier")];
  if (openmp != nullptr && functions_of(module_at(openmp)) == nullptr) add_binding(module_at(openmp));
}

bool needs_library(const link_map& module) {
  std::uintptr_t names = 0;
  for (const auto* tag = module.l_ld; tag->d_tag != DT_NULL; ++tag) {
    if (tag->d_tag == DT_STRTAB) names = tag->d_un.d_ptr;
  }
  if (names < module.l_addr) names += module.l_addr;  // The loader cannot relocate a section that is read-only.
  for (const auto* tag = module.l_ld; tag->d_tag != DT_NULL; ++tag) {
    if (tag->d_tag != DT_NEEDED) continue;
    const std::string_view name(reinterpret_cast<const char*>(names + tag->d_un.d_val));
    for (const std::string_view library : {"libgomp", "libomp", "libiomp", "liburing"}) {
      if (name.starts_with(library)) return true;
    }
  }
  return false;
}

}  // namespace

void bind_libraries_at(void* address) {
  dl_find_object object;
  if (_dl_find_object(address, &object) != 0) return;
  void* const module = object.dlfo_link_map->l_ld;
  for (std::atomic<void*>& bound : bound_modules) {
    void* const known = bound.load();
    if (known == nullptr || known == &bound) continue;
    const bool was_unloaded = known == module || module_at(known) != known;
    if (was_unloaded) bound.store(nullptr);
  }
  if (needs_library(*object.dlfo_link_map)) bind_module(module);
}

void* find_library_entry(std::size_t entry, void* caller) {
  void* const module = module_at(caller);
  if (void* const* const known = functions_of(module); known != nullptr && known[entry] != nullptr) return known[entry];
  const int error = errno;
  bind_module(module);
  void* const function = find_late(kLibraryEntries[entry].data(), caller);
  if (void** const known = functions_of(module)) known[entry] = function;
  errno = error;
  return function;
}

}  // namespace causal::runtime
