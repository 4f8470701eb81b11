#include "libcausal/languages/go/go_table.h"

#include "libcausal/languages/go/dependencies.h"
#include "libcausal/languages/go/goroutine_walk.h"

namespace causal::languages::go {
namespace {

std::string source_of(const FunctionTable& table, std::string_view name) {
  const std::optional<FunctionTable::Function> function = table.function_named(name);
  return function ? table.frames_at(*function, function->range.begin).back().file : "";
}

class GoTable final : public symbols::CodeTable, public symbols::StackWalker {
 public:
  GoTable(FunctionTable table, const symbols::ElfFile& file)
      : table_(std::move(table)),
        dependencies_(source_of(table_, "runtime.main"), source_of(table_, "main.main")),
        shapes_(table_, file) {}

  std::vector<Frame> frames_at(std::uint64_t address) override {
    const FrameShape* shape = shapes_.at(address);
    return shape == nullptr ? std::vector<Frame>() : table_.frames_at(shape->function, address);
  }

  [[nodiscard]] bool is_dependency(std::string_view source) const override { return dependencies_.contain(source); }
  StackWalker* walker() override { return this; }

  bool covers(std::uint64_t address) override { return shapes_.at(address) != nullptr; }
  unwind::Step walk(Walk& walk) override { return GoroutineWalk(shapes_, calls_of_c_, walk).run(); }

 private:
  FunctionTable table_;
  Dependencies dependencies_;
  FrameShapes shapes_;
  CallsOfC calls_of_c_;
};

}  // namespace

std::unique_ptr<symbols::CodeTable> read_go_table(const symbols::ElfFile& file) {
  std::optional<FunctionTable> table = FunctionTable::read(file);
  return table ? std::make_unique<GoTable>(std::move(*table), file) : nullptr;
}

}  // namespace causal::languages::go
