#include "libcausal/languages/go/frame_shapes.h"

#include <utility>

#include "libcausal/symbols/byte_reader.h"
#include "libcausal/unwind/call_site.h"

namespace causal::languages::go {
namespace {

/// By name, since the numbers that the table gives such functions change with each version.
Link link_of(const FunctionTable::Function& function) {
  constexpr std::pair<std::string_view, Link> kSpecialAssembly[] = {
      {"runtime.asyncPreempt", Link::kInjected},
      {"runtime.sigpanic0", Link::kInjected},
      {"runtime.sigtramp", Link::kSignalHandler},
      {"runtime.sigreturn", Link::kSignalReturn},
      {"runtime.sigreturn__sigaction", Link::kSignalReturn},
      {"runtime.asmcgocall", Link::kCallOfC},
      {"runtime.mcall", Link::kDeparture},
      {"runtime.morestack", Link::kDeparture},
      {"runtime.clone", Link::kDeparture},
      {"gogo", Link::kNone},
      // It builds a frame on the goroutine's stack, as though it had interrupted the Go code that called C.
      {"runtime.cgocallback", Link::kInjected}};
  for (const auto& [name, link] : kSpecialAssembly) {
    // Wrappers between the calling conventions have the same names.
    if (function.is_assembly && function.name == name) return link;
  }
  if (function.name == "runtime.sigpanic") return Link::kInjected;
  if (function.is_outermost) return Link::kNone;
  return function.writes_sp ? Link::kSwitch : Link::kCall;
}

unwind::Rule rule_for_frame_of(int size) {
  using unwind::Saved;
  constexpr int kWord = sizeof(std::uint64_t);
  const Saved saved = size > 0 ? Saved::kAtCfa : Saved::kUnchanged;
  unwind::Rule rule{.kind = unwind::Rule::Kind::kFound, .cfa_register = unwind::processor::kSp};
  rule.saved[unwind::Rule::kFp] = saved;
  rule.saved[unwind::Rule::kBase] = Saved::kLost;
  // A pushed return address lies above the frame, and a link register is saved at its bottom.
  const bool is_pushed = !unwind::processor::kHasLinkRegister;
  rule.saved[unwind::Rule::kReturnAddress] = is_pushed ? Saved::kAtCfa : saved;
  rule.cfa_offset = is_pushed ? size + kWord : size;
  rule.operand[unwind::Rule::kReturnAddress] = is_pushed ? -kWord : -size;
  rule.operand[unwind::Rule::kFp] = rule.operand[unwind::Rule::kReturnAddress] - kWord;
  return rule;
}

}  // namespace

const FrameShape* FrameShapes::at(std::uint64_t address) {
  // Reflection has frames of a little over 1 GB.
  constexpr int kLargestFrame = 3 << 29;
  if (const auto known = shapes_.find(address); known != shapes_.end()) return &known->second;
  const std::optional<FunctionTable::Function> function = table_.function_at(address);
  const int size = function ? table_.frame_size(*function, address).value_or(-1) : -1;
  if (!function || size < 0 || size > kLargestFrame) return nullptr;
  return &(shapes_[address] = {*function, link_of(*function), size, rule_for_frame_of(size)});
}

std::uint64_t FrameShapes::called_before(std::uint64_t return_address) {
  if (at(return_address - 1) == nullptr) return 0;
  const auto [known, is_new] = callees_.try_emplace(return_address);
  auto read = [this](std::uint64_t address, std::uint64_t& word) {
    const std::string bytes = file_.read_at_address(address, sizeof word);
    word = symbols::ByteReader(bytes).read<std::uint64_t>();
    return bytes.size() == sizeof word;
  };
  if (is_new) known->second = unwind::call_before(unwind::CodeReader::through(read), return_address).target;
  return known->second;
}

/// The compiler names a closure after that function, and puts it and its siblings next to it.
std::uint64_t FrameShapes::around_closure(const FunctionTable::Function& closure) const {
  const std::size_t suffix = closure.name.rfind(".func");
  if (suffix == std::string_view::npos) return 0;
  const std::string_view outer = closure.name.substr(0, suffix);
  for (std::size_t index = closure.index; index-- > 0;) {
    const FunctionTable::Function neighbour = table_.function(index);
    if (neighbour.name == outer) return neighbour.range.begin;
    if (!neighbour.name.starts_with(outer)) break;
  }
  return 0;
}

}  // namespace causal::languages::go
