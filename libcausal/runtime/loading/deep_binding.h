// A library that is opened with RTLD_DEEPBIND finds libc before it finds us, and so passes every wrapper.
#pragma once

namespace causal::runtime {

/// The modules that are loaded now were bound in the usual order.
void note_modules_of_start();
/// For a module that is being loaded: points at our wrappers those of its imports that only libc could answer.
void rebind_module_at(void* address);

}  // namespace causal::runtime
