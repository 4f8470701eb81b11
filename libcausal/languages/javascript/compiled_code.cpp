#include "libcausal/languages/javascript/compiled_code.h"

#include "libcausal/symbols/byte_reader.h"

namespace causal::languages {

/// The values for constants that are missing are those of Node 18 and 20, which do not export them all.
CompiledCode::CompiledCode(const Exports& exports, V8Heap& heap, JavaScriptFunctions& functions, CodeMap& map)
    : heap_(heap),
      functions_(functions),
      map_(map),
      code_type_(exports.constant("v8dbg_type_Code__")),
      stream_type_(exports.constant("v8dbg_type_InstructionStream__", code_type_)),
      stream_header_(exports.constant(stream_type_ == code_type_
                                          ? "v8dbg_class_Code__instruction_start__"
                                          : "v8dbg_class_InstructionStream__instruction_start__")),
      code_size_(exports.constant("v8dbg_class_Code__instruction_size__", 56)),
      code_flags_(exports.constant("v8dbg_class_Code__flags__", 48)),
      kind_mask_(exports.constant("v8dbg_CodeKindFieldMask")),
      baseline_kind_(exports.constant("v8dbg_CodeKindBaseline")),
      array_types_{exports.constant("v8dbg_type_FixedArray__"),
                   exports.constant("v8dbg_type_TrustedFixedArray__", V8Heap::kNoType),
                   exports.constant("v8dbg_type_ProtectedFixedArray__", V8Heap::kNoType)},
      literals_index_(exports.constant("v8dbg_DeoptimizationDataLiteralArrayIndex", 2)),
      inlinings_index_(exports.constant("v8dbg_DeoptimizationDataInliningPositionsIndex", 7)) {}

/// Instructions follow the header of their object, so the nearest one before them is theirs.
CompiledCode::Code CompiledCode::around(std::uint64_t address) {
  constexpr std::uint64_t kAlignment = 32;
  // A page of the heap. V8 optimizes no function that comes near it.
  constexpr std::uint64_t kLongestCode = 256 << 10;
  RemoteMemory& memory = heap_.memory();
  for (std::uint64_t begin = address / kAlignment * kAlignment; address - begin < kLongestCode; begin -= kAlignment) {
    const V8Object stream = begin - stream_header_;
    if (std::uint64_t map = 0; !memory(stream, map)) break;
    if (heap_.type_of(stream) != stream_type_) continue;
    const V8Object object = stream_type_ == code_type_ ? stream : heap_.object_at(stream + 8);
    if (heap_.type_of(object) != code_type_) continue;
    const Code code{object,
                    {begin, begin + memory.at<std::uint32_t>(object + code_size_)},
                    stream + 8,
                    (memory.at<std::int32_t>(object + code_flags_) & kind_mask_) == baseline_kind_};
    return code.instructions.contains(address) ? code : Code{};
  }
  return {};
}

SiteId CompiledCode::site_of(Compilation& compilation, SourcePosition position) {
  constexpr std::size_t kInliningSize = 16;
  const std::int64_t inlining = position.inlining();
  if (inlining < 0) return map_.add_site(compilation.root.id, compilation.root.line_at(position.script_offset()));
  symbols::ByteReader entry(compilation.inlinings);
  entry.take(inlining * kInliningSize);
  if (entry.remaining() < kInliningSize) return map_.add_site(compilation.root.id, 0);
  const SourcePosition call{entry.read<std::uint64_t>()};
  // A call is inlined only after the one that it lies in.
  const SiteId caller = site_of(compilation, call.inlining() < inlining ? call : SourcePosition{});
  const auto index = entry.read<std::int32_t>();
  const auto [callee, is_new] = compilation.callees.try_emplace(index, compilation.root);
  if (is_new && index >= 0)
    callee->second = functions_.read(heap_.object_at(heap_.element(compilation.literals, index)));
  return callee->second ? map_.add_site(callee->second->id, callee->second->line_at(position.script_offset()), caller)
                        : caller;
}

CodeUnit CompiledCode::read(const Code& code) {
  // The positions follow the data for deoptimization, whose own place differs between versions.
  const std::uint64_t field = heap_.field_of_type(code.object, array_types_);
  const V8Object data = heap_.object_at(field);
  if (static_cast<int>(heap_.length_of(data)) <= inlinings_index_) return {};
  V8Object info = heap_.object_at(heap_.element(data, inlinings_index_ - 1));
  if (!functions_.is_info(info)) info = heap_.object_at(info + 8);  // From Node 23 it has a wrapper.
  const std::optional<JavaScriptFunctions::Function> root = functions_.read(info);
  if (!root) return {};
  Compilation compilation{*root, heap_.object_at(heap_.element(data, literals_index_)),
                          heap_.bytes_of(heap_.object_at(heap_.element(data, inlinings_index_)))};
  CodeUnit unit = CodeUnit::of(code.instructions, map_.add_site(root->id, 0), {});
  for (const auto& [offset, position] : read_position_table(heap_.bytes_of(heap_.object_at(field + 8))))
    unit.add(code.instructions.begin + std::max<std::int64_t>(offset, 0), site_of(compilation, position));
  return unit;
}

}  // namespace causal::languages
