#include "libcausal/languages/languages.h"

#include "libcausal/languages/go/go_table.h"
#include "libcausal/languages/java/java.h"
#include "libcausal/languages/javascript/javascript.h"
#include "libcausal/languages/python/python.h"

namespace causal::languages {

void add_languages(symbols::Symbolizer& symbolizer, const protocol::ScriptTable* scripts) {
  symbolizer.add_language(std::make_unique<python::Python>(symbolizer.scope(), scripts));
  symbolizer.add_language(make_java(symbolizer));
  symbolizer.add_language(make_javascript(symbolizer));
  symbolizer.add_table_reader(go::read_go_table);
}

process::Interpreter* interpreter_in(const symbols::Symbolizer& symbolizer, int pid, int tid) {
  for (const auto& language : symbolizer.languages()) {
    auto* const interpreter = dynamic_cast<process::Interpreter*>(language.get());
    if (interpreter != nullptr && interpreter->runs_in(pid, tid)) return interpreter;
  }
  return nullptr;
}

bool name_late(Profile& profile, const symbols::Scope& scope) { return name_java_late(profile, scope); }

void warn_of_languages(const symbols::Symbolizer& symbolizer, Profile& profile) {
  for (const auto& language : symbolizer.languages()) {
    for (const std::string& message : language->warnings()) profile.warn({message});
  }
}

}  // namespace causal::languages
