#include "libcausal/languages/languages.h"

#include "libcausal/languages/go/go_table.h"
#include "libcausal/languages/java/java.h"
#include "libcausal/languages/javascript/javascript.h"

namespace causal::languages {

void add_languages(symbols::Symbolizer& symbolizer) {
  symbolizer.add_language(make_java(symbolizer));
  symbolizer.add_language(make_javascript(symbolizer));
  symbolizer.add_table_reader(go::read_go_table);
}

void warn_of_languages(const symbols::Symbolizer& symbolizer, Profile& profile) {
  for (const auto& language : symbolizer.languages()) {
    for (const std::string& message : language->warnings()) profile.warn({message});
  }
}

}  // namespace causal::languages
