#include "report/json/fields.h"

#include <algorithm>

#include "libcausal/base/text.h"

namespace causal::report {

boost::json::string json_text(std::string_view text) { return {escape_unsafe(text, "\n\t")}; }

void Fields::begin(const char* type, const char* summary) {
  if (types_ != nullptr) type_ = {type, type_.name.empty() ? "" : end(), summary};
}

std::string Fields::end() {
  if (std::ranges::find(*types_, type_.name, &ResultType::name) == types_->end()) types_->push_back(type_);
  return type_.name;
}

}  // namespace causal::report
