// AddressSanitizer refuses to start unless its library is the first that `dl_iterate_phdr` lists, since one before it
// could hide its functions. Ours pass every call on, so it is shown them last. Its option for this is no help: a
// program's own defaults replace ours, and the environment is the user's.
#include <dlfcn.h>
#include <link.h>

#include <string_view>

#include "libcausal/runtime/wrappers/wrapper.h"

namespace causal::runtime {
namespace {

using ModuleVisitor = int (*)(dl_phdr_info*, std::size_t, void*);

bool has_file_name_like(std::string_view path, std::string_view start) {
  path.remove_prefix(path.rfind('/') + 1);
  return path.starts_with(start);
}

bool is_in_address_sanitizer(ModuleVisitor visitor) {
  dl_find_object object;
  if (_dl_find_object(reinterpret_cast<void*>(visitor), &object) != 0) return false;
  const char* const path = object.dlfo_link_map->l_name;
  return has_file_name_like(path, "libasan.so") || has_file_name_like(path, "libclang_rt.asan");
}

struct Pass {
  ModuleVisitor visitor;
  void* data;
  bool shows_ours;

  static int visit(dl_phdr_info* module, std::size_t size, void* opaque) {
    const Pass& pass = *static_cast<Pass*>(opaque);
    const bool is_ours = has_file_name_like(module->dlpi_name, "libcausal");
    return is_ours == pass.shows_ours ? pass.visitor(module, size, pass.data) : 0;
  }
};

}  // namespace

WRAPPER(int, dl_iterate_phdr, (ModuleVisitor visitor, void* data)) {
  if (!is_in_address_sanitizer(visitor)) return real_dl_iterate_phdr(visitor, data);
  Pass others{visitor, data, false};
  Pass ours{visitor, data, true};
  const int result = real_dl_iterate_phdr(Pass::visit, &others);
  return result != 0 ? result : real_dl_iterate_phdr(Pass::visit, &ours);
}

}  // namespace causal::runtime
