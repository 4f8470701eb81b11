#include "libcausal/symbols/demangle.h"

#include <pthread.h>

#include <csetjmp>
#include <cstdlib>
#include <memory>

#define HAVE_DECL_BASENAME 1  // Or libiberty declares one that clashes with glibc's.
#include <libiberty/demangle.h>

namespace causal::symbols {
namespace {

constexpr int kOptions = DMGL_ANSI | DMGL_NO_RECURSE_LIMIT;
constexpr std::size_t kLongestName = 32 << 10;
/// To print all of a symbol takes tables that grow with the square of its length.
constexpr std::size_t kLongestSymbolInFull = 4 << 10;

/// Collects what libiberty prints. Its printers cannot be told to stop, but they keep their state on the stack.
struct BoundedText {
  enum class Outcome { kWhole, kTooLong, kInvalid };

  template <class Print>
  Outcome collect(Print print) {
    text.clear();
    if (setjmp(escape) != 0) return Outcome::kTooLong;
    return print(append, this) != 0 ? Outcome::kWhole : Outcome::kInvalid;
  }

  static void append(const char* piece, std::size_t size, void* opaque) {
    auto& self = *static_cast<BoundedText*>(opaque);
    self.text.append(piece, size);
    if (self.text.size() > kLongestName) std::longjmp(self.escape, 1);
  }

  std::string text;
  std::jmp_buf escape;
};

/// Puts `dots` in place of the template arguments and parameters of each scope of a name.
void elide_arguments(demangle_component* name, demangle_component* dots) {
  demangle_component*& left = name->u.s_binary.left;
  demangle_component*& right = name->u.s_binary.right;
  switch (name->type) {
    case DEMANGLE_COMPONENT_QUAL_NAME:
    case DEMANGLE_COMPONENT_LOCAL_NAME:
      elide_arguments(right, dots);
      return elide_arguments(left, dots);
    case DEMANGLE_COMPONENT_TEMPLATE:
      right = dots;
      return elide_arguments(left, dots);
    case DEMANGLE_COMPONENT_TYPED_NAME:
    case DEMANGLE_COMPONENT_CONST_THIS:
    case DEMANGLE_COMPONENT_REFERENCE_THIS:
    case DEMANGLE_COMPONENT_RVALUE_REFERENCE_THIS:
      *name = *left;
      return elide_arguments(name, dots);
    case DEMANGLE_COMPONENT_TAGGED_NAME:
    case DEMANGLE_COMPONENT_THUNK:
    case DEMANGLE_COMPONENT_VIRTUAL_THUNK:
    case DEMANGLE_COMPONENT_COVARIANT_THUNK:
      return elide_arguments(left, dots);
    case DEMANGLE_COMPONENT_CONVERSION:
      left = dots;
      return;
    case DEMANGLE_COMPONENT_LAMBDA:
      name->u.s_unary_num.sub = dots;
      return;
    default:
      return;
  }
}

std::string demangle_briefly(const char* symbol) {
  void* memory = nullptr;
  demangle_component* const name = cplus_demangle_v3_components(symbol, kOptions, &memory);
  if (name == nullptr) return {};
  const std::unique_ptr<void, void (*)(void*)> owner(memory, std::free);
  demangle_component dots{};
  cplus_demangle_fill_name(&dots, "...", 3);
  elide_arguments(name, &dots);
  BoundedText output;
  const auto print = [&](auto... sink) { return cplus_demangle_print_callback(kOptions, name, sink...); };
  return output.collect(print) == BoundedText::Outcome::kInvalid ? "" : output.text;
}

std::string demangle_here(const std::string& symbol) {
  using enum BoundedText::Outcome;
  const char* const mangled = symbol.c_str();
  BoundedText output;
  // Rust comes first, since its older mangling is valid C++ too.
  const auto as_rust = output.collect([&](auto... sink) { return rust_demangle_callback(mangled, 0, sink...); });
  if (as_rust == kWhole) return output.text;
  if (as_rust == kTooLong) return output.text.substr(0, output.text.find('<', 1)) + "<...>";
  const auto print = [&](auto... sink) { return cplus_demangle_v3_callback(mangled, kOptions, sink...); };
  return symbol.size() <= kLongestSymbolInFull && output.collect(print) == kWhole ? output.text
                                                                                  : demangle_briefly(mangled);
}

}  // namespace

std::string demangle(const std::string& symbol) {
  // libiberty recurses, and keeps its tables on the stack. Left to itself, it refuses longer symbols for that reason.
  constexpr std::size_t kLongestForAnyStack = DEMANGLE_RECURSION_LIMIT / 2;
  constexpr std::size_t kStackPerLetter = 1 << 10;
  constexpr std::size_t kStackForTables = 32 << 20;
  if (symbol.size() <= kLongestForAnyStack) return demangle_here(symbol);

  std::string text = symbol;
  const auto replace_text = [](void* opaque) -> void* {
    auto& own = *static_cast<std::string*>(opaque);
    own = demangle_here(own);
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackForTables + kStackPerLetter * symbol.size());
  pthread_t thread{};
  const bool has_run =
      pthread_create(&thread, &attributes, replace_text, &text) == 0 && pthread_join(thread, nullptr) == 0;
  pthread_attr_destroy(&attributes);
  return has_run ? text : "";
}

}  // namespace causal::symbols
