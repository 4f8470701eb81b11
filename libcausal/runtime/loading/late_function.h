// Finds a hidden function whose library may have been opened privately, where RTLD_NEXT does not look.
#pragma once

#include <dlfcn.h>
#include <link.h>

namespace causal::runtime {

/// What the module around `caller` would have been bound to without us. Null if it does not depend on a definition.
inline void* find_for_caller(const char* name, void* caller) {
  if (void* const next = dlsym(RTLD_NEXT, name)) return next;
  dl_find_object object;
  // The program's own scope is the global one, where the answer would be our wrapper.
  const bool is_library = _dl_find_object(caller, &object) == 0 && object.dlfo_link_map->l_name[0] != '\0';
  // glibc's handles are its link maps, but one gets its list of dependencies only when it is opened by name.
  void* const handle = is_library ? dlopen(object.dlfo_link_map->l_name, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  void* const found = handle == nullptr ? nullptr : dlsym(handle, name);
  // Not through our own wrapper, which would take this for an unloading.
  if (handle != nullptr) reinterpret_cast<decltype(&dlclose)>(dlsym(RTLD_NEXT, "dlclose"))(handle);
  dlerror();
  dl_find_object owner;
  dl_find_object own;
  const bool is_ours = _dl_find_object(found, &owner) == 0 &&
                       _dl_find_object(reinterpret_cast<void*>(&find_for_caller), &own) == 0 &&
                       owner.dlfo_link_map == own.dlfo_link_map;
  return is_ours ? nullptr : found;
}

/// The same, from whichever library has a definition: a tail call hides the true caller.
inline void* find_late(const char* name, void* caller) {
  void* found = find_for_caller(name, caller);
  for (const link_map* module = _r_debug.r_map; module != nullptr && found == nullptr; module = module->l_next) {
    found = find_for_caller(name, module->l_ld);
  }
  return found;
}

}  // namespace causal::runtime
